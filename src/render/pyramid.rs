//! The depth buffer at ever coarser sizes, which tells in a few reads whether a box is hidden.

use glam::UVec2;

use super::bindings::Bindings;
use crate::gpu::{Groups, Kernel, Library, Program, Recorder};

/// The pixels along a texel of the finest level.
pub(super) const PYRAMID_TEXEL: u32 = 4;

pub(super) struct Pyramid {
    pub all_levels: wgpu::TextureView,
    levels: Vec<wgpu::TextureView>,
    /// Powers of two, so that each texel has exactly four under it.
    size: UVec2,
}

impl Pyramid {
    /// For a picture of `pixels`.
    pub fn new(device: &wgpu::Device, pixels: UVec2) -> Self {
        let size = pixels.map(|side| side.div_ceil(PYRAMID_TEXEL).next_power_of_two());
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("depth pyramid"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            // A test reads up to 4 × 4 texels, so the top level has that many.
            mip_level_count: size.max_element().ilog2().max(2) - 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Float,
            usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let level = |base_mip_level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let levels = (0..texture.mip_level_count()).map(level).collect();
        Self { all_levels: texture.create_view(&Default::default()), levels, size }
    }
}

pub(super) struct PyramidPass {
    base: Kernel,
    halve: Kernel,
}

impl PyramidPass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let source = library.source("render/pyramid");
        let [base, halve] = ["base", "halve"].map(|entry| {
            Kernel::of(device, Program::new(device, "render/pyramid", &source, &[entry], &[]), entry, &[])
        });
        Self { base, halve }
    }

    pub fn encode(
        &self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        depth: &wgpu::TextureView,
        pyramid: &Pyramid,
    ) {
        let mut source = (&self.base, "depth_image", depth);
        for (level, coarser) in pyramid.levels.iter().enumerate() {
            let (kernel, name, view) = source;
            let group = bindings.group(&kernel.program, &[(name, view), ("coarser", coarser)]);
            let texels = (pyramid.size >> level as u32).max(UVec2::ONE);
            recorder.compute("culling", kernel, &[&group], Groups::Pixels(texels));
            source = (&self.halve, "finer", coarser);
        }
    }
}
