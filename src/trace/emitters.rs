//! Draws points on glowing surfaces, in proportion to their power.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{distribution::Distribution, surface::Facet};
use crate::{
    math::Random,
    scene::{
        Id, Mesh,
        world::{self, Instance, Spot, World},
    },
};

pub struct Emitters {
    instances: Distribution,
    /// By area, for each mesh that glows.
    triangles: FxHashMap<Id<Mesh>, Distribution>,
}

impl Emitters {
    pub fn new(world: &World) -> Self {
        let mut triangles = FxHashMap::default();
        // Only the noise depends on these estimates. An emitter that they miss is found by reflected rays.
        let power = |Instance { drawable, world_from_mesh, .. }: &Instance| {
            let (mesh, material) = (drawable.mesh, drawable.material);
            let radiance =
                material.emission.dot(world.scene.mean_texel(material.emission_texture).truncate());
            if radiance <= 0.0 {
                return 0.0;
            }
            let areas = triangles.entry(drawable.object.mesh).or_insert_with(|| {
                let corners = (0..mesh.triangles().len()).map(|triangle| world::corners(mesh, triangle));
                Distribution::new(corners.map(|[a, b, c]| (b - a).cross(c - a).length()))
            });
            let [x, y, z] = [0, 1, 2].map(|axis| world_from_mesh.matrix3.col(axis).length());
            f64::from(radiance) * areas.total() * (x * y + y * z + z * x)
        };
        Self { instances: Distribution::new(world.instances.iter().map(power)), triangles }
    }

    pub fn sample(&self, world: &World, random: &mut Random) -> Option<Spot> {
        let instance = self.instances.sample(random)?;
        let triangle = self.triangles[&world.instances[instance].drawable.object.mesh].sample(random)?;
        let (out, across) = (f64::from(random.unit()).sqrt(), f64::from(random.unit()));
        Some(Spot { instance, triangle, weights: DVec3::new(1.0 - out, out * (1.0 - across), out * across) })
    }

    /// The density with which [`Self::sample`] draws a spot, for each steradian as seen from `eye`.
    pub fn density(&self, world: &World, spot: Spot, facet: &Facet, eye: DVec3) -> f32 {
        let Some(triangles) = self.triangles.get(&world.instances[spot.instance].drawable.object.mesh) else {
            return 0.0;
        };
        let chance = self.instances.chance(spot.instance) * triangles.chance(spot.triangle);
        let (towards, distance) = (facet.point - eye).normalize_and_length();
        (chance * distance * distance / (facet.area * towards.dot(facet.normal.as_dvec3()).abs())) as f32
    }
}
