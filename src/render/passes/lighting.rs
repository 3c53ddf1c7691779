//! The light of the solid surfaces, and the layers that show something else of them.

use glam::Vec4;
use wgpu::TextureFormat;

use super::{
    develop::MEAN_IMAGE,
    setup::{Planner, Setup, Variant},
    surfaces::{DEPTH_IMAGE, GBuffer},
};
use crate::{
    gi::{GuideSource, Rays, ScreenLight, Squares, Stratum},
    gpu::graph::{Bindings, Graph, Groups, Handle, Image, ImageShape},
    render::{
        Layer,
        shaders::{ILLUMINANCE, INSPECT, SHADE},
    },
};

const SCREEN_LIGHT: &str = "screen light";
/// What the spot meter reads, by the names that are both kept and bound.
const METERED: [(&str, TextureFormat); 4] = [
    ("packed_image", TextureFormat::Rgba32Uint),
    ("identities", TextureFormat::R32Uint),
    ("gathered_image", TextureFormat::Rg32Uint),
    ("lamp_image", TextureFormat::Rgba32Float),
];

/// What a stratum's cones found, for each pixel.
#[derive(Clone, Copy)]
pub(super) struct ConeLight {
    pub gathered: Image,
    pub lamps: Option<Image>,
}

/// The light of the lamps that have no shadow map, if there are any.
pub(super) fn gather_lamps(graph: &mut Graph, squares: &Squares, shape: Option<ImageShape>) -> Option<Image> {
    let lamps = graph.image(shape?);
    squares.gather_lamps(graph, lamps);
    Some(lamps)
}

impl Planner<'_> {
    /// What finds sharp reflections and refractions, if the scene has any.
    pub fn rays(&mut self) -> Option<Rays> {
        let (variant, mut bindings) = (&self.setup.variant, self.uniforms.clone());
        if self.setup.is_first {
            // Unlit surfaces undo the exposure, which is still that of another picture. This leaves them dark.
            bindings.read("exposure", self.graph.uniform(&Vec4::MAX));
        }
        variant.casts_rays.then(|| variant.rays(bindings))
    }

    pub fn lamp_shape(&self) -> Option<ImageShape> {
        self.setup.variant.cones.has_lamps.then(|| self.shape(TextureFormat::Rgba32Float))
    }

    fn list_squares(&mut self, &GBuffer { depth, lobes, motion, .. }: &GBuffer) -> Squares {
        let previous = self.graph.previous(SCREEN_LIGHT, self.shape(TextureFormat::R32Uint));
        let screen_light =
            if self.setup.has_screen_light { ScreenLight::Previous(previous) } else { ScreenLight::None };
        let source = GuideSource::Packed { depth, lobes, motion };
        self.graph.lighting(|graph| self.setup.solid.list_squares(graph, source, screen_light))
    }

    pub fn gather_light(&mut self, surfaces: &GBuffer) -> (Squares, ConeLight) {
        let (squares, lamps) = (self.list_squares(surfaces), self.lamp_shape());
        let rays = self.rays();
        let light = self.graph.lighting(|graph| ConeLight {
            lamps: gather_lamps(graph, &squares, lamps),
            gathered: squares.gather(graph, rays.as_ref()).resolve_packed(graph),
        });
        (squares, light)
    }

    /// What `shaders/render/solid.wgsl` reads.
    fn lit_surfaces(&mut self, surfaces: &GBuffer, light: ConeLight) -> Bindings {
        let mut bindings = Bindings::default();
        bindings.read("depth_image", surfaces.depth);
        let images = [Some(surfaces.packed), surfaces.identities, Some(light.gathered), light.lamps];
        for ((name, _), image) in METERED.into_iter().zip(images) {
            bindings.read(name, image);
            if let Some(image) = image.filter(|_| self.setup.keeps_surfaces) {
                self.graph.keep(name, image);
            }
        }
        bindings
    }

    /// Gives the samples, and their diffuse light for mirrors and glass.
    pub fn shade(&mut self, surfaces: &GBuffer, light: ConeLight) -> (Image, Image) {
        let (variant, lit) = (self.setup.variant, self.lit_surfaces(surfaces, light));
        let (samples, screen_light) =
            (self.image(TextureFormat::Rgba32Uint), self.image(TextureFormat::R32Uint));
        let kernel = variant
            .with_lights(SHADE.kernel("shade"), Stratum::Solid)
            .with("HAS_UNLIT", variant.traits.has_unlit);
        let shade = |plan: &mut Self| {
            let pass = plan.for_samples("shade", kernel.clone());
            pass.with(&lit).write("next_samples", samples).write("next_screen_light", screen_light);
        };
        if self.setup.is_first && variant.traits.has_unlit {
            // Unlit surfaces undo the exposure, so it has to be known before they are shaded.
            shade(self);
            self.meter(samples, surfaces.depth, None);
        }
        shade(self);
        (samples, self.graph.keep(SCREEN_LIGHT, screen_light))
    }

    pub fn measure_illuminance(&mut self, surfaces: &GBuffer, light: ConeLight) -> Image {
        let (lit, samples) = (self.lit_surfaces(surfaces, light), self.image(TextureFormat::Rgba32Uint));
        let kernel = self.setup.variant.with_lights(ILLUMINANCE.kernel("illuminance"), Stratum::Solid);
        self.for_samples("layer", kernel).with(&lit).write("next_samples", samples);
        samples
    }

    /// The samples of a layer that shows data instead of shaded light.
    pub fn inspect(&mut self, surfaces: &GBuffer) -> Image {
        let (setup, layer) = (self.setup, self.setup.variant.layer);
        let mut traced = None;
        if let Some(eye_cones) = &setup.eye_cones {
            let picture = self.image(TextureFormat::Rgba32Float);
            eye_cones.trace(self.graph, picture);
            traced = Some(picture);
        } else if layer.traces_cones() {
            let (squares, lamps) = (self.list_squares(surfaces), self.lamp_shape());
            let rays = self.rays();
            let gathered = squares.gather(self.graph, rays.as_ref());
            traced = Some(match layer {
                Layer::Occlusion => gathered.resolve_occlusion(self.graph),
                _ => setup.solid.inspect(self.graph, Some(gathered.samples)),
            });
            if setup.keeps_surfaces {
                let gathered = gathered.resolve_packed(self.graph);
                let lamps = gather_lamps(self.graph, &squares, lamps);
                self.lit_surfaces(surfaces, ConeLight { gathered, lamps });
            }
        }
        let entry = match layer {
            Layer::Albedo => "albedo",
            Layer::Normal => "normal",
            Layer::Depth => "depth",
            Layer::Occlusion => "occlusion",
            Layer::Voxels => "voxels",
            _ => "steps",
        };
        let samples = self.image(TextureFormat::Rgba32Uint);
        self.for_samples("layer", INSPECT.kernel(entry))
            .read("depth_image", surfaces.depth)
            .read("packed_image", surfaces.packed)
            .read(if layer == Layer::Steps { "squares_image" } else { "traced_image" }, traced)
            .write("next_samples", samples);
        samples
    }
}

/// Fills the given `reading` of `shaders/render/illuminance.wgsl` from the surfaces that the last frame kept.
pub fn plan_spot_meter(setup: &Setup) -> Graph {
    let mut graph = Graph::default();
    let (plan, variant) = (Planner::new(&mut graph, setup), setup.variant);
    let mut bindings = plan.uniforms.clone();
    bindings.read("depth_image", plan.graph.kept(DEPTH_IMAGE, plan.shape(TextureFormat::Depth32Float)));
    let are_kept = [true, variant.traits.has_solid_extensions, true, variant.cones.has_lamps];
    for ((name, format), is_kept) in METERED.into_iter().zip(are_kept) {
        bindings
            .read(name, is_kept.then(|| plan.graph.kept(name, ImageShape::new(setup.frame.size, format))));
    }
    let surface = Variant { lists_lights: false, ..variant }
        .with_lights(ILLUMINANCE.kernel("meter_surface"), Stratum::Solid);
    for kernel in [INSPECT.kernel("meter_picture"), surface] {
        graph
            .dispatch("spot meter", kernel, Groups::threads(1))
            .with(&bindings)
            .read("traced_image", Handle::Given(MEAN_IMAGE));
    }
    graph
}
