//! The resources that every pass may use, whatever the picture's size.

use glam::{UVec2, Vec4};
use half::f16;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::{frame::Frame, staging::Stage};
use crate::{
    gi::{View, Volume},
    gpu::{Binder, Named, Program, resources},
    math::ggx,
};

pub(super) struct Bindings {
    pub device: wgpu::Device,
    pub binder: Binder,
    pub frame: wgpu::Buffer,
    pub stage: wgpu::Buffer,
    /// Written by the meter.
    pub exposure: wgpu::Buffer,
    /// Stands in for the tracer's squares when they are not shown.
    pub no_squares: wgpu::TextureView,
    lobe_table: wgpu::TextureView,
    linear_sampler: wgpu::Sampler,
}

impl Bindings {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let table = |label, side: usize, format| {
            let size = UVec2::splat(side as u32).extend(1);
            resources::texture(
                device,
                label,
                size,
                wgpu::TextureViewDimension::D2,
                format,
                TextureUsages::empty(),
            )
        };
        let lobe_table = table("lobe albedo", ggx::TABLE_SIZE, TextureFormat::Rgba16Float);
        let albedos = ggx::ALBEDO.iter().zip(ggx::SHEEN_ALBEDO.iter());
        let texels: Vec<_> =
            albedos.map(|(lobe, &sheen)| [lobe.x, lobe.y, sheen, 0.0].map(f16::from_f32)).collect();
        resources::write_rows(queue, &lobe_table, 0, &texels);
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let exposure = resources::buffer(device, "exposure", size_of::<Vec4>() as u64, usage);
        queue.write_buffer(&exposure, 0, bytemuck::bytes_of(&Vec4::X));
        Self {
            device: device.clone(),
            binder: Binder::new(device),
            frame: resources::uniform::<Frame>(device, "frame"),
            stage: resources::uniform::<Stage>(device, "stage"),
            exposure,
            no_squares: table("no squares", 1, TextureFormat::R32Uint),
            lobe_table,
            linear_sampler: resources::linear_sampler(device),
        }
    }

    /// Group 0 of `program`, from these and a pass's `own` resources.
    pub fn group(&mut self, program: &Program, own: &[Named]) -> wgpu::BindGroup {
        let shared: [Named; _] = [
            ("frame", &self.frame),
            ("stage", &self.stage),
            ("exposure", &self.exposure),
            ("next_exposure", &self.exposure),
            ("lobe_table", &self.lobe_table),
            ("linear_sampler", &self.linear_sampler),
        ];
        self.binder.group(program, &[own, &shared])
    }
}

/// What `shaders/render/lighting.wgsl` reads.
pub(super) fn lighting<'a>(volume: &'a Volume, view: &'a View) -> Vec<Named<'a>> {
    // Without such lamps, their image is not read.
    let lamps = view.lamps().unwrap_or(view.diffuse());
    let gathered: [Named; _] = [("gathered_image", view.narrow_spare()), ("lamp_image", lamps)];
    [&gathered[..], &volume.named()].concat()
}

pub(super) fn cleared(
    view: &wgpu::TextureView,
    color: wgpu::Color,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(color), store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

pub(super) fn depth(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<f32>,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}
