//! A bake as an engine would show it, by rays on the CPU.

use std::f32::consts::PI;

use glam::Vec3;

use super::baked::Baked;
use crate::{
    math::Random,
    scene::world::{Hit, World},
    trace::{Lamps, Ray, Surface},
};

/// Shows a bake's scene in the light of its lightmaps and probes, with every surface matte.
pub struct Preview<'a> {
    baked: &'a Baked,
    world: World<'a>,
    lamps: Lamps<'a>,
}

impl<'a> Preview<'a> {
    /// Indexes the scene's triangles.
    pub fn new(baked: &'a Baked) -> Self {
        Self { baked, world: World::new(&baked.export.scene), lamps: Lamps::new(&baked.export.scene) }
    }

    /// What a ray sees, in cd/m². Lamps and suns are traced wherever an engine would draw them itself, and `seed`
    /// chooses among their points.
    pub fn radiance(&self, ray: Ray, seed: u64) -> Vec3 {
        let (Self { baked, world, lamps }, random) = (self, &mut Random::new(seed));
        let to_eye = -ray.direction.as_vec3();
        let is_solid =
            |surface: Surface| surface.is_drawn(to_eye) && surface.passes(to_eye).max_element() < 0.5;
        let Some(Hit { spot, .. }) =
            world.nearest(ray, f64::INFINITY, |spot| is_solid(Surface::at(world, spot)))
        else {
            return world.scene.sky.typical_radiance();
        };
        let (surface, instance) = (Surface::at(world, spot), &world.instances[spot.instance]);
        let facet = surface.facet();
        let normal = surface.shading_normal(&facet, to_eye);
        let mapped =
            baked.mapped_lux(instance.drawable.id, instance.copy, spot.triangle, spot.weights.as_vec3());
        let mut lux = mapped.unwrap_or_else(|| baked.probed_lux(facet.point, normal));
        if mapped.is_none() || !baked.has_direct() {
            lamps.sample(facet.point, Some(normal), random, |light| {
                let passes = |spot| Surface::at(world, spot).passes(-light.towards);
                let cosine = normal.dot(light.towards).max(0.0);
                lux += light.illuminance
                    * cosine
                    * world.transmittance(facet.ray(light.towards), light.distance, passes);
            });
        }
        surface.color().truncate() * lux / PI + surface.emission(to_eye)
    }
}
