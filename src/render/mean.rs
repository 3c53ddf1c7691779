//! The linear picture: the frames' samples, accumulated at the full size.

use glam::UVec2;

use super::{bindings::Bindings, gbuffer::GBuffer, history::Reuse, shaders::Kernels};
use crate::gpu::{Groups, Library, Named, Program, Recorder, resources};

/// A pass cannot read and write one image, so the next mean is written elsewhere, and the display pass copies it back.
pub(super) struct Mean {
    pub image: wgpu::TextureView,
    /// `Rgba32Uint`, with the bits of floats. It is the G-buffer's, which has served by then, unless that
    /// has another size or is still needed.
    pub next: wgpu::TextureView,
    own_next: Option<wgpu::TextureView>,
}

impl Mean {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let image = resources::image(device, "mean", size, wgpu::TextureFormat::Rgba32Float);
        Self { next: image.clone(), image, own_next: None }
    }

    /// Chooses where this frame's mean is written.
    pub fn begin_frame(&mut self, device: &wgpu::Device, size: UVec2, lent: Option<&wgpu::TextureView>) {
        if lent.is_some() {
            self.own_next = None;
        }
        let new = || resources::image(device, "mean", size, wgpu::TextureFormat::Rgba32Uint);
        self.next = lent.unwrap_or_else(|| self.own_next.get_or_insert_with(new)).clone();
    }

    pub fn bytes(&self) -> u64 {
        resources::bytes_of(self.own_next.iter().chain([&self.image]))
    }
}

pub(super) struct MeanPass {
    kernels: Kernels<3>,
}

pub(super) struct MeanInputs<'a> {
    pub samples: &'a wgpu::TextureView,
    pub gbuffer: &'a GBuffer,
    pub reuse: Reuse,
    pub mean: &'a Mean,
}

impl MeanPass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let program =
            Program::new(device, "render/mean", &library.source("render/mean"), &["accumulate"], &[]);
        Self { kernels: Kernels::new(program, "accumulate", ["REUSE", "UPSAMPLES", "HAS_MOTION"]) }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: MeanInputs) {
        let MeanInputs { samples, gbuffer, reuse, mean } = inputs;
        let size = mean.image.texture().size();
        let motion = gbuffer.motion().filter(|_| reuse == Reuse::Reprojected);
        let upsamples = samples.texture().size() != size;
        let kernel =
            self.kernels.get(&bindings.device, [reuse as u32, upsamples.into(), motion.is_some().into()]);
        let own: [Named; _] = [
            ("samples", samples),
            ("depth_image", &gbuffer.depth),
            ("motion_image", motion.unwrap_or(&mean.image)),
            ("previous_mean", &mean.image),
            ("next_mean", &mean.next),
        ];
        let pixels = Groups::Pixels(UVec2::new(size.width, size.height));
        recorder.compute("anti-aliasing", kernel, &[&bindings.group(&kernel.program, &own)], pixels);
    }
}
