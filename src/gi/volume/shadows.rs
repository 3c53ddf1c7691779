//! Each light rasterizes the scene from its own view, a patch of a map at a time.

use glam::{DMat4, DVec3};
use wgpu::{CompareFunction, TextureFormat};

use crate::{
    gi::{
        dispatch::Bindings,
        lights::{Atlas, Patch},
    },
    gpu::{
        Library, Named, Program, Recorder,
        geometry::{Frustum, Geometry, GeometryLayout, Opacity},
        resources,
    },
};

const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const TINT: TextureFormat = TextureFormat::Rgba16Float;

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
            crate::gpu::render_pipeline(
                device,
                &wgpu::RenderPipelineDescriptor {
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
                },
            )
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

/// A patch, ready to be drawn.
struct Bound {
    patch: Patch,
    group: wgpu::BindGroup,
    frustum: Frustum,
}

fn confine(patch: &Patch, pass: &mut wgpu::RenderPass) {
    let (corner, side, size) = (patch.view.corner, patch.view.side as f32, patch.max - patch.min);
    pass.set_viewport(corner.x as f32, corner.y as f32, side, side, 0.0, 1.0);
    pass.set_scissor_rect(corner.x + patch.min.x, corner.y + patch.min.y, size.x, size.y);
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
}

impl ShadowMaps {
    pub fn new(device: &wgpu::Device, atlas: &Atlas) -> Self {
        Self {
            size: atlas.size,
            has_tint: atlas.has_tint(),
            depth: Layers::new(device, atlas.size, DEPTH),
            tint: Layers::new(device, atlas.tint_size(), TINT),
        }
    }

    pub fn suits(&self, atlas: &Atlas) -> bool {
        (self.size, self.has_tint) == (atlas.size, atlas.has_tint())
    }

    pub fn named(&self) -> [Named<'_>; 2] {
        [("shadow_maps", &self.depth.all), ("tint_maps", &self.tint.all)]
    }

    /// `origin` is that of the geometry's grid space, in lattice space.
    pub fn encode(
        &self,
        pass: &ShadowPass,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        geometry: &Geometry,
        patches: &[Patch],
        origin: DVec3,
    ) {
        let from_grid = |from_lattice: DMat4| (from_lattice * DMat4::from_translation(origin)).as_mat4();
        let bind = |&patch: &Patch| {
            let view = bindings.uniform(&from_grid(patch.view.clip_from_lattice));
            let group = bindings.binder.group(&pass.program, &[&[("clip_from_grid", &view)]]);
            Bound { patch, group, frustum: Frustum::new(from_grid(patch.volume())) }
        };
        let mut patches: Vec<_> = patches.iter().map(bind).collect();
        patches.sort_by_key(|bound| bound.patch.view.layer);
        for layer in patches.chunk_by(|a, b| a.patch.view.layer == b.patch.view.layer) {
            self.draw_layer(pass, recorder, geometry, layer);
        }
    }

    fn draw_layer(&self, pass: &ShadowPass, recorder: &mut Recorder, geometry: &Geometry, patches: &[Bound]) {
        let first = patches[0].patch;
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
            for Bound { patch, group, frustum } in patches {
                confine(patch, &mut target);
                if let Some(clear) = clear {
                    target.set_pipeline(clear);
                    target.draw(0..3, 0..1);
                }
                for &(opacity, pipeline) in kinds {
                    target.set_pipeline(pipeline);
                    target.set_bind_group(0, group, &[]);
                    geometry.draw(&mut target, opacity, frustum);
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
