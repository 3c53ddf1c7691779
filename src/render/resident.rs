//! What a renderer keeps on its device, besides what its graphs do.

use glam::{UVec2, Vec4};
use half::f16;
use wgpu::{BufferUsages, TextureFormat};

use super::passes::{DISPLAY_IMAGE, MEAN_IMAGE, output_shapes};
use crate::{
    gi::Volume,
    gpu::{Named, resources},
    math::ggx,
    raster::GpuAppearances,
};

/// What lighting a surface takes, besides the volume.
pub(super) struct Shading {
    /// Written by the meter.
    pub exposure: wgpu::Buffer,
    pub appearances: GpuAppearances,
    lobe_table: wgpu::TextureView,
    linear_sampler: wgpu::Sampler,
}

pub(super) struct Resident {
    pub mean: wgpu::TextureView,
    pub display: wgpu::TextureView,
    pub shading: Shading,
}

impl Shading {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let side = UVec2::splat(ggx::TABLE_SIZE as u32);
        let lobe_table = resources::image(device, "lobe albedo", side, TextureFormat::Rgba16Float);
        let albedos = ggx::ALBEDO.iter().zip(ggx::SHEEN_ALBEDO.iter());
        let texels: Vec<_> =
            albedos.map(|(lobe, &sheen)| [lobe.x, lobe.y, sheen, 0.0].map(f16::from_f32)).collect();
        resources::write_rows(queue, &lobe_table, 0, &texels);
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let exposure = resources::buffer(device, "exposure", size_of::<Vec4>() as u64, usage);
        queue.write_buffer(&exposure, 0, bytemuck::bytes_of(&Vec4::X));
        let (appearances, linear_sampler) = (GpuAppearances::new(device), resources::linear_sampler(device));
        Self { exposure, appearances, lobe_table, linear_sampler }
    }

    /// They go before the volume's, so that these materials stand in place of the shadows'.
    pub fn named(&self) -> Vec<Named<'_>> {
        let own: [Named; _] = [
            ("exposure", &self.exposure),
            ("lobe_table", &self.lobe_table),
            ("linear_sampler", &self.linear_sampler),
        ];
        [&own[..], &self.appearances.named()].concat()
    }
}

impl Resident {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, size: UVec2) -> Self {
        let [mean, display] = pictures(device, size);
        Self { mean, display, shading: Shading::new(device, queue) }
    }

    pub fn resize(&mut self, device: &wgpu::Device, size: UVec2) {
        [self.mean, self.display] = pictures(device, size);
    }

    /// With those of `volume`.
    pub fn named<'a>(&'a self, volume: &'a Volume) -> Vec<Named<'a>> {
        let own: [Named; _] = [(MEAN_IMAGE, &self.mean), (DISPLAY_IMAGE, &self.display)];
        [&own[..], &self.shading.named(), &volume.named()].concat()
    }
}

fn pictures(device: &wgpu::Device, size: UVec2) -> [wgpu::TextureView; 2] {
    output_shapes(size).map(|shape| shape.create(device, "picture"))
}
