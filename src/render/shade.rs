//! Direct light, the cones' light and the sky, put together for the solid surfaces.

use super::{
    bindings::{self, Bindings},
    gbuffer::GBuffer,
    shaders::Kernels,
};
use crate::{
    gi::{View, Volume},
    gpu::{Groups, Library, Named, Program, Recorder},
};

pub(super) struct ShadePass {
    kernels: Kernels<4>,
}

#[derive(Clone, Copy)]
pub(super) struct ShadeInputs<'a> {
    pub gbuffer: &'a GBuffer,
    pub view: &'a View,
    pub volume: &'a Volume,
    pub has_unlit: bool,
    pub samples: &'a wgpu::TextureView,
    /// Gets all of the light, for mirrors and glass.
    pub screen_light: &'a wgpu::TextureView,
    pub pixels: Groups<'a>,
}

impl ShadePass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let program = Program::new(device, "render/shade", &library.source("render/shade"), &["shade"], &[]);
        Self {
            kernels: Kernels::new(program, "shade", ["EXTENDED", "HAS_LAMPS", "HAS_PENUMBRAS", "HAS_UNLIT"]),
        }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: ShadeInputs) {
        let ShadeInputs { gbuffer, view, volume, has_unlit, samples, screen_light, pixels } = inputs;
        let flags = [gbuffer.is_extended(), view.lamps().is_some(), volume.has_penumbras(), has_unlit];
        let kernel = self.kernels.get(&bindings.device, flags.map(u32::from));
        let own: [Named; _] = [("next_samples", samples), ("next_screen_light", screen_light)];
        let named = [&own[..], &gbuffer.named(), &bindings::lighting(volume, view)].concat();
        recorder.compute("shade", kernel, &[&bindings.group(&kernel.program, &named)], pixels);
    }
}
