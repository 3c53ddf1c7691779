//! The renderer's WGSL, and pipelines that are specialized when they are first needed.

use rustc_hash::FxHashMap;

use super::{
    Layer, ToneMap,
    history::Reuse,
    settings::{Coding, HEAT_STOPS},
    staging::{CUT_ALPHA, CUT_LIGHT},
};
use crate::{
    gi::Tracer,
    gpu::{
        Kernel, Library, Program,
        geometry::{GeometryLayout, PipelineKey},
    },
    math::ggx,
    scene::{FACING_MARGIN, Map},
};

pub(super) fn library() -> Library {
    let tone_maps = ToneMap::ALL.iter().map(|&map| (format!("TONE_MAP_{map:?}"), map as u32));
    let codings = Coding::ALL.map(|coding| (format!("CODING_{coding:?}"), coding as u32));
    let reuses = Reuse::ALL.map(|reuse| (format!("REUSE_{reuse:?}"), reuse as u32));
    let heat = HEAT_STOPS
        .iter()
        .enumerate()
        .map(|(i, &[r, g, b])| (format!("HEAT_{i}"), u32::from_le_bytes([r, g, b, 0])));
    let maps = Map::ALL.map(|map| (format!("MAP_{map:?}"), map as u32));
    let named = tone_maps.chain(codings).chain(reuses).chain(heat).chain(maps);
    named
        .fold(Tracer::shader_library(), |library, (name, value)| {
            library.with_integers(&[(&name.to_uppercase(), value)])
        })
        .with_integers(&[
            ("LOBE_TABLE_SIZE", ggx::TABLE_SIZE as u32),
            ("CUT_LIGHT", CUT_LIGHT),
            ("CUT_ALPHA", CUT_ALPHA),
        ])
        .with_floats(&[
            ("DIELECTRIC_F0", ggx::DIELECTRIC_F0),
            ("LEAST_SHEEN_ROUGHNESS", ggx::LEAST_SHEEN_ROUGHNESS),
            ("FACING_MARGIN", FACING_MARGIN),
            ("HOTTEST_STEPS", Layer::HOTTEST_STEPS),
        ])
}

/// A compute shader, with a pipeline for each set of values of its `override` declarations. A
/// software adapter pays for texture reads in branches that no pixel takes; this removes them.
pub(super) struct Kernels<const N: usize> {
    program: Program,
    entry: &'static str,
    overrides: [&'static str; N],
    made: FxHashMap<[u32; N], Kernel>,
}

impl<const N: usize> Kernels<N> {
    pub fn new(program: Program, entry: &'static str, overrides: [&'static str; N]) -> Self {
        Self { program, entry, overrides, made: FxHashMap::default() }
    }

    pub fn get(&mut self, device: &wgpu::Device, values: [u32; N]) -> &Kernel {
        self.made.entry(values).or_insert_with(|| {
            let overrides: Vec<_> = self.overrides.into_iter().zip(values.map(f64::from)).collect();
            Kernel::of(device, self.program.clone(), self.entry, &overrides)
        })
    }
}

/// One way to rasterize meshes with `shaders/render/surface.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Raster {
    pub entry: &'static str,
    pub targets: &'static [Option<wgpu::ColorTargetState>],
    pub compare: wgpu::CompareFunction,
    pub writes_depth: bool,
}

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A program that rasterizes meshes, with a pipeline for each kind of material.
pub(super) struct Pipelines {
    pub program: Program,
    device: wgpu::Device,
    layout: GeometryLayout,
    made: FxHashMap<(Raster, PipelineKey), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, layout: &GeometryLayout, program: Program) -> Self {
        Self { program, device: device.clone(), layout: layout.clone(), made: FxHashMap::default() }
    }

    pub fn get(&mut self, raster: Raster, key: PipelineKey) -> &wgpu::RenderPipeline {
        self.made.entry((raster, key)).or_insert_with(|| {
            let names = [
                "HAS_BASE_TEXTURE",
                "HAS_METALLIC_ROUGHNESS_TEXTURE",
                "HAS_NORMAL_TEXTURE",
                "HAS_EMISSION_TEXTURE",
            ];
            let map_slots =
                key.textured[names.len()..].iter().rposition(|&is_there| is_there).map_or(0, |last| last + 1);
            let extensions = [("EXTENDED", key.is_extended.into()), ("MAP_SLOTS", map_slots as f64)];
            let constants: Vec<_> =
                names.into_iter().zip(key.textured.map(f64::from)).chain(extensions).collect();
            let compilation_options =
                wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
            let module = &self.program.module;
            crate::gpu::render_pipeline(
                &self.device,
                &wgpu::RenderPipelineDescriptor {
                    label: Some(self.program.name),
                    layout: Some(&self.program.layout),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some("vertex"),
                        compilation_options: compilation_options.clone(),
                        buffers: self.layout.shading_buffers(),
                    },
                    fragment: Some(wgpu::FragmentState {
                        module,
                        entry_point: Some(raster.entry),
                        compilation_options,
                        targets: raster.targets,
                    }),
                    primitive: wgpu::PrimitiveState {
                        front_face: if key.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                        cull_mode: (!key.double_sided).then_some(wgpu::Face::Back),
                        ..Default::default()
                    },
                    depth_stencil: Some(wgpu::DepthStencilState {
                        format: DEPTH_FORMAT,
                        depth_write_enabled: Some(raster.writes_depth),
                        depth_compare: Some(raster.compare),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                },
            )
        })
    }
}
