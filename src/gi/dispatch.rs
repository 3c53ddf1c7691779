//! What the core's passes need to record themselves.

use std::marker::PhantomData;

use bytemuck::Pod;

use crate::gpu::{Binder, Groups, Kernel, Named, Recorder, resources};

/// Runs kernels with resources that all of them may use.
pub struct Dispatcher<'a> {
    pub recorder: Recorder<'a>,
    pub binder: &'a mut Binder,
    pub shared: &'a [Named<'a>],
}

impl Dispatcher<'_> {
    pub fn run(&mut self, label: &'static str, kernel: &Kernel, own: &[Named], groups: Groups) {
        let group = self.binder.group(&kernel.program, &[own, self.shared]);
        self.recorder.compute(label, kernel, &[&group], groups);
    }
}

/// Uniform buffers for a pass that runs several times a frame. Queue writes land before all of a
/// frame's commands, so each run needs a buffer of its own.
pub struct Uniforms<T> {
    device: wgpu::Device,
    queue: wgpu::Queue,
    buffers: Vec<wgpu::Buffer>,
    used: usize,
    kind: PhantomData<T>,
}

impl<T: Pod> Uniforms<T> {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), buffers: Vec::new(), used: 0, kind: PhantomData }
    }

    pub fn begin_frame(&mut self) {
        self.used = 0;
    }

    pub fn push(&mut self, value: &T) -> wgpu::Buffer {
        if self.used == self.buffers.len() {
            self.buffers.push(resources::uniform::<T>(&self.device, std::any::type_name::<T>()));
        }
        let buffer = self.buffers[self.used].clone();
        self.used += 1;
        self.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(value));
        buffer
    }
}
