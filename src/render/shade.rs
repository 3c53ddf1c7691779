//! Direct light, the cones' light, the sky and see-through surfaces, put together.

use super::{
    bindings::{self, Bindings},
    gbuffer::GBuffer,
    shaders::Kernels,
    transparency::Transparency,
};
use crate::{
    gi::{View, Volume},
    gpu::{Groups, Library, Named, Program, Recorder, resources},
};

pub(super) struct ShadePass {
    kernels: Kernels<3>,
    /// Bound, but not read, when nothing is see-through.
    no_transparency: wgpu::TextureView,
}

#[derive(Clone, Copy)]
pub(super) struct ShadeInputs<'a> {
    pub gbuffer: &'a GBuffer,
    pub view: &'a View,
    pub volume: &'a Volume,
    pub has_unlit: bool,
    pub transparency: Option<&'a Transparency>,
    pub samples: &'a wgpu::TextureView,
    pub pixels: Groups<'a>,
}

impl ShadePass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let program = Program::new(device, "render/shade", &library.source("render/shade"), &["shade"], &[]);
        let (dimension, format) = (wgpu::TextureViewDimension::D2Array, wgpu::TextureFormat::Rgba16Float);
        Self {
            kernels: Kernels::new(program, "shade", ["HAS_TRANSPARENCY", "HAS_LAMPS", "HAS_UNLIT"]),
            no_transparency: resources::texture(
                device,
                "no transparency",
                glam::UVec3::ONE,
                dimension,
                format,
                wgpu::TextureUsages::empty(),
            ),
        }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: ShadeInputs) {
        let ShadeInputs { gbuffer, view, volume, has_unlit, transparency, samples, pixels } = inputs;
        let kernel = self.kernels.get(
            &bindings.device,
            [transparency.is_some().into(), view.lamps().is_some().into(), has_unlit.into()],
        );
        let own: [Named; _] = [
            ("depth_image", &gbuffer.depth),
            ("packed_image", &gbuffer.packed),
            ("transparency", transparency.map_or(&self.no_transparency, |transparency| &transparency.layers)),
            ("next_samples", samples),
        ];
        let group = bindings.group(&kernel.program, &[&own[..], &bindings::lighting(volume, view)].concat());
        recorder.compute("shade", kernel, &[&group], pixels);
    }
}
