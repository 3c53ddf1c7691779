//! The still part of a scene, as it stands in the way of rays on the CPU.

use glam::{DAffine3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::geometry::{area_vector, direction_around, fibonacci_points};
use crate::{
    math::bvh::Ray,
    scene::{
        AlphaMode, Drawable, Material, Scene,
        world::{self, Hit, World},
    },
};

/// A point is hidden if this share of its rays end inside a solid, or within `CRAMPED` texels.
const HIDDEN_SHARE: f32 = 0.85;
const CRAMPED: f64 = 4.0;

/// The sides of a surface that light or an eye can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sides {
    Front,
    Back,
    Both,
}

/// All copies of one mesh in one material.
pub struct Group<'a> {
    /// The first copy's.
    pub drawable: Drawable<'a>,
    /// Indices into the world's instances.
    pub instances: Vec<usize>,
    /// For each triangle, or empty if all are as the material says.
    pub sides: Vec<Sides>,
}

impl Group<'_> {
    pub fn sides_of(&self, triangle: usize) -> Sides {
        let usual = if self.drawable.material.double_sided { Sides::Both } else { Sides::Front };
        self.sides.get(triangle).copied().unwrap_or(usual)
    }

    /// Whether a lightmap would show on it.
    pub fn is_mapped(&self) -> bool {
        let material = self.drawable.material;
        !material.unlit
            && !material.is_solid_glass()
            && (material.transmission < 1.0 || material.is_extended())
    }
}

pub struct Obstacles<'a> {
    pub world: World<'a>,
    pub groups: Vec<Group<'a>>,
    /// For each instance.
    group_of: Vec<usize>,
}

pub fn is_opaque(material: &Material) -> bool {
    material.alpha_mode == AlphaMode::Opaque && !material.is_see_through()
}

impl<'a> Obstacles<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let (world, mut groups, mut places) = (World::new(scene), Vec::new(), FxHashMap::default());
        let each = world.instances.iter().enumerate().map(|(number, instance)| {
            let drawable = instance.drawable;
            let place =
                *places.entry((drawable.object.mesh, drawable.object.material)).or_insert_with(|| {
                    groups.push(Group { drawable, instances: Vec::new(), sides: Vec::new() });
                    groups.len() - 1
                });
            groups[place].instances.push(number);
            place
        });
        Self { group_of: each.collect(), world, groups }
    }

    pub fn transform(&self, instance: usize) -> &DAffine3 {
        &self.world.instances[instance].world_from_mesh
    }

    pub fn material(&self, instance: usize) -> &'a Material {
        self.world.instances[instance].drawable.material
    }

    /// In the world.
    pub fn corners(&self, instance: usize, triangle: usize) -> [DVec3; 3] {
        let local = world::corners(self.world.instances[instance].drawable.mesh, triangle);
        local.map(|corner| self.transform(instance).transform_point3(corner))
    }

    pub fn area_vector(&self, instance: usize, triangle: usize) -> DVec3 {
        area_vector(self.corners(instance, triangle), self.transform(instance))
    }

    /// The nearest opaque surface.
    pub fn first(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<Hit> {
        self.world.nearest(Ray { origin, direction }, reach, |spot| is_opaque(self.material(spot.instance)))
    }

    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        let passes = |spot: world::Spot| Vec3::splat(f32::from(!is_opaque(self.material(spot.instance))));
        from == to
            || self.world.transmittance(Ray { origin: from, direction: to - from }, 1.0, passes) != Vec3::ZERO
    }

    /// Whether a ray has met a side that nothing reaches, and so comes from inside a solid.
    fn is_inner(&self, Hit { spot, .. }: Hit, direction: DVec3) -> bool {
        let is_front = self.area_vector(spot.instance, spot.triangle).dot(direction) < 0.0;
        self.groups[self.group_of[spot.instance]].sides_of(spot.triangle)
            == if is_front { Sides::Back } else { Sides::Front }
    }

    /// Whether a point of a surface lies in a solid, or in a pocket too small to look into.
    pub fn hides(&self, point: DVec3, normal: Vec3, texel: f64) -> bool {
        const RAYS: usize = 16;
        let open = fibonacci_points(RAYS)
            .map(|u| direction_around(normal, u.y.sqrt(), u.x).as_dvec3())
            .filter(|&way| {
                self.first(point, way, f64::INFINITY)
                    .is_none_or(|hit| hit.distance > CRAMPED * texel && !self.is_inner(hit, way))
            });
        let most = ((1.0 - HIDDEN_SHARE) * RAYS as f32) as usize;
        open.take(most + 1).count() <= most
    }

    /// Whether a point of a surface is shut in, and sees at least as many backs as fronts. Unlike [`Self::hides`], it goes
    /// by the triangles' winding even where both their sides can be reached.
    pub fn is_behind_walls(&self, point: DVec3, normal: Vec3) -> bool {
        const RAYS: usize = 16;
        let mut fronts = 0;
        fibonacci_points(RAYS).map(|u| direction_around(normal, u.y.sqrt(), u.x).as_dvec3()).all(|way| {
            self.first(point, way, f64::INFINITY).is_some_and(|Hit { spot, .. }| {
                fronts += usize::from(self.area_vector(spot.instance, spot.triangle).dot(way) < 0.0);
                2 * fronts <= RAYS
            })
        })
    }

    /// Whether a point of space lies in a solid. A floor under one that has no bottom fills up to half of the view.
    pub fn encloses(&self, point: DVec3) -> bool {
        const RAYS: usize = 32;
        let ways = fibonacci_points(RAYS).map(|u| direction_around(Vec3::Y, 1.0 - 2.0 * u.y, u.x).as_dvec3());
        let inner = ways
            .filter(|&way| self.first(point, way, f64::INFINITY).is_some_and(|hit| self.is_inner(hit, way)));
        2 * inner.count() >= RAYS
    }
}
