//! A scene's triangles, as rays find them. A mesh is indexed once, however many copies it has.

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bvh::{Bvh, Ray};
use crate::scene::{Bounds, Drawable, Id, Mesh, Scene};

/// Triangles and their boxes are widened by this share, so that no ray slips between two.
const OVERLAP: f64 = 1e-12;

/// One copy of an object.
pub struct Instance<'a> {
    pub drawable: Drawable<'a>,
    pub world_from_mesh: DAffine3,
    pub mesh_from_world: DAffine3,
    tree: usize,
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
    over_triangles: Vec<Bvh>,
}

impl<'a> World<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let (mut meshes, mut trees) = (Vec::new(), FxHashMap::<Id<Mesh>, usize>::default());
        let mut instances = Vec::new();
        for drawable in scene.drawables().filter(|drawable| !drawable.mesh.triangles().is_empty()) {
            let tree = *trees.entry(drawable.object.mesh).or_insert_with(|| {
                meshes.push(drawable.mesh);
                meshes.len() - 1
            });
            for world_from_mesh in drawable.object.transforms.iter().filter_map(invertible) {
                let mesh_from_world = world_from_mesh.inverse();
                instances.push(Instance { drawable, world_from_mesh, mesh_from_world, tree });
            }
        }
        let placed =
            |copy: &Instance| widened(copy.drawable.mesh.bounds().transformed(&copy.world_from_mesh));
        let over_instances = Bvh::new(&instances.iter().map(placed).collect::<Vec<_>>());
        let over_triangles = meshes.into_par_iter().map(|mesh| {
            let boxes = (0..mesh.triangles().len()).map(|i| widened(Bounds::around(corners(mesh, i))));
            Bvh::new(&boxes.collect::<Vec<_>>())
        });
        Self { scene, instances, over_instances, over_triangles: over_triangles.collect() }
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

    fn each_hit(&self, ray: Ray, mut reach: f64, mut visit: impl FnMut(Hit, &mut f64)) {
        self.over_instances.walk(ray, &mut reach, |instance, reach| {
            let Instance { drawable, world_from_mesh, mesh_from_world, tree } = &self.instances[instance];
            let local = Ray {
                origin: mesh_from_world.matrix3 * (ray.origin - world_from_mesh.translation),
                direction: mesh_from_world.matrix3 * ray.direction,
            };
            self.over_triangles[*tree].walk(local, reach, |triangle, reach| {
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

fn widened(Bounds { min, max }: Bounds) -> Bounds {
    let margin = min.abs().max(max.abs()).max_element() * OVERLAP;
    Bounds { min: min - margin, max: max + margin }
}

/// A transform that squashes a mesh flat is given a trace of thickness, so that rays can be taken
/// into the mesh's space. One that leaves no area gives `None`.
fn invertible(transform: &DAffine3) -> Option<DAffine3> {
    const THICKNESS: f64 = 1e-7;
    let mut transform = *transform;
    let columns = [0, 1, 2].map(|axis| transform.matrix3.col(axis));
    let areas = [0, 1, 2].map(|axis| columns[(axis + 1) % 3].cross(columns[(axis + 2) % 3]));
    let axis = DVec3::from(areas.map(DVec3::length)).max_position();
    let (normal, least) = (areas[axis].try_normalize()?, THICKNESS * areas[axis].length().sqrt());
    if columns[axis].dot(normal).abs() < 0.5 * least {
        *transform.matrix3.col_mut(axis) += normal * least;
    }
    (transform.is_finite() && transform.inverse().is_finite()).then_some(transform)
}
