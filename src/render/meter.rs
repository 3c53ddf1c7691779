//! Sets the exposure from the picture, without the CPU waiting for it.

use super::{Layer, bindings::Bindings, shaders::Kernels};
use crate::gpu::{Groups, Library, Program, Recorder};

pub(super) struct MeterPass {
    kernels: Kernels<1>,
}

impl MeterPass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let program = Program::new(device, "render/meter", &library.source("render/meter"), &["meter"], &[]);
        Self { kernels: Kernels::new(program, "meter", ["FITS_GREATEST"]) }
    }

    pub fn encode(
        &mut self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        [samples, depth]: [&wgpu::TextureView; 2],
        layer: Layer,
    ) {
        let kernel = self.kernels.get(&bindings.device, [(layer == Layer::Depth).into()]);
        let group = bindings.group(&kernel.program, &[("samples", samples), ("depth_image", depth)]);
        recorder.compute("exposure", kernel, &[&group], Groups::Threads(1));
    }
}
