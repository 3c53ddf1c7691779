//! Finds lamps that are shut in, as a lamp inside a model of its own bulb is.

use glam::Vec3;

use super::surface::Surface;
use crate::{
    math::{Random, bvh::Ray},
    scene::{Light, Scene, world::World},
};

/// A lamp is shut in if this many rays all end on something opaque…
const RAYS: usize = 256;
/// …within this share of the scene's size. Anything wider may be a room.
const REACH: f64 = 0.1;
/// No fitting is wider than this many metres.
const WIDEST_FITTING: f64 = 0.5;

/// The lamps of `scene` whose light goes nowhere.
pub fn shut_in_lamps(scene: &Scene) -> Vec<&Light> {
    let mut lamps = Vec::from_iter(
        scene.lights.iter().map(|(_, light)| light).filter(|light| light.is_lamp() && light.shines()),
    );
    if lamps.is_empty() {
        return lamps;
    }
    let (world, reach) = (World::new(scene), WIDEST_FITTING.min(REACH * scene.bounds().size().max_element()));
    lamps.retain(|lamp| {
        let mut random = Random::new(0);
        (0..RAYS).map(|_| random.direction()).all(|direction| {
            let ray = Ray { origin: lamp.position, direction: direction.as_dvec3() };
            world.transmittance(ray, reach, |spot| Surface::at(&world, spot).passes(-direction)) == Vec3::ZERO
        })
    });
    lamps
}
