//! Rasterizes a surface for each pixel: the nearest solid one and how it has moved, or a see-through one.

use glam::UVec2;
use wgpu::{BlendComponent, BlendFactor, CompareFunction, TextureFormat};

use super::{
    bindings::{self, Bindings},
    frame::Frame,
    motion::{MOTION_FORMAT, MotionInputs, MotionPass},
    shaders::{DEPTH_FORMAT, Pipelines, Raster},
};
use crate::{
    gi::Surfaces,
    gpu::{
        Library, Named, Program, Recorder,
        geometry::{
            Capacity, CullPlan, Culling, CullingPass, DrawList, GeometryLayout, Moves, Opacity, Phase,
            Viewport,
        },
        resources,
    },
};

/// The packed surface, and the lobe that is traced.
const FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba32Uint, LOBE_FORMAT];
pub(super) const LOBE_FORMAT: TextureFormat = TextureFormat::Rg32Uint;
pub(super) const REMAINDER_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// Culling reads every pixel. With fewer triangles than one for this many, there is too little to save.
const PIXELS_A_TRIANGLE: u64 = 8;
/// More draws would have more tasks than one storage binding holds. The instances take 28 MiB.
const MOST_CULLED: Capacity = Capacity { draws: 1 << 20, candidates: 1 << 18 };

type Target = Option<wgpu::ColorTargetState>;

const fn target(format: TextureFormat) -> Target {
    Some(wgpu::ColorTargetState { format, blend: None, write_mask: wgpu::ColorWrites::ALL })
}

static TARGETS: [Target; 2] = [target(FORMATS[0]), target(FORMATS[1])];
static EXTENSION_TARGETS: [Target; 2] = [target(FORMATS[0]), target(FORMATS[0])];
static REMAINDER_TARGETS: [Target; 1] = {
    let color = BlendComponent {
        src_factor: BlendFactor::Zero,
        dst_factor: BlendFactor::Src,
        operation: wgpu::BlendOperation::Add,
    };
    let blend = Some(wgpu::BlendState { color, alpha: BlendComponent::REPLACE });
    [Some(wgpu::ColorTargetState { format: REMAINDER_FORMAT, blend, write_mask: wgpu::ColorWrites::ALL })]
};

/// The packed extensions of each pixel's material: an array, and its two layers.
struct ExtensionImage {
    all: wgpu::TextureView,
    each: [wgpu::TextureView; 2],
}

impl ExtensionImage {
    fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let (dimension, usage) =
            (wgpu::TextureViewDimension::D2Array, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let all = resources::texture(device, "extensions", size.extend(2), dimension, FORMATS[0], usage);
        Self { each: [0, 1].map(|layer| resources::layer(&all, layer)), all }
    }
}

pub(super) struct GBuffer {
    size: UVec2,
    pub depth: wgpu::TextureView,
    /// See `shaders/render/packing.wgsl`.
    pub packed: wgpu::TextureView,
    /// See `Targets` in WGSL. The texture is lent to it.
    pub lobes: wgpu::TextureView,
    /// It has one texel until a material first has extensions.
    extensions: ExtensionImage,
    is_extended: bool,
    /// Of the last frame, if that was culled.
    pub culling: Option<Culling>,
    /// Made when something first moves.
    motion: Option<wgpu::TextureView>,
    has_motion: bool,
}

impl GBuffer {
    pub fn new(device: &wgpu::Device, size: UVec2, lobes: wgpu::TextureView) -> Self {
        Self {
            size,
            depth: resources::attachment(device, "depth", size, DEPTH_FORMAT),
            packed: resources::image_or_attachment(device, "g-buffer", size, FORMATS[0]),
            lobes,
            extensions: ExtensionImage::new(device, UVec2::ONE),
            is_extended: false,
            culling: None,
            motion: None,
            has_motion: false,
        }
    }

    pub fn bytes(&self) -> u64 {
        let always = [&self.depth, &self.packed, &self.extensions.all];
        resources::bytes_of(always.into_iter().chain(&self.motion))
            + self.culling.as_ref().map_or(0, Culling::bytes)
    }

    /// Whether any material that was last drawn into it has extensions.
    pub fn is_extended(&self) -> bool {
        self.is_extended
    }

    pub fn extensions(&self) -> &wgpu::TextureView {
        &self.extensions.all
    }

    /// What `load_surface` reads, and the depth.
    pub fn named(&self) -> [Named<'_>; 3] {
        [("depth_image", &self.depth), ("packed_image", &self.packed), ("extension_image", self.extensions())]
    }

    fn cleared(&self) -> [Option<wgpu::RenderPassColorAttachment<'_>>; 2] {
        [&self.packed, &self.lobes].map(|view| bindings::cleared(view, wgpu::Color::TRANSPARENT))
    }

    /// Where each pixel's surface was in the last frame less where it is, in pixels with y down and
    /// without jitter. `None` if nothing in view has moved but the camera.
    pub fn motion(&self) -> Option<&wgpu::TextureView> {
        self.motion.as_ref().filter(|_| self.has_motion)
    }

    pub fn surfaces(&self) -> Surfaces<'_> {
        let surfaces = Surfaces::packed(&self.depth, &self.lobes);
        self.motion().map_or(surfaces, |motion| surfaces.with_motion(motion))
    }
}

pub(super) struct GBufferPass {
    pipelines: Pipelines,
    peeling: Pipelines,
    culling: CullingPass,
    queue: wgpu::Queue,
    motion: MotionPass,
}

pub(super) struct GBufferInputs<'a, 'b> {
    /// What the frustum holds. Its transparent draws are left as those that are not hidden.
    pub draws: &'a mut DrawList<'b>,
    pub frame: &'a Frame,
    pub moves: &'a Moves<'a>,
    /// Draws see-through surfaces as if they were solid.
    pub all_solid: bool,
    pub gbuffer: &'a mut GBuffer,
}

/// The see-through surfaces between two depths.
#[derive(Clone, Copy)]
pub(super) struct Peel<'a> {
    pub draws: &'a DrawList<'a>,
    pub solid_depth: &'a wgpu::TextureView,
    pub peeled_depth: &'a wgpu::TextureView,
}

impl GBufferPass {
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        library: &Library,
        layout: &GeometryLayout,
    ) -> Self {
        let source = library.source("render/gbuffer");
        let pipelines = |entries: &[&str]| {
            let program = Program::new(device, "render/gbuffer", &source, entries, &[layout.group_layout()]);
            Pipelines::new(device, layout, program)
        };
        Self {
            pipelines: pipelines(&["vertex", "opaque", "masked", "solid", "extensions"]),
            peeling: pipelines(&["vertex", "peel", "remainder"]),
            culling: CullingPass::new(device),
            queue: queue.clone(),
            motion: MotionPass::new(device, queue, library),
        }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: GBufferInputs) {
        let GBufferInputs { draws, frame, moves, all_solid, gbuffer } = inputs;
        let (earlier, extended, size) = (gbuffer.culling.take(), draws.extended(), gbuffer.size);
        let group = bindings.group(&self.pipelines.program, &[]);
        let mut draw = |recorder: &mut Recorder, draws: &DrawList, phase| {
            draw_solids(&mut self.pipelines, recorder, &group, (draws, phase), all_solid, gbuffer);
        };
        let pays = draws.triangle_count() * PIXELS_A_TRIANGLE > u64::from(size.element_product());
        if let Some(plan) = pays.then(|| CullPlan::new(draws, MOST_CULLED)).flatten() {
            let viewport = Viewport {
                origin: frame.eye,
                clip_from_offset: frame.clip_from_offset,
                previous_clip_from_offset: earlier.as_ref().map(|_| frame.previous_clip_from_offset),
                corner: UVec2::ZERO,
                size,
            };
            let least = Capacity { draws: 1, candidates: 1 };
            let mut culling =
                earlier.unwrap_or_else(|| Culling::new(&bindings.device, &self.queue, size, least));
            culling.reserve(&plan);
            let target = (&viewport, &gbuffer.depth);
            *draws = self.culling.encode(recorder, &mut bindings.binder, (&culling, &plan), target, draw);
            gbuffer.culling = Some(culling);
        } else {
            draw(recorder, draws, Phase::Early);
        }
        // Glass has no solid parts.
        let has_solids = all_solid || draws.any_transparent(|material| material.transmission == 0.0);
        let opacities = &Opacity::ALL[..2 + usize::from(has_solids)];
        self.draw_extensions(recorder, bindings, (&extended, opacities), gbuffer);
        gbuffer.has_motion = !moves.batches.is_empty();
        if gbuffer.has_motion {
            let new = || resources::attachment(&bindings.device, "motion", gbuffer.size, MOTION_FORMAT);
            let motion = gbuffer.motion.get_or_insert_with(new);
            self.motion.encode(recorder, bindings, MotionInputs { moves, depth: &gbuffer.depth, motion });
        }
    }

    fn draw_extensions(
        &mut self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        (extended, opacities): (&DrawList, &[Opacity]),
        gbuffer: &mut GBuffer,
    ) {
        gbuffer.is_extended = opacities.iter().any(|&opacity| !extended.draws[opacity as usize].is_empty());
        if !gbuffer.is_extended {
            return;
        }
        if gbuffer.extensions().texture().size()
            != (wgpu::Extent3d { depth_or_array_layers: 2, ..gbuffer.depth.texture().size() })
        {
            gbuffer.extensions = ExtensionImage::new(&bindings.device, gbuffer.size);
        }
        let colors =
            gbuffer.extensions.each.each_ref().map(|view| bindings::cleared(view, wgpu::Color::TRANSPARENT));
        let mut pass =
            recorder.render("extensions", &colors, bindings::depth(&gbuffer.depth, wgpu::LoadOp::Load));
        pass.set_bind_group(0, &bindings.group(&self.pipelines.program, &[]), &[]);
        let raster = Raster {
            entry: "extensions",
            targets: &EXTENSION_TARGETS,
            compare: CompareFunction::Equal,
            writes_depth: false,
        };
        for &opacity in opacities {
            extended
                .record(&mut pass, opacity, |pass, key| pass.set_pipeline(self.pipelines.get(raster, key)));
        }
    }

    /// Draws the nearest of them.
    pub fn peel(
        &mut self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        peel: Peel,
        gbuffer: &mut GBuffer,
    ) {
        let depth = bindings::depth(&gbuffer.depth, wgpu::LoadOp::Clear(0.0));
        let raster = Raster {
            entry: "peel",
            targets: &TARGETS,
            compare: CompareFunction::Greater,
            writes_depth: true,
        };
        self.draw_peel(recorder.render("see-through", &gbuffer.cleared(), depth), bindings, peel, raster);
        self.draw_extensions(recorder, bindings, (&peel.draws.extended(), &[Opacity::Transparent]), gbuffer);
    }

    /// Finds the share of light that passes them all.
    pub fn multiply_remainder(
        &mut self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        peel: Peel,
        remainder: &wgpu::TextureView,
    ) {
        let raster = Raster {
            entry: "remainder",
            targets: &REMAINDER_TARGETS,
            compare: CompareFunction::Greater,
            writes_depth: false,
        };
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: peel.solid_depth,
            depth_ops: None,
            stencil_ops: None,
        };
        let pass =
            recorder.render("see-through", &[bindings::cleared(remainder, wgpu::Color::WHITE)], Some(depth));
        self.draw_peel(pass, bindings, peel, raster);
    }

    fn draw_peel(&mut self, mut pass: wgpu::RenderPass, bindings: &mut Bindings, peel: Peel, raster: Raster) {
        let own: [Named; _] = [("solid_depth", peel.solid_depth), ("peeled_depth", peel.peeled_depth)];
        pass.set_bind_group(0, &bindings.group(&self.peeling.program, &own), &[]);
        peel.draws.record(&mut pass, Opacity::Transparent, |pass, key| {
            pass.set_pipeline(self.peeling.get(raster, key))
        });
    }
}

/// The early phase starts from an empty buffer.
fn draw_solids(
    pipelines: &mut Pipelines,
    recorder: &mut Recorder,
    group: &wgpu::BindGroup,
    (draws, phase): (&DrawList, Phase),
    all_solid: bool,
    gbuffer: &GBuffer,
) {
    let mut colors = gbuffer.cleared();
    let mut depth = wgpu::LoadOp::Clear(0.0);
    if phase == Phase::Late {
        depth = wgpu::LoadOp::Load;
        colors.iter_mut().flatten().for_each(|color| color.ops.load = wgpu::LoadOp::Load);
    }
    let mut pass = recorder.render("g-buffer", &colors, bindings::depth(&gbuffer.depth, depth));
    pass.set_bind_group(0, group, &[]);
    let entries = ["opaque", "masked", if all_solid { "masked" } else { "solid" }];
    for (opacity, entry) in Opacity::ALL.into_iter().zip(entries) {
        let raster =
            Raster { entry, targets: &TARGETS, compare: CompareFunction::Greater, writes_depth: true };
        draws.record(&mut pass, opacity, |pass, key| pass.set_pipeline(pipelines.get(raster, key)));
    }
}
