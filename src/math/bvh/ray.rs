//! Rays through a tree, and into the space of a mesh.

use glam::{DAffine3, DVec3};

use super::tree::{Bvh, Content, MOST_DEPTH};

/// The points `origin + t × direction` for `t` from 0.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Distances are in units of its length.
    pub direction: DVec3,
}

impl Ray {
    /// The point at this distance.
    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }
}

impl Bvh {
    /// Calls `visit` with every item whose box the ray may enter before `reach`, the nearer ones
    /// first. `visit` can shorten the reach, and ends the walk by making it 0.
    pub fn walk(&self, ray: Ray, reach: &mut f64, mut visit: impl FnMut(u32, &mut f64)) {
        /// Boxes are widened by this share of the ray's numbers, so that rounding loses no flat one.
        const OVERLAP: f64 = 1e-12;
        // An infinite slope would give 0 × ∞ for a ray in the plane of a box's face.
        let slope = ray.direction.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        let margin = OVERLAP * ray.origin.abs().max_element() + 1e-100;
        let entry = |node: usize| {
            let aabb = self.nodes[node].aabb();
            let a = (aabb.min.as_dvec3() - (ray.origin + margin)) * slope;
            let b = (aabb.max.as_dvec3() - (ray.origin - margin)) * slope;
            let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
            (if enters <= leaves * (1.0 + OVERLAP) { enters } else { f64::INFINITY }, node)
        };
        let (mut stack, mut waiting) = ([entry(0); MOST_DEPTH as usize + 1], 1);
        while waiting > 0 {
            waiting -= 1;
            let (mut distance, mut node) = stack[waiting];
            while distance < *reach {
                match self.nodes[node].content() {
                    Content::Nothing => break,
                    Content::Items(places) => {
                        self.items[places].iter().for_each(|&item| visit(item, reach));
                        break;
                    }
                    Content::Children(first) => {
                        let (a, b) = (entry(first), entry(first + 1));
                        let (near, far) = if a.0 <= b.0 { (a, b) } else { (b, a) };
                        stack[waiting] = far;
                        waiting += usize::from(far.0 < *reach);
                        (distance, node) = near;
                    }
                }
            }
        }
    }
}

/// A transform that squashes a mesh flat is given a trace of thickness, so that rays can be taken
/// into the mesh's space. One that leaves no area gives `None`.
pub fn invertible(transform: &DAffine3) -> Option<DAffine3> {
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
