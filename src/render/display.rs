//! The picture as a screen shows it.

use super::{Layer, bindings::Bindings, mean::Mean, settings::Coding, shaders::Kernels};
use crate::gpu::{Groups, Library, Named, Program, Recorder};

pub(super) struct DisplayPass {
    kernels: Kernels<2>,
}

pub(super) struct DisplayInputs<'a> {
    pub layer: Layer,
    pub mean: &'a Mean,
    pub squares: Option<&'a wgpu::TextureView>,
    pub display: &'a wgpu::TextureView,
    pub pixels: Groups<'a>,
}

impl DisplayPass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let program =
            Program::new(device, "render/display", &library.source("render/display"), &["display"], &[]);
        Self { kernels: Kernels::new(program, "display", ["CODING", "HAS_SQUARES"]) }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: DisplayInputs) {
        let DisplayInputs { layer, mean, squares, display, pixels } = inputs;
        let kernel = self.kernels.get(&bindings.device, [Coding::of(layer) as u32, squares.is_some().into()]);
        let squares = squares.unwrap_or(&bindings.no_squares).clone();
        let own: [Named; _] = [
            ("next_mean", &mean.next),
            ("mean", &mean.image),
            ("squares_image", &squares),
            ("next_display", display),
        ];
        recorder.compute("display", kernel, &[&bindings.group(&kernel.program, &own)], pixels);
    }
}
