//! The light that arrives at the solid surfaces: as a layer, and as a meter held to one pixel.

use rustc_hash::FxHashMap;

use super::{
    bindings::{self, Bindings},
    gbuffer::GBuffer,
};
use crate::{
    gi::{View, Volume},
    gpu::{Groups, Kernel, Library, Named, Program, Recorder},
};

pub(super) struct IlluminancePass {
    library: Library,
    kernels: FxHashMap<(&'static str, bool), Kernel>,
}

#[derive(Clone, Copy)]
pub(super) struct IlluminanceInputs<'a> {
    pub gbuffer: &'a GBuffer,
    pub view: &'a View,
    pub volume: &'a Volume,
}

impl IlluminancePass {
    pub fn new(library: &Library) -> Self {
        Self { library: library.clone(), kernels: FxHashMap::default() }
    }

    pub fn encode(
        &mut self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        inputs: IlluminanceInputs,
        samples: &wgpu::TextureView,
        pixels: Groups,
    ) {
        let (kernel, group) = self.bind("illuminance", bindings, inputs, &[("next_samples", samples)]);
        recorder.compute("layer", kernel, &[&group], pixels);
    }

    /// What the shader's `reading` will hold for a place in the picture. It submits its own commands.
    #[cfg(feature = "app")]
    pub fn submit_meter(
        &mut self,
        gpu: &crate::gpu::Gpu,
        bindings: &mut Bindings,
        inputs: IlluminanceInputs,
        mean: &wgpu::TextureView,
        place: glam::Vec2,
    ) -> Result<wgpu::Buffer, crate::gpu::GpuError> {
        gpu.guard(|| {
            let reading =
                crate::gpu::resources::storage(&gpu.device, "reading", size_of::<[f32; 4]>() as u64);
            gpu.queue.write_buffer(&reading, 0, bytemuck::bytes_of(&place));
            let (kernel, group) =
                self.bind("spot_meter", bindings, inputs, &[("reading", &reading), ("mean", mean)]);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            Recorder::from(&mut encoder).compute("spot meter", kernel, &[&group], Groups::Threads(1));
            gpu.queue.submit([encoder.finish()]);
            bindings.binder.end_frame();
            reading
        })
    }

    fn bind(
        &mut self,
        entry: &'static str,
        bindings: &mut Bindings,
        IlluminanceInputs { gbuffer, view, volume }: IlluminanceInputs,
        own: &[Named],
    ) -> (&Kernel, wgpu::BindGroup) {
        const FILE: &str = "render/illuminance";
        let kernel = self.kernels.entry((entry, gbuffer.is_extended())).or_insert_with(|| {
            let program = Program::new(&bindings.device, FILE, &self.library.source(FILE), &[entry], &[]);
            Kernel::of(&bindings.device, program, entry, &[("EXTENDED", gbuffer.is_extended().into())])
        });
        let group = bindings
            .group(&kernel.program, &[own, &gbuffer.named(), &bindings::lighting(volume, view)].concat());
        (kernel, group)
    }
}
