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

/// Disjoint sets of the numbers from 0. Each names a lower one of its set, or itself if it is the lowest.
pub struct Components(Vec<u32>);

impl Components {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn root(&mut self, mut at: u32) -> u32 {
        let parents = &mut self.0;
        while parents[at as usize] != at {
            parents[at as usize] = parents[parents[at as usize] as usize];
            at = parents[at as usize];
        }
        at
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let [a, b] = [a, b].map(|at| self.root(at));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// For each number, the lowest of its set.
    pub fn roots(mut self) -> Vec<u32> {
        (0..self.0.len() as u32).map(|number| self.root(number)).collect()
    }
}

/// Labels each triangle with the lowest triangle of its connected component. Corners meet if their keys are equal.
pub fn islands<Key: std::hash::Hash + Eq>(triangles: impl Iterator<Item = [Key; 3]>) -> Vec<u32> {
    let (mut components, mut first_at) = (Components::new(0), FxHashMap::default());
    for (number, corners) in (0..).zip(triangles) {
        components.0.push(number);
        corners
            .into_iter()
            .for_each(|corner| components.join(*first_at.entry(corner).or_insert(number), number));
    }
    components.roots()
}

/// A point as a key for hashing. Adding 0 turns −0 into 0, so that equal points have equal keys.
pub fn key_of(point: DVec3) -> [u64; 3] {
    (point + 0.0).to_array().map(f64::to_bits)
}
