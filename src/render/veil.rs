//! Blended and transmissive surfaces, lit as they are rasterized.

use glam::{UVec2, Vec3};
use wgpu::{BlendComponent, BlendFactor, BlendState, CompareFunction, TextureFormat};

use super::{
    bindings::{self, Bindings},
    shaders::{DEPTH_FORMAT, Pipelines, Raster},
};
use crate::{
    gi::{Tracer, Volume},
    gpu::{
        Library, Program, Recorder,
        geometry::{DrawList, GeometryLayout, Opacity},
        resources,
    },
    scene::{LightKind, Scene, Sky},
};

/// The widest format that every device can blend.
const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

const MULTIPLY: BlendComponent = BlendComponent {
    src_factor: BlendFactor::Zero,
    dst_factor: BlendFactor::Src,
    operation: wgpu::BlendOperation::Add,
};

const fn target(blend: BlendState) -> Option<wgpu::ColorTargetState> {
    Some(wgpu::ColorTargetState { format: FORMAT, blend: Some(blend), write_mask: wgpu::ColorWrites::ALL })
}

static TARGETS: [Option<wgpu::ColorTargetState>; 2] = [
    target(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
    target(BlendState { color: MULTIPLY, alpha: BlendComponent::REPLACE }),
];

/// All see-through surfaces before a pixel's solid one: the picture is `light + through * solid`.
pub(super) struct Veil {
    /// Both as the layers of one array, since a shader may bind only 16 textures.
    pub layers: wgpu::TextureView,
    light: wgpu::TextureView,
    through: wgpu::TextureView,
    nearest: wgpu::TextureView,
}

impl Veil {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let (dimension, usage) =
            (wgpu::TextureViewDimension::D2Array, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let layers = resources::texture(device, "veil", size.extend(2), dimension, FORMAT, usage);
        let [light, through] = [0, 1].map(|layer| resources::layer(&layers, layer));
        Self { layers, light, through, nearest: resources::attachment(device, "veil", size, DEPTH_FORMAT) }
    }

    /// The factor that takes the scene's strongest source to 256. Half precision then has room for
    /// highlights 250 times as bright, and keeps ten bits down to a four-millionth.
    pub fn scale(scene: &Scene, scene_size: f32) -> f32 {
        let lights = scene.lights.iter().filter(|(_, light)| light.enabled).map(|(_, light)| {
            // A lamp is judged from a hundredth of the scene away.
            let distance = if light.kind == LightKind::Directional { 1.0 } else { scene_size * 0.01 };
            light.color * light.intensity / (distance * distance)
        });
        let sky = match &scene.sky {
            Sky::Uniform(radiance) => *radiance,
            Sky::Map(map) => {
                let samples = map.radiance.iter().step_by(map.radiance.len() / 1021 + 1);
                samples.fold(Vec3::ZERO, |most, &radiance| most.max(radiance))
            }
        };
        let sources =
            lights.chain(scene.materials.iter().map(|(_, material)| material.emission)).chain([sky]);
        Some(256.0 / sources.map(Vec3::max_element).fold(0.0, f32::max))
            .filter(|scale| scale.is_normal())
            .unwrap_or(1.0)
    }
}

pub(super) struct VeilPass {
    depth: Pipelines,
    light: Pipelines,
}

pub(super) struct VeilInputs<'a> {
    pub draws: &'a DrawList<'a>,
    pub volume: &'a Volume,
    pub solid_depth: &'a wgpu::TextureView,
    pub veil: &'a Veil,
}

impl VeilPass {
    pub fn new(tracer: &Tracer, library: &Library, layout: &GeometryLayout) -> Self {
        let source = Tracer::wgsl(2) + &library.source("render/veil");
        let pipelines = |entry, groups: &[&wgpu::BindGroupLayout]| {
            let program = Program::new(tracer.device(), "render/veil", &source, &["vertex", entry], groups);
            Pipelines::new(tracer.device(), layout, program)
        };
        Self {
            depth: pipelines("nearest", &[layout.group_layout()]),
            light: pipelines("lit", &[layout.group_layout(), tracer.bind_group_layout()]),
        }
    }

    /// The nearest surface is peeled off and blended last, so two layers are always in order.
    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: VeilInputs) {
        let VeilInputs { draws, volume, solid_depth, veil } = inputs;
        let mut draw = |pass: &mut wgpu::RenderPass, pipelines: &mut Pipelines, raster| {
            pass.set_bind_group(0, &bindings.group(&pipelines.program, &[("solid_depth", solid_depth)]), &[]);
            draws.record(pass, Opacity::Transparent, |pass, key| {
                pass.set_pipeline(pipelines.get(raster, key))
            });
        };
        let mut pass =
            recorder.render("see-through", &[], bindings::depth(&veil.nearest, wgpu::LoadOp::Clear(0.0)));
        draw(
            &mut pass,
            &mut self.depth,
            Raster { entry: "nearest", targets: &[], compare: CompareFunction::Greater, writes_depth: true },
        );
        drop(pass);

        let colors = [
            bindings::cleared(&veil.light, wgpu::Color::TRANSPARENT),
            bindings::cleared(&veil.through, wgpu::Color::WHITE),
        ];
        let mut pass =
            recorder.render("see-through", &colors, bindings::depth(&veil.nearest, wgpu::LoadOp::Load));
        pass.set_bind_group(2, volume.bind_group(), &[]);
        for compare in [CompareFunction::Less, CompareFunction::Equal] {
            draw(
                &mut pass,
                &mut self.light,
                Raster { entry: "lit", targets: &TARGETS, compare, writes_depth: false },
            );
        }
    }
}
