//! Areas, evenly spread directions and connected triangles, which several stages of a bake need.

use std::f32::consts::TAU;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

/// The normal of a triangle's front, as long as its area. The corners have already been through `transform`: one that
/// mirrors reverses their winding, but not which side is the front.
pub fn area_vector([a, b, c]: [DVec3; 3], transform: &DAffine3) -> DVec3 {
    (b - a).cross(c - a) * (0.5 * transform.matrix3.determinant().signum())
}

/// Points spread evenly over the unit square.
pub fn fibonacci_points(count: usize) -> impl Iterator<Item = Vec2> {
    const GOLDEN: f32 = 0.618_034;
    (0..count).map(move |step| Vec2::new((step as f32 * GOLDEN).fract(), (step as f32 + 0.5) / count as f32))
}

/// The direction at this cosine from a unit `axis`, and this share of a turn around it.
pub fn direction_around(axis: Vec3, cosine: f32, turns: f32) -> Vec3 {
    let ((x, y), across) = (
        axis.any_orthonormal_pair(),
        Vec2::from_angle(TAU * turns) * (1.0 - cosine * cosine).max(0.0).sqrt(),
    );
    x * across.x + y * across.y + axis * cosine
}

/// Labels each triangle with the lowest triangle of its connected component. Corners meet if their keys are equal.
pub fn islands<Key: std::hash::Hash + Eq>(triangles: impl Iterator<Item = [Key; 3]>) -> Vec<u32> {
    fn root(parents: &mut [u32], mut at: u32) -> u32 {
        while parents[at as usize] != at {
            parents[at as usize] = parents[parents[at as usize] as usize];
            at = parents[at as usize];
        }
        at
    }
    let (mut parents, mut first_at) = (Vec::new(), FxHashMap::default());
    for (number, corners) in (0..).zip(triangles) {
        parents.push(number);
        for corner in corners {
            let [a, b] = [*first_at.entry(corner).or_insert(number), number].map(|at| root(&mut parents, at));
            parents[a.max(b) as usize] = a.min(b);
        }
    }
    (0..parents.len() as u32).map(|number| root(&mut parents, number)).collect()
}

/// A point as a key for hashing. Adding 0 turns −0 into 0, so that equal points have equal keys.
pub fn key_of(point: DVec3) -> [u64; 3] {
    (point + 0.0).to_array().map(f64::to_bits)
}
