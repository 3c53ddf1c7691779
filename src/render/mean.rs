//! The linear picture: the frames' samples, accumulated at the full size.

use glam::UVec2;

use super::{bindings::Bindings, gbuffer::GBuffer, history::Reuse, shaders::Kernels};
use crate::gpu::{Groups, Library, Named, Program, Recorder, resources};

/// Two images that take turns, since a pass cannot read and write the same one.
pub(super) struct Mean {
    pub latest: wgpu::TextureView,
    previous: wgpu::TextureView,
}

impl Mean {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let image = || resources::image(device, "mean", size, wgpu::TextureFormat::Rgba32Float);
        Self { latest: image(), previous: image() }
    }
}

pub(super) struct MeanPass {
    kernels: Kernels<3>,
}

pub(super) struct MeanInputs<'a> {
    pub samples: &'a wgpu::TextureView,
    pub gbuffer: &'a GBuffer,
    pub reuse: Reuse,
    pub mean: &'a mut Mean,
}

impl MeanPass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let program =
            Program::new(device, "render/mean", &library.source("render/mean"), &["accumulate"], &[]);
        Self { kernels: Kernels::new(program, "accumulate", ["REUSE", "UPSAMPLES", "HAS_MOTION"]) }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: MeanInputs) {
        let MeanInputs { samples, gbuffer, reuse, mean } = inputs;
        std::mem::swap(&mut mean.latest, &mut mean.previous);
        let size = mean.latest.texture().size();
        let motion = gbuffer.motion().filter(|_| reuse == Reuse::Reprojected);
        let upsamples = samples.texture().size() != size;
        let kernel =
            self.kernels.get(&bindings.device, [reuse as u32, upsamples.into(), motion.is_some().into()]);
        let own: [Named; _] = [
            ("samples", samples),
            ("depth_image", &gbuffer.depth),
            ("motion_image", motion.unwrap_or(samples)),
            ("previous_mean", &mean.previous),
            ("next_mean", &mean.latest),
        ];
        let pixels = Groups::Pixels(UVec2::new(size.width, size.height));
        recorder.compute("anti-aliasing", kernel, &[&bindings.group(&kernel.program, &own)], pixels);
    }
}
