//! Direct light, the cones' light, the sky and see-through surfaces, put together.

use super::{bindings::Bindings, gbuffer::GBuffer, shaders::Kernels, veil::Veil};
use crate::{
    gi::{Tracer, View, Volume},
    gpu::{Groups, Library, Named, Program, Recorder},
};

pub(super) struct ShadePass {
    kernels: Kernels<1>,
    /// Bound, but not read, when nothing is see-through.
    no_veil: Veil,
}

#[derive(Clone, Copy)]
pub(super) struct ShadeInputs<'a> {
    pub gbuffer: &'a GBuffer,
    pub view: &'a View,
    pub volume: &'a Volume,
    pub veil: Option<&'a Veil>,
    pub samples: &'a wgpu::TextureView,
    pub pixels: Groups<'a>,
}

impl ShadePass {
    pub fn new(tracer: &Tracer, library: &Library) -> Self {
        let source = Tracer::wgsl(1) + &library.source("render/shade");
        let program =
            Program::new(tracer.device(), "render/shade", &source, &["shade"], &[tracer.bind_group_layout()]);
        Self {
            kernels: Kernels::new(program, "shade", ["HAS_VEIL"]),
            no_veil: Veil::new(tracer.device(), glam::UVec2::ONE),
        }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: ShadeInputs) {
        let ShadeInputs { gbuffer, view, volume, veil, samples, pixels } = inputs;
        let kernel = self.kernels.get(&bindings.device, [veil.is_some().into()]);
        let own: [Named; _] = [
            ("depth_image", &gbuffer.depth),
            ("packed_image", &gbuffer.packed),
            ("diffuse_image", view.diffuse()),
            ("glossy_image", view.glossy()),
            ("veil", &veil.unwrap_or(&self.no_veil).layers),
            ("next_samples", samples),
        ];
        recorder.compute(
            "shade",
            kernel,
            &[&bindings.group(&kernel.program, &own), volume.bind_group()],
            pixels,
        );
    }
}
