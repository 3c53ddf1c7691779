//! The layers that show data instead of shaded light.

use rustc_hash::FxHashMap;

use super::{bindings::Bindings, gbuffer::GBuffer};
use crate::gpu::{Groups, Kernel, Library, Named, Program, Recorder};

pub(super) struct InspectPass {
    source: String,
    kernels: FxHashMap<&'static str, Kernel>,
}

pub(super) struct InspectInputs<'a> {
    /// The function of `shaders/render/inspect.wgsl` that makes the layer.
    pub entry: &'static str,
    pub gbuffer: &'a GBuffer,
    /// What the tracer gave for the layer, if anything.
    pub traced: Option<&'a wgpu::TextureView>,
    pub samples: &'a wgpu::TextureView,
    pub pixels: Groups<'a>,
}

impl InspectPass {
    pub fn new(library: &Library) -> Self {
        Self { source: library.source("render/inspect"), kernels: FxHashMap::default() }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: InspectInputs) {
        let InspectInputs { entry, gbuffer, traced, samples, pixels } = inputs;
        let kernel = self.kernels.entry(entry).or_insert_with(|| {
            let program = Program::new(&bindings.device, "render/inspect", &self.source, &[entry], &[]);
            Kernel::of(&bindings.device, program, entry, &[])
        });
        let mut own: Vec<Named> = vec![
            ("depth_image", &gbuffer.depth),
            ("packed_image", &gbuffer.packed),
            ("next_samples", samples),
        ];
        if let Some(traced) = traced {
            own.extend([("traced_image", traced as _), ("squares_image", traced as _)]);
        }
        recorder.compute("layer", kernel, &[&bindings.group(&kernel.program, &own)], pixels);
    }
}
