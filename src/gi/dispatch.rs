//! What the core's passes need to record themselves.

use bytemuck::Pod;

use crate::gpu::{Binder, Groups, LazyKernel, Library, Named, Recorder, Resource, Workgroups, resources};

/// What a volume or a view keeps from one frame's passes to the next.
pub struct Bindings {
    pub binder: Binder,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Queue writes land before all of a frame's commands, so each value needs a buffer of its own.
    /// They are kept with what they hold, which is mostly the same in the next frame.
    uniforms: Vec<(wgpu::Buffer, Vec<u8>)>,
    used: usize,
}

impl Bindings {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            binder: Binder::new(device),
            device: device.clone(),
            queue: queue.clone(),
            uniforms: Vec::new(),
            used: 0,
        }
    }

    /// A uniform buffer that holds `value` until the frame ends.
    pub fn uniform<T: Pod>(&mut self, value: &T) -> wgpu::Buffer {
        let bytes = bytemuck::bytes_of(value);
        let spare =
            self.uniforms[self.used..].iter().position(|(buffer, _)| buffer.size() == bytes.len() as u64);
        let place = spare.map_or(self.uniforms.len(), |spare| self.used + spare);
        if spare.is_none() {
            self.uniforms
                .push((resources::uniform::<T>(&self.device, std::any::type_name::<T>()), Vec::new()));
        }
        self.uniforms[self.used..=place].rotate_right(1);
        let (buffer, held) = &mut self.uniforms[self.used];
        if held != bytes {
            self.queue.write_buffer(buffer, 0, bytes);
            *held = bytes.to_vec();
        }
        self.used += 1;
        buffer.clone()
    }

    pub fn end_frame(&mut self) {
        self.used = 0;
        self.binder.end_frame();
    }
}

/// A kernel that waits to be recorded.
struct Dispatch {
    label: &'static str,
    kernel: LazyKernel,
    own: Vec<(&'static str, Resource)>,
    groups: Workgroups,
}

/// Runs kernels with resources that all of them may use. It records them when it is dropped: by then it knows
/// which to compile side by side, and which can share a pass.
pub struct Dispatcher<'a> {
    recorder: Recorder<'a>,
    library: &'a Library,
    pub bindings: &'a mut Bindings,
    shared: &'a [Named<'a>],
    waiting: Vec<Dispatch>,
}

impl Drop for Dispatcher<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        let Bindings { device, binder, .. } = self.bindings;
        LazyKernel::compile_all(self.waiting.iter().map(|dispatch| &dispatch.kernel), device, self.library);
        for run in self.waiting.chunk_by(|a, b| a.label == b.label) {
            let mut pass = self.recorder.compute_pass(run[0].label);
            for Dispatch { kernel, own, groups, .. } in run {
                let kernel = kernel.get(device, self.library);
                let own: Vec<Named> = own.iter().map(|(name, resource)| (*name, resource as _)).collect();
                groups.dispatch(&mut pass, kernel, &[&binder.group(&kernel.program, &[&own, self.shared])]);
            }
        }
    }
}

impl<'a> Dispatcher<'a> {
    pub fn new(
        recorder: Recorder<'a>,
        library: &'a Library,
        bindings: &'a mut Bindings,
        shared: &'a [Named<'a>],
    ) -> Self {
        Self { recorder, library, bindings, shared, waiting: Vec::new() }
    }

    pub fn run(&mut self, label: &'static str, kernel: &LazyKernel, own: &[Named], groups: Groups) {
        let own = own.iter().map(|&(name, bindable)| (name, bindable.resource())).collect();
        self.waiting.push(Dispatch { label, kernel: kernel.clone(), own, groups: groups.counted() });
    }

    /// Zeroes a buffer before all of its kernels.
    pub fn clear(&mut self, buffer: &wgpu::Buffer) {
        self.recorder.encoder.clear_buffer(buffer, 0, None);
    }

    /// Fills the start of a buffer before all of this frame's commands.
    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, items: &[T]) {
        self.bindings.queue.write_buffer(buffer, 0, bytemuck::cast_slice(items));
    }

    /// Fills a `Worklist` of `shaders/lib/worklist.wgsl`.
    pub fn write_worklist(&self, buffer: &wgpu::Buffer, items: &[u32]) {
        self.write(buffer, &[&[items.len() as u32], items].concat());
    }
}
