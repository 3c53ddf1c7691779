//! Blended and transmissive surfaces, lit as they are rasterized.

use glam::{UVec2, Vec3};
use wgpu::{BlendComponent, BlendFactor, BlendState, CompareFunction, TextureFormat};

use super::{
    bindings::{self, Bindings},
    shaders::{DEPTH_FORMAT, Pipelines, Raster},
};
use crate::{
    gi::{Eye, Surfaces, Tracer, View, Volume},
    gpu::{
        Library, Named, Program, Recorder,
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

/// The nearest surface's normal and roughness.
const NEAREST_FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba16Float, TextureFormat::R8Unorm];

const fn replaced(format: TextureFormat) -> Option<wgpu::ColorTargetState> {
    Some(wgpu::ColorTargetState { format, blend: None, write_mask: wgpu::ColorWrites::ALL })
}

static NEAREST_TARGETS: [Option<wgpu::ColorTargetState>; 2] =
    [replaced(NEAREST_FORMATS[0]), replaced(NEAREST_FORMATS[1])];

/// All see-through surfaces before a pixel's solid one: the picture is `light + through * solid`.
pub(super) struct Transparency {
    /// Both, as the layers of one array.
    pub layers: wgpu::TextureView,
    light: wgpu::TextureView,
    through: wgpu::TextureView,
    /// The depth of the nearest of them, the rest of its G-buffer, and its cones.
    nearest: wgpu::TextureView,
    surface: [wgpu::TextureView; 2],
    view: View,
}

impl Transparency {
    pub fn new(tracer: &Tracer, size: UVec2) -> Self {
        let device = tracer.device();
        let (dimension, usage) =
            (wgpu::TextureViewDimension::D2Array, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let layers = resources::texture(device, "transparency", size.extend(2), dimension, FORMAT, usage);
        let [light, through] = [0, 1].map(|layer| resources::layer(&layers, layer));
        let attachment = |format| resources::attachment(device, "transparency", size, format);
        let (nearest, surface) = (attachment(DEPTH_FORMAT), NEAREST_FORMATS.map(attachment));
        Self { layers, light, through, nearest, surface, view: View::new(tracer, size) }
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

pub(super) struct TransparencyPass {
    find_nearest: Pipelines,
    light_nearest: Pipelines,
    light_others: Pipelines,
}

pub(super) struct TransparencyInputs<'a> {
    pub draws: &'a DrawList<'a>,
    pub volume: &'a Volume,
    pub eye: Eye,
    pub solid_depth: &'a wgpu::TextureView,
    pub transparency: &'a mut Transparency,
}

impl TransparencyPass {
    pub fn new(device: &wgpu::Device, library: &Library, layout: &GeometryLayout) -> Self {
        let source = library.source("render/transparency");
        let pipelines = |entry| {
            let program = Program::new(
                device,
                "render/transparency",
                &source,
                &["vertex", entry],
                &[layout.group_layout()],
            );
            Pipelines::new(device, layout, program)
        };
        Self {
            find_nearest: pipelines("find_nearest"),
            light_nearest: pipelines("light_nearest"),
            light_others: pipelines("light_others"),
        }
    }

    /// The nearest surface is peeled off and blended last, so two layers are always in order.
    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: TransparencyInputs) {
        let TransparencyInputs { draws, volume, eye, solid_depth, transparency } = inputs;
        let Transparency { light, through, nearest, surface, view, .. } = transparency;
        let mut draw = |pass: &mut wgpu::RenderPass, pipelines: &mut Pipelines, own: &[Named], raster| {
            pass.set_bind_group(0, &bindings.group(&pipelines.program, own), &[]);
            draws.record(pass, Opacity::Transparent, |pass, key| {
                pass.set_pipeline(pipelines.get(raster, key))
            });
        };
        let colors = surface.each_ref().map(|view| bindings::cleared(view, wgpu::Color::TRANSPARENT));
        let mut pass =
            recorder.render("see-through", &colors, bindings::depth(nearest, wgpu::LoadOp::Clear(0.0)));
        let raster = Raster {
            entry: "find_nearest",
            targets: &NEAREST_TARGETS,
            compare: CompareFunction::Greater,
            writes_depth: true,
        };
        draw(&mut pass, &mut self.find_nearest, &[("solid_depth", solid_depth)], raster);
        drop(pass);

        view.trace(&mut *recorder, volume, &eye, Surfaces::new(nearest, &surface[0], &surface[1]));

        let colors = [
            bindings::cleared(light, wgpu::Color::TRANSPARENT),
            bindings::cleared(through, wgpu::Color::WHITE),
        ];
        let mut pass = recorder.render("see-through", &colors, bindings::depth(nearest, wgpu::LoadOp::Load));
        let mut own = bindings::lighting(volume, view);
        own.push(("solid_depth", solid_depth));
        for (pipelines, entry, compare) in [
            (&mut self.light_others, "light_others", CompareFunction::Less),
            (&mut self.light_nearest, "light_nearest", CompareFunction::Equal),
        ] {
            draw(
                &mut pass,
                pipelines,
                &own,
                Raster { entry, targets: &TARGETS, compare, writes_depth: false },
            );
        }
    }
}
