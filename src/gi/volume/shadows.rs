//! Each light rasterizes the scene from its own view. Maps are kept, and only the patches that a
//! change touches are drawn again.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4Swizzles};
use wgpu::{CompareFunction, TextureFormat};

use super::{
    atlas::Atlas,
    lights::{Light, MapView},
};
use crate::{
    gi::dispatch::Uniforms,
    gpu::{
        Binder, Library, Named, Program, Recorder,
        geometry::{Frustum, Geometry, GeometryLayout, Opacity},
        resources,
    },
    scene::Bounds,
};

const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const TINT: TextureFormat = TextureFormat::Rgba16Float;
/// Texels added around a patch, for look-ups that are lifted off their surface.
const PATCH_MARGIN: f32 = 4.0;

pub struct ShadowPass {
    pub geometry: GeometryLayout,
    program: Program,
    clear_depth: wgpu::RenderPipeline,
    clear_tint: wgpu::RenderPipeline,
    opaque: wgpu::RenderPipeline,
    masked: wgpu::RenderPipeline,
    see_through: wgpu::RenderPipeline,
}

impl ShadowPass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let geometry = GeometryLayout::new(device);
        let source = library.source("gi/shadows");
        let program =
            Program::new(device, "gi/shadows", &source, &["plain_vertex"], &[geometry.group_layout()]);
        let pipeline = |vertex: &str, fragment: Option<&str>, tint: Option<wgpu::BlendState>| {
            let clears = vertex == "cover";
            let targets = [tint.map(|blend| wgpu::ColorTargetState { blend: Some(blend), ..TINT.into() })];
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("shadows"),
                layout: (!clears).then_some(&program.layout),
                vertex: wgpu::VertexState {
                    module: &program.module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: if clears { &[] } else { geometry.shadow_buffers() },
                },
                fragment: fragment.map(|entry_point| wgpu::FragmentState {
                    module: &program.module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets: if tint.is_some() { &targets } else { &[] },
                }),
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(tint.is_none()),
                    depth_compare: Some(if clears {
                        CompareFunction::Always
                    } else {
                        CompareFunction::Greater
                    }),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let part =
            |src_factor, dst_factor, operation| wgpu::BlendComponent { src_factor, dst_factor, operation };
        let filter = wgpu::BlendState {
            color: part(wgpu::BlendFactor::Zero, wgpu::BlendFactor::Src, wgpu::BlendOperation::Add),
            alpha: part(wgpu::BlendFactor::One, wgpu::BlendFactor::One, wgpu::BlendOperation::Max),
        };
        Self {
            clear_depth: pipeline("cover", None, None),
            clear_tint: pipeline("cover", Some("clear"), Some(wgpu::BlendState::REPLACE)),
            opaque: pipeline("plain_vertex", None, None),
            masked: pipeline("painted_vertex", Some("masked"), None),
            see_through: pipeline("painted_vertex", Some("see_through"), Some(filter)),
            geometry,
            program,
        }
    }
}

/// A rectangle of a map, in texels from the tile's corner.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    view: MapView,
    min: UVec2,
    max: UVec2,
}

impl Patch {
    fn whole(view: MapView) -> Self {
        Self { view, min: UVec2::ZERO, max: UVec2::splat(view.side) }
    }

    /// What a box covers of a map, if anything.
    fn under(view: MapView, bounds: Bounds) -> Option<Self> {
        let corners = bounds.corners().map(|corner| view.clip_from_grid * corner.as_vec3().extend(1.0));
        let sides = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y];
        if sides.iter().any(|side| corners.iter().all(|corner| corner.xy().dot(*side) > corner.w)) {
            return None;
        }
        if corners.iter().any(|corner| corner.w <= 0.0) {
            return Some(Self::whole(view));
        }
        let texels =
            corners.map(|corner| (corner.xy() / corner.w * Vec2::new(0.5, -0.5) + 0.5) * view.side as f32);
        let min = texels.into_iter().fold(Vec2::MAX, Vec2::min) - PATCH_MARGIN;
        let max = texels.into_iter().fold(Vec2::MIN, Vec2::max) + PATCH_MARGIN;
        let [min, max] = [min, max].map(|texel| texel.as_uvec2().min(UVec2::splat(view.side)));
        min.cmplt(max).all().then_some(Self { view, min, max })
    }

    /// Whether the patch can shadow anything in a box.
    pub fn falls_on(&self, bounds: Bounds) -> bool {
        Self::under(self.view, bounds)
            .is_some_and(|other| other.min.cmplt(self.max).all() && other.max.cmpgt(self.min).all())
    }

    fn frustum(&self) -> Frustum {
        let [min, max] = [self.min, self.max]
            .map(|texel| (texel.as_vec2() / self.view.side as f32 - 0.5) * Vec2::new(2.0, -2.0));
        let zoom = Mat4::from_scale((2.0 / (max - min).abs()).extend(1.0))
            * Mat4::from_translation(Vec3::from((-min.midpoint(max), 0.0)));
        Frustum::new(zoom * self.view.clip_from_grid)
    }

    fn confine(&self, pass: &mut wgpu::RenderPass) {
        let (corner, side, size) = (self.view.corner, self.view.side as f32, self.max - self.min);
        pass.set_viewport(corner.x as f32, corner.y as f32, side, side, 0.0, 1.0);
        pass.set_scissor_rect(corner.x + self.min.x, corner.y + self.min.y, size.x, size.y);
    }
}

/// A texture, and a view of each layer to draw into.
struct Layers {
    all: wgpu::TextureView,
    each: Vec<wgpu::TextureView>,
}

impl Layers {
    fn new(device: &wgpu::Device, size: glam::UVec3, format: TextureFormat) -> Self {
        let (dimension, usage) =
            (wgpu::TextureViewDimension::D2Array, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let all = resources::texture(device, "shadow maps", size, dimension, format, usage);
        Self { each: (0..size.z).map(|layer| resources::layer(&all, layer)).collect(), all }
    }
}

pub struct ShadowMaps {
    size: glam::UVec3,
    has_tint: bool,
    depth: Layers,
    tint: Layers,
    /// The poses whose maps are up to date.
    drawn: Vec<Light>,
    views: Uniforms<Mat4>,
}

impl ShadowMaps {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, atlas: &Atlas) -> Self {
        Self {
            size: atlas.size,
            has_tint: atlas.has_tint,
            depth: Layers::new(device, atlas.size, DEPTH),
            tint: Layers::new(device, atlas.tint_size(), TINT),
            drawn: Vec::new(),
            views: Uniforms::new(device, queue),
        }
    }

    pub fn suits(&self, atlas: &Atlas) -> bool {
        (self.size, self.has_tint) == (atlas.size, atlas.has_tint)
    }

    pub fn forget(&mut self) {
        self.drawn.clear();
    }

    pub fn named(&self) -> [Named<'_>; 2] {
        [("shadow_maps", &self.depth.all), ("tint_maps", &self.tint.all)]
    }

    /// Brings the maps up to date, given the boxes in which geometry `changed`. Returns the patches
    /// that were drawn for that reason.
    pub fn encode(
        &mut self,
        pass: &ShadowPass,
        recorder: &mut Recorder,
        binder: &mut Binder,
        geometry: &Geometry,
        lights: &[Light],
        changed: &[Bounds],
    ) -> Vec<Patch> {
        let (mut whole, mut touched) = (Vec::new(), Vec::new());
        for light in lights {
            if !self.drawn.contains(&light.pose()) {
                whole.extend(light.views(self.size.x).map(Patch::whole));
                continue;
            }
            touched.extend(light.views(self.size.x).filter_map(|view| {
                let parts = changed.iter().filter_map(|&bounds| Patch::under(view, bounds));
                parts.reduce(|a, b| Patch { view, min: a.min.min(b.min), max: a.max.max(b.max) })
            }));
        }
        self.drawn = lights.iter().map(|light| light.pose()).collect();
        self.views.begin_frame();
        let bind = |patch: &Patch| {
            let view = self.views.push(&patch.view.clip_from_grid);
            (*patch, binder.group(&pass.program, &[&[("clip_from_grid", &view)]]))
        };
        let mut patches: Vec<_> = whole.iter().chain(&touched).map(bind).collect();
        patches.sort_by_key(|(patch, _)| patch.view.layer);
        for layer in patches.chunk_by(|(a, _), (b, _)| a.view.layer == b.view.layer) {
            self.draw_layer(pass, recorder, geometry, layer);
        }
        touched
    }

    fn draw_layer(
        &self,
        pass: &ShadowPass,
        recorder: &mut Recorder,
        geometry: &Geometry,
        patches: &[(Patch, wgpu::BindGroup)],
    ) {
        let first = patches[0].0;
        let (layer, fills_layer) = (first.view.layer as usize, first.max - first.min == self.size.truncate());
        let depth = |load| {
            Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth.each[layer],
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            })
        };
        let draw = |mut target: wgpu::RenderPass,
                    clear: Option<&wgpu::RenderPipeline>,
                    kinds: &[(Opacity, &wgpu::RenderPipeline)]| {
            for (patch, group) in patches {
                patch.confine(&mut target);
                if let Some(clear) = clear {
                    target.set_pipeline(clear);
                    target.draw(0..3, 0..1);
                }
                for &(opacity, pipeline) in kinds {
                    target.set_pipeline(pipeline);
                    target.set_bind_group(0, group, &[]);
                    geometry.draw(&mut target, opacity, &patch.frustum());
                }
            }
        };
        let load = if fills_layer { wgpu::LoadOp::Clear(0.0) } else { wgpu::LoadOp::Load };
        let solid = [(Opacity::Opaque, &pass.opaque), (Opacity::Masked, &pass.masked)];
        draw(
            recorder.render("shadows", &[], depth(load)),
            (!fills_layer).then_some(&pass.clear_depth),
            &solid,
        );
        if self.has_tint {
            let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
            let tint = wgpu::RenderPassColorAttachment {
                view: &self.tint.each[layer],
                depth_slice: None,
                resolve_target: None,
                ops,
            };
            let target = recorder.render("shadows", &[Some(tint)], depth(wgpu::LoadOp::Load));
            draw(target, Some(&pass.clear_tint), &[(Opacity::Transparent, &pass.see_through)]);
        }
    }
}
