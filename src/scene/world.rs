//! A scene's triangles, as rays find them. A mesh is indexed once, however many copies it has.

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    math::bvh::{Bvh, Ray, invertible},
    scene::{Drawable, Mesh, Scene},
};

/// Triangles are widened by this share, so that no ray slips between two.
const OVERLAP: f64 = 1e-12;

/// One copy of an object.
pub struct Instance<'a> {
    pub drawable: Drawable<'a>,
    pub world_from_mesh: DAffine3,
    pub mesh_from_world: DAffine3,
    /// Among the object's transforms.
    pub copy: usize,
}

/// A point of a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub instance: usize,
    pub triangle: usize,
    /// Barycentric.
    pub weights: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub spot: Spot,
    pub distance: f64,
}

pub struct World<'a> {
    pub scene: &'a Scene,
    pub instances: Vec<Instance<'a>>,
    over_instances: Bvh,
}

impl<'a> World<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self::of_copies(scene, |_, _| true)
    }

    /// Only the copies whose bounding spheres lie on the line of `ray`, which take far less time to index.
    pub fn along(scene: &'a Scene, ray: Ray) -> Self {
        let direction = ray.direction.normalize_or_zero();
        Self::of_copies(scene, |mesh, transform| {
            let bounds = mesh.bounds().transformed(transform);
            (bounds.center() - ray.origin).cross(direction).length() <= 0.51 * bounds.size().length()
        })
    }

    fn of_copies(scene: &'a Scene, counts: impl Fn(&Mesh, &DAffine3) -> bool) -> Self {
        let mut instances = Vec::new();
        for drawable in scene.drawables().filter(|drawable| !drawable.mesh.triangles().is_empty()) {
            let copies = drawable
                .object
                .transforms
                .iter()
                .enumerate()
                .filter(|(_, transform)| counts(drawable.mesh, transform));
            instances.extend(copies.filter_map(|(copy, transform)| {
                let world_from_mesh = invertible(transform)?;
                Some(Instance { drawable, world_from_mesh, mesh_from_world: world_from_mesh.inverse(), copy })
            }));
        }
        // The meshes' trees are built here in parallel. Otherwise all rays would wait for the first one that needs each.
        let meshes =
            Vec::from_iter(FxHashSet::from_iter(instances.iter().map(|copy| copy.drawable.object.mesh)));
        meshes
            .into_par_iter()
            .filter_map(|id| scene.meshes.get(id))
            .for_each(|mesh| _ = mesh.triangle_tree());
        let over_instances = Bvh::new(instances.len(), |number| {
            let copy = &instances[number as usize];
            copy.drawable.mesh.bounds().transformed(&copy.world_from_mesh).into()
        });
        Self { scene, instances, over_instances }
    }

    /// The nearest hit before `reach` that `counts`.
    pub fn nearest(&self, ray: Ray, reach: f64, counts: impl Fn(Spot) -> bool) -> Option<Hit> {
        let mut nearest = None;
        self.each_hit(ray, reach, |hit, reach| {
            if counts(hit.spot) {
                (nearest, *reach) = (Some(hit), hit.distance);
            }
        });
        nearest
    }

    /// The product of what each surface before `reach` lets through.
    pub fn transmittance(&self, ray: Ray, reach: f64, passes: impl Fn(Spot) -> Vec3) -> Vec3 {
        let mut passed = Vec3::ONE;
        self.each_hit(ray, reach, |hit, reach| {
            passed *= passes(hit.spot);
            if passed == Vec3::ZERO {
                *reach = 0.0;
            }
        });
        passed
    }

    /// Gives `found` the instance and the number of each triangle that may touch a box.
    #[cfg(feature = "io")]
    pub fn each_near(&self, bounds: super::Bounds, mut found: impl FnMut(usize, usize)) {
        use crate::math::Aabb;
        let wanted = Aabb::from(bounds);
        self.over_instances.visit(
            |aabb| aabb.touches(wanted),
            |instance, _| {
                let Instance { drawable, mesh_from_world, .. } = &self.instances[instance as usize];
                let local = Aabb::from(bounds.transformed(mesh_from_world));
                drawable.mesh.triangle_tree().visit(
                    |aabb| aabb.touches(local),
                    |triangle, _| found(instance as usize, triangle as usize),
                );
            },
        );
    }

    fn each_hit(&self, ray: Ray, mut reach: f64, mut visit: impl FnMut(Hit, &mut f64)) {
        self.over_instances.walk(ray, &mut reach, |instance, reach| {
            let instance = instance as usize;
            let Instance { drawable, world_from_mesh, mesh_from_world, .. } = &self.instances[instance];
            let local = Ray {
                origin: mesh_from_world.matrix3 * (ray.origin - world_from_mesh.translation),
                direction: mesh_from_world.matrix3 * ray.direction,
            };
            drawable.mesh.triangle_tree().walk(local, reach, |triangle, reach| {
                let triangle = triangle as usize;
                if let Some((distance, weights)) = intersect(local, corners(drawable.mesh, triangle))
                    && distance < *reach
                {
                    visit(Hit { spot: Spot { instance, triangle, weights }, distance }, reach);
                }
            });
        });
    }
}

/// In the mesh's space.
pub fn corners(mesh: &Mesh, triangle: usize) -> [DVec3; 3] {
    let ([a, b, c], positions) = (mesh.triangles()[triangle], mesh.positions());
    [positions[a as usize].as_dvec3(), positions[b as usize].as_dvec3(), positions[c as usize].as_dvec3()]
}

/// The distance and the barycentric weights (Möller and Trumbore 1997).
pub fn intersect(ray: Ray, [a, b, c]: [DVec3; 3]) -> Option<(f64, DVec3)> {
    let (ab, ac, offset) = (b - a, c - a, ray.origin - a);
    let (p, q) = (ray.direction.cross(ac), offset.cross(ab));
    let scale = ab.dot(p).recip();
    let (u, v, distance) = (offset.dot(p) * scale, ray.direction.dot(q) * scale, ac.dot(q) * scale);
    let weights = DVec3::new(1.0 - u - v, u, v);
    (weights.cmpge(DVec3::splat(-OVERLAP)).all() && distance > 0.0).then_some((distance, weights))
}
