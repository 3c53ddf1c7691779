//! The nearest solid surface of each pixel, and how it has moved.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    bindings::{self, Bindings},
    cull_plan::CullPlan,
    culling::{self, CullingPass, Phase},
    motion::{MOTION_FORMAT, MotionInputs, MotionPass},
    pyramid::{Pyramid, PyramidPass},
    shaders::{DEPTH_FORMAT, Pipelines, Raster},
};
use crate::{
    gi::Surfaces,
    gpu::{
        Library, Program, Recorder,
        geometry::{DrawList, GeometryLayout, Moves, Opacity},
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
    size: UVec2,
    pub depth: wgpu::TextureView,
    /// See `shaders/render/packing.wgsl`.
    pub packed: wgpu::TextureView,
    normal: wgpu::TextureView,
    roughness: wgpu::TextureView,
    /// Of the last frame, if that was culled.
    pyramid: Option<Pyramid>,
    /// Made when something first moves.
    motion: Option<wgpu::TextureView>,
    has_motion: bool,
}

impl GBuffer {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let [packed, normal, roughness] =
            FORMATS.map(|format| resources::attachment(device, "g-buffer", size, format));
        let depth = resources::attachment(device, "depth", size, DEPTH_FORMAT);
        Self { size, depth, packed, normal, roughness, pyramid: None, motion: None, has_motion: false }
    }

    /// Where each pixel's surface was in the last frame less where it is, in pixels with y down and
    /// without jitter. `None` if nothing in view has moved but the camera.
    pub fn motion(&self) -> Option<&wgpu::TextureView> {
        self.motion.as_ref().filter(|_| self.has_motion)
    }

    pub fn surfaces(&self) -> Surfaces<'_> {
        let surfaces = Surfaces::new(&self.depth, &self.normal, &self.roughness);
        self.motion().map_or(surfaces, |motion| surfaces.with_motion(motion))
    }
}

pub(super) struct GBufferPass {
    pipelines: Pipelines,
    pub culling: CullingPass,
    pyramid: PyramidPass,
    motion: MotionPass,
}

pub(super) struct GBufferInputs<'a, 'b> {
    /// What the frustum holds. Its transparent draws are left as those that are not hidden.
    pub draws: &'a mut DrawList<'b>,
    pub moves: &'a Moves<'a>,
    /// Draws see-through surfaces as if they were solid.
    pub all_solid: bool,
    pub gbuffer: &'a mut GBuffer,
}

impl GBufferPass {
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        library: &Library,
        layout: &GeometryLayout,
    ) -> Self {
        let (source, entries) = (library.source("render/gbuffer"), ["vertex", "opaque", "masked", "solid"]);
        let program = Program::new(device, "render/gbuffer", &source, &entries, &[layout.group_layout()]);
        Self {
            pipelines: Pipelines::new(device, layout, program),
            culling: CullingPass::new(device, queue, library),
            pyramid: PyramidPass::new(device, library),
            motion: MotionPass::new(device, queue, library),
        }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: GBufferInputs) {
        let GBufferInputs { draws, moves, all_solid, gbuffer } = inputs;
        let earlier_pyramid = gbuffer.pyramid.take();
        if culling::pays(draws, gbuffer.size) {
            let has_history = earlier_pyramid.is_some();
            let pyramid = earlier_pyramid.unwrap_or_else(|| Pyramid::new(&bindings.device, gbuffer.size));
            let plan = CullPlan::new(draws);
            self.culling.upload(&bindings.device, recorder, &plan, has_history);
            self.culling.encode(recorder, bindings, (&plan, Phase::Early), &pyramid, draws);
            self.draw(recorder, bindings, (draws, Phase::Early), all_solid, gbuffer);
            self.pyramid.encode(recorder, bindings, &gbuffer.depth, &pyramid);
            self.culling.encode(recorder, bindings, (&plan, Phase::Late), &pyramid, draws);
            self.draw(recorder, bindings, (draws, Phase::Late), all_solid, gbuffer);
            gbuffer.pyramid = Some(pyramid);
        } else {
            self.draw(recorder, bindings, (draws, Phase::Early), all_solid, gbuffer);
        }
        gbuffer.has_motion = !moves.batches.is_empty();
        if gbuffer.has_motion {
            let new = || resources::attachment(&bindings.device, "motion", gbuffer.size, MOTION_FORMAT);
            let motion = gbuffer.motion.get_or_insert_with(new);
            self.motion.encode(recorder, bindings, MotionInputs { moves, depth: &gbuffer.depth, motion });
        }
    }

    /// The early phase starts from an empty buffer.
    fn draw(
        &mut self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        (draws, phase): (&DrawList, Phase),
        all_solid: bool,
        gbuffer: &GBuffer,
    ) {
        let mut colors = [&gbuffer.packed, &gbuffer.normal, &gbuffer.roughness]
            .map(|view| bindings::cleared(view, wgpu::Color::TRANSPARENT));
        let mut depth = wgpu::LoadOp::Clear(0.0);
        if phase == Phase::Late {
            depth = wgpu::LoadOp::Load;
            colors.iter_mut().flatten().for_each(|color| color.ops.load = wgpu::LoadOp::Load);
        }
        let mut pass = recorder.render("g-buffer", &colors, bindings::depth(&gbuffer.depth, depth));
        pass.set_bind_group(0, &bindings.group(&self.pipelines.program, &[]), &[]);
        let entries = ["opaque", "masked", if all_solid { "masked" } else { "solid" }];
        for (opacity, entry) in Opacity::ALL.into_iter().zip(entries) {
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
