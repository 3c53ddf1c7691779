//! The linear picture: a running mean of the frames since anything changed.

use glam::UVec2;

use crate::gpu::{Named, resources};

/// Two images that take turns, since a pass cannot read and write the same one.
pub(super) struct Mean {
    pub latest: wgpu::TextureView,
    previous: wgpu::TextureView,
    /// Whether this frame adds to the earlier ones, instead of replacing them.
    pub continues: bool,
}

impl Mean {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let image = || resources::image(device, "mean", size, wgpu::TextureFormat::Rgba32Float);
        Self { latest: image(), previous: image(), continues: false }
    }

    pub fn begin_frame(&mut self, continues: bool) {
        std::mem::swap(&mut self.latest, &mut self.previous);
        self.continues = continues;
    }

    /// For `shaders/render/mean.wgsl`.
    pub fn named(&self) -> [Named<'_>; 2] {
        [("previous_mean", &self.previous), ("next_mean", &self.latest)]
    }
}
