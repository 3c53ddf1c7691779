//! The nearest solid surface of each pixel.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    bindings::{self, Bindings},
    shaders::{DEPTH_FORMAT, Pipelines, Raster},
};
use crate::{
    gi::Surfaces,
    gpu::{
        Library, Program, Recorder,
        geometry::{DrawList, GeometryLayout, Opacity},
        resources,
    },
};

const FORMATS: [TextureFormat; 3] =
    [TextureFormat::Rgba32Uint, TextureFormat::Rgba16Float, TextureFormat::R8Unorm];

const fn target(format: TextureFormat) -> Option<wgpu::ColorTargetState> {
    Some(wgpu::ColorTargetState { format, blend: None, write_mask: wgpu::ColorWrites::ALL })
}

static TARGETS: [Option<wgpu::ColorTargetState>; 3] =
    [target(FORMATS[0]), target(FORMATS[1]), target(FORMATS[2])];

pub(super) struct GBuffer {
    pub depth: wgpu::TextureView,
    /// See `shaders/render/packing.wgsl`.
    pub packed: wgpu::TextureView,
    normal: wgpu::TextureView,
    roughness: wgpu::TextureView,
}

impl GBuffer {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let [packed, normal, roughness] =
            FORMATS.map(|format| resources::attachment(device, "g-buffer", size, format));
        Self { depth: resources::attachment(device, "depth", size, DEPTH_FORMAT), packed, normal, roughness }
    }

    pub fn surfaces(&self) -> Surfaces<'_> {
        Surfaces::new(&self.depth, &self.normal, &self.roughness)
    }
}

pub(super) struct GBufferPass {
    pipelines: Pipelines,
}

pub(super) struct GBufferInputs<'a> {
    pub draws: &'a DrawList<'a>,
    /// Draws see-through surfaces as if they were solid.
    pub all_solid: bool,
    pub gbuffer: &'a GBuffer,
}

impl GBufferPass {
    pub fn new(device: &wgpu::Device, library: &Library, layout: &GeometryLayout) -> Self {
        let (source, entries) = (library.source("render/gbuffer"), ["vertex", "opaque", "masked", "solid"]);
        let program = Program::new(device, "render/gbuffer", &source, &entries, &[layout.group_layout()]);
        Self { pipelines: Pipelines::new(device, layout, program) }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: GBufferInputs) {
        let GBufferInputs { draws, all_solid, gbuffer } = inputs;
        let colors = [&gbuffer.packed, &gbuffer.normal, &gbuffer.roughness]
            .map(|view| bindings::cleared(view, wgpu::Color::TRANSPARENT));
        let mut pass =
            recorder.render("g-buffer", &colors, bindings::depth(&gbuffer.depth, wgpu::LoadOp::Clear(0.0)));
        pass.set_bind_group(0, &bindings.group(&self.pipelines.program, &[]), &[]);
        let see_through = if all_solid { "masked" } else { "solid" };
        for (opacity, entry) in
            [(Opacity::Opaque, "opaque"), (Opacity::Masked, "masked"), (Opacity::Transparent, see_through)]
        {
            let raster = Raster {
                entry,
                targets: &TARGETS,
                compare: wgpu::CompareFunction::Greater,
                writes_depth: true,
            };
            draws.record(&mut pass, opacity, |pass, key| pass.set_pipeline(self.pipelines.get(raster, key)));
        }
    }
}
