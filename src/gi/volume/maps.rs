//! The lights' shadow maps on the GPU.

use glam::UVec3;
use wgpu::TextureFormat;

use crate::{
    gi::lights::Atlas,
    gpu::{Named, resources},
};

/// Their names in WGSL.
pub const SHADOW_MAPS: &str = "shadow_maps";
pub const TINT_MAPS: &str = "tint_maps";
pub const TINT: TextureFormat = TextureFormat::Rgba16Float;

pub struct ShadowMaps {
    sizes: [UVec3; 2],
    depth: wgpu::TextureView,
    tint: wgpu::TextureView,
}

impl ShadowMaps {
    pub fn new(device: &wgpu::Device, atlas: &Atlas) -> Self {
        let layers = |label, size, format| {
            let (dimension, usage) =
                (wgpu::TextureViewDimension::D2Array, wgpu::TextureUsages::RENDER_ATTACHMENT);
            resources::texture(device, label, size, dimension, format, usage)
        };
        Self {
            sizes: [atlas.size, atlas.tint_size()],
            depth: layers(SHADOW_MAPS, atlas.size, TextureFormat::Depth32Float),
            tint: layers(TINT_MAPS, atlas.tint_size(), TINT),
        }
    }

    pub fn suits(&self, atlas: &Atlas) -> bool {
        self.sizes == [atlas.size, atlas.tint_size()]
    }

    pub fn named(&self) -> [Named<'_>; 2] {
        [(SHADOW_MAPS, &self.depth), (TINT_MAPS, &self.tint)]
    }
}
