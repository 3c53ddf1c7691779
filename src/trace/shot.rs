//! Averages paths into the pixels of one layer.

use glam::{DVec3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::{
    develop::{Negative, Pixel},
    path::PathTracer,
    surface::Surface,
};
use crate::{
    math::{Random, bvh::Ray, color},
    render::{Layer, Picture, RenderSettings, Renderer},
    scene::{Camera, Staging, TooManyLights, world::Spot},
    voxelize::{self, Coverage},
};

/// Why a picture cannot be path-traced.
#[derive(Clone, Debug, thiserror::Error)]
pub enum TraceError {
    /// This layer exists only for cones.
    #[error("cannot path-trace the layer '{}', which only cones give", format!("{:?}", .0).to_lowercase())]
    Layer(Layer),
    /// The picture is empty or too large.
    #[error("cannot render {}x{}: a picture must have from 1 to {} pixels", .0.x, .0.y, Renderer::MAX_PIXELS)]
    Size(UVec2),
    /// The scene has too many lights.
    #[error(transparent)]
    Lights(#[from] TooManyLights),
}

/// What a camera takes in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlook {
    /// What lies before it, by its projection.
    Ahead,
    /// Every direction, as a 360° panorama.
    AllAround,
}

/// What to take a picture of, and how.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    /// The view.
    pub camera: &'a Camera,
    /// How much of the sphere is seen.
    pub outlook: Outlook,
    /// In pixels.
    pub size: UVec2,
    /// Paths for each pixel.
    pub samples: u32,
    /// Chooses the noise.
    pub seed: u32,
    /// What is shown, and how it is developed.
    pub settings: &'a RenderSettings,
}

impl Shot<'_> {
    /// `on_row` is called as each row is done. The picture does not depend on the number of threads.
    pub fn expose(&self, tracer: &PathTracer, on_row: impl Fn() + Sync) -> Result<Picture, TraceError> {
        let Self { size, settings, outlook, .. } = *self;
        let shows_light = match settings.layer {
            Layer::Final | Layer::Direct | Layer::Indirect | Layer::Luminance => true,
            Layer::Albedo | Layer::Normal | Layer::Depth => false,
            other => return Err(TraceError::Layer(other)),
        };
        if !(1..=Renderer::MAX_PIXELS).contains(&(u64::from(size.x) * u64::from(size.y))) {
            return Err(TraceError::Size(size));
        }
        tracer.world.scene.lights.check_limits()?;
        let near = self.camera.near_plane(voxelize::focus(tracer.world.scene, Coverage::Auto));
        let wraps = outlook == Outlook::AllAround;
        let eye = &Camera { far: self.camera.far.filter(|_| !wraps), ..self.camera.clone() };
        let (shot, staging) = (Shot { camera: eye, ..*self }, tracer.world.scene.staging);
        let mut pixels = vec![Pixel::default(); size.element_product() as usize];
        pixels.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
            for (pixel, x) in row.iter_mut().zip(0..) {
                *pixel = self.mean(UVec2::new(x, y as u32), |place, random| {
                    let ray = self.ray(place, near);
                    if shows_light {
                        shot.light(tracer, ray, place, random)
                    } else {
                        shot.surface(tracer, ray)
                    }
                });
                let center = self.ray(UVec2::new(x, y as u32).as_vec2() + 0.5, near);
                (pixel.nearness, pixel.albedo) =
                    shot.opaque(tracer, center).map_or((0.0, Vec3::ZERO), |surface| {
                        let is_matte = !surface.material.unlit && surface.material.emission == Vec3::ZERO;
                        let share = f32::from(is_matte) * (1.0 - surface.material.metallic);
                        (
                            shot.depth(surface.facet().point).max(1e-30).recip(),
                            surface.color().truncate() * share,
                        )
                    });
            }
            on_row();
        });
        let (staging, blur) =
            if wraps { (Staging::default(), 0.0) } else { (staging, settings.blur(eye, size.y)) };
        Ok(Negative { size, pixels: &pixels, settings, staging, blur, wraps }.develop())
    }

    /// The nearest surface that is not see-through.
    fn opaque<'a>(&self, tracer: &'a PathTracer, ray: Ray) -> Option<Surface<'a>> {
        let is_opaque = |spot: Spot| {
            let surface = Surface::at(&tracer.world, spot);
            !surface.material.is_see_through() && surface.is_drawn(-ray.direction.as_vec3())
        };
        let surface = Surface::at(&tracer.world, tracer.world.nearest(ray, f64::INFINITY, is_opaque)?.spot);
        self.camera.far.is_none_or(|far| self.depth(surface.facet().point) <= far).then_some(surface)
    }

    fn depth(&self, point: DVec3) -> f32 {
        let offset = (point - self.camera.position).as_vec3();
        if self.outlook == Outlook::Ahead { offset.dot(self.camera.forward()) } else { offset.length() }
    }

    fn shows_paper(&self, tracer: &PathTracer, ray: Ray) -> bool {
        let Staging { backdrop, ground, .. } = tracer.world.scene.staging;
        let is_ground = |surface: Surface| {
            let point = surface.facet().point;
            ground.is_some_and(|ground| (point.y - ground.height).abs() < 1e-6 * point.distance(ray.origin))
        };
        backdrop.is_some() && self.opaque(tracer, ray).is_none_or(is_ground)
    }

    /// `sample` is given places in the picture, in pixels. The first is the pixel's centre.
    fn mean(&self, pixel: UVec2, sample: impl Fn(Vec2, &mut Random) -> Pixel) -> Pixel {
        // The R2 sequence (Roberts 2018), in 32-bit fixed point.
        const STEP: UVec2 = UVec2::new(0xc13f_a9a9, 0x91e1_0da6);
        let index = pixel.y * self.size.x + pixel.x;
        let mut random = Random::new(Random::new(u64::from(self.seed) << 32 | u64::from(index)).bits());
        let (mut shown, mut unlit, mut metered, mut paper) = (DVec3::ZERO, DVec3::ZERO, 0.0, 0.0);
        for number in 0..self.samples {
            let step = if self.settings.antialiasing { number } else { 0 };
            let within = STEP.map(|stride| stride.wrapping_mul(step) ^ 1 << 31).as_vec2() / 2.0_f32.powi(32);
            let found = sample(pixel.as_vec2() + within, &mut random);
            paper += f64::from(found.paper);
            // Light can overflow, and a material can hold anything.
            if (found.shown + found.unlit + found.metered).is_finite() {
                shown += found.shown.as_dvec3();
                unlit += found.unlit.as_dvec3();
                metered += f64::from(found.metered);
            }
        }
        let count = f64::from(self.samples.max(1));
        let [shown, unlit] = [shown, unlit].map(|sum| (sum / count).as_vec3().max(Vec3::ZERO));
        Pixel {
            shown,
            unlit,
            metered: (metered / count) as f32,
            paper: (paper / count) as f32,
            ..Pixel::default()
        }
    }

    fn ray(&self, place: Vec2, near: f32) -> Ray {
        let size = self.size.as_vec2();
        let (eye, direction) = match self.outlook {
            Outlook::Ahead => {
                self.camera.ray((2.0 * place / size - 1.0) * Vec2::new(1.0, -1.0), size.x / size.y)
            }
            Outlook::AllAround => (self.camera.position, self.camera.all_around(place / size)),
        };
        let direction = direction.as_dvec3();
        Ray { origin: eye + direction * f64::from(near), direction: direction.normalize() }
    }

    fn light(&self, tracer: &PathTracer, ray: Ray, place: Vec2, random: &mut Random) -> Pixel {
        let light = tracer.radiance(ray, self.camera, random);
        let is_left_of_split = self.settings.split.is_some_and(|share| place.x < share * self.size.x as f32);
        let (shown, unlit) = match self.settings.layer {
            Layer::Indirect => (light.indirect, Vec3::ZERO),
            Layer::Direct => (light.direct, light.unlit),
            Layer::Final if is_left_of_split => (light.direct, light.unlit),
            _ => (light.direct + light.indirect, light.unlit),
        };
        let (metered, paper) =
            (color::luminance(light.direct + light.indirect), self.shows_paper(tracer, ray).into());
        Pixel { shown, unlit, metered, paper, ..Pixel::default() }
    }

    fn surface(&self, tracer: &PathTracer, ray: Ray) -> Pixel {
        let Some(hit) = tracer.first_hit(ray, Some(self.camera)) else { return Pixel::default() };
        let surface = Surface::at(&tracer.world, hit.spot);
        let facet = surface.facet();
        let shown = match self.settings.layer {
            Layer::Albedo => surface.color().truncate(),
            Layer::Normal => 0.5 * surface.shading_normal(&facet, -ray.direction.as_vec3()) + 0.5,
            _ => Vec3::splat(self.depth(facet.point)),
        };
        Pixel { shown, ..Pixel::default() }
    }
}
