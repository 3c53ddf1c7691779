//! The sky's panoramas on the GPU.

use std::sync::Arc;

use crate::{
    gi::lights::{Panorama, SkyLight},
    gpu::{Named, resources},
    math::color::pack_rgbe,
};

pub struct SkyMaps {
    pub source: Arc<SkyLight>,
    picture: wgpu::TextureView,
    glow: wgpu::TextureView,
}

impl SkyMaps {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, sky: &Arc<SkyLight>) -> Self {
        let upload = |panorama: &Panorama| {
            let view = resources::image(device, "sky", panorama.size, wgpu::TextureFormat::R32Uint);
            let texels: Vec<_> = panorama.radiance.iter().map(|&texel| pack_rgbe(texel)).collect();
            resources::write_rows(queue, &view, 0, &texels);
            view
        };
        Self { source: sky.clone(), picture: upload(&sky.picture), glow: upload(&sky.glow) }
    }

    pub fn named(&self) -> [Named<'_>; 2] {
        [("sky_picture", &self.picture), ("sky_glow", &self.glow)]
    }
}
