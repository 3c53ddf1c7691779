//! What a lens does to the finished picture: depth of field and bloom. Neither has a pass unless it is asked for.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::TextureFormat;

use super::setup::Planner;
use crate::{
    gpu::graph::{Bindings, Groups, Handle, Image, ImageShape},
    render::{
        look::bloom_sizes,
        shaders::{BLOOM, DEFOCUS},
    },
};

/// Far neighbours are gathered in at most this many rows of blocks, which bounds a pixel's work at any size.
const BLOCK_ROWS: u32 = 360;

/// `shaders/render/bloom.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Step {
    source_size: UVec2,
    size: UVec2,
    level_share: f32,
    padding: u32,
}

impl Planner<'_> {
    /// `finished` binds the mean, the samples and their depth.
    pub fn defocus(&mut self, finished: &Bindings) -> Image {
        let (size, has_paper) = (self.setup.frame.output_size, self.setup.variant.has_paper);
        let side = size.y.div_ceil(BLOCK_ROWS);
        let counts = size.map(|length| length.div_ceil(side));
        let [pixels, nearer, further] = [size, counts, counts]
            .map(|size| self.graph.image(ImageShape::new(size, TextureFormat::Rgba32Uint)));
        let defocused = self.graph.image(ImageShape::new(size, TextureFormat::Rgba32Float));
        let mut shared = finished.clone();
        shared.with(&self.uniforms).read("block_side", self.graph.uniform(&side));
        let kernel = |entry| DEFOCUS.kernel(entry).with("HAS_PAPER", has_paper);
        self.graph
            .dispatch("depth of field", kernel("find_circles"), Groups::pixels(counts))
            .with(&shared)
            .write("next_pixels", pixels)
            .write("next_nearer", nearer)
            .write("next_further", further);
        self.graph
            .dispatch("depth of field", kernel("defocus"), Groups::pixels(size))
            .with(&shared)
            .read("pixels", pixels)
            .read("nearer", nearer)
            .read("further", further)
            .write("next_defocused", defocused);
        defocused
    }

    /// Gives the scattered light, at the first of [`bloom_sizes`].
    pub fn bloom(&mut self, mean: Handle) -> Handle {
        let size = self.setup.frame.output_size;
        let mut resample = |(source, source_size): (Handle, UVec2), size, level: Option<(Handle, f32)>| {
            let level_share = level.map_or(0.0, |(_, share)| share);
            let step = self.graph.uniform(&Step { source_size, size, level_share, padding: 0 });
            let next = self.graph.image(ImageShape::new(size, TextureFormat::Rgba32Float));
            self.graph
                .dispatch("bloom", BLOOM.kernel("resample"), Groups::pixels(size))
                .read("bloom_step", step)
                .read("source", source)
                .read("level", level.map(|(level, _)| level))
                .write("next_level", next);
            (next.into(), size)
        };
        let mut last = (mean, size);
        let levels = bloom_sizes(size).map(|size| {
            last = resample(last, size, None);
            last
        });
        for (&(level, size), count) in levels.iter().rev().skip(1).zip(2_u8..) {
            last = resample(last, size, Some((level, f32::from(count).recip())));
        }
        last.0
    }
}
