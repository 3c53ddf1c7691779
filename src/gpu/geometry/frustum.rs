//! What a view takes in.

use glam::{Mat4, Vec3, Vec4};

use super::aabb::Aabb;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overlap {
    Outside,
    Partial,
    Inside,
}

/// In grid space. All six planes cull, the near one included.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    planes: [Vec4; 6],
    pub(super) eye: Option<Vec4>,
    pub(super) wants_parts: bool,
}

impl Frustum {
    /// The planes are sums of the matrix's rows (Gribb and Hartmann 2001).
    pub fn new(clip_from_grid: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_grid.row(row));
        let unit = |plane: Vec4| plane / plane.truncate().length().max(f32::MIN_POSITIVE);
        Self {
            planes: [unit(w + x), unit(w - x), unit(w + y), unit(w - y), z, w - z],
            eye: None,
            wants_parts: false,
        }
    }

    /// Makes it a camera's: draws are sorted, and instances that face away are skipped. `eye` is a
    /// point with w = 1, or with w = 0 the unit direction towards an eye whose rays are parallel.
    pub fn seen_from(self, eye: Vec4) -> Self {
        Self { eye: Some(eye), ..self.in_parts() }
    }

    /// What is large in the view is then listed part by part, for occlusion culling to choose from.
    pub(super) fn in_parts(self) -> Self {
        Self { wants_parts: true, ..self }
    }

    /// An empty box is outside.
    pub(super) fn overlap(&self, aabb: Aabb) -> Overlap {
        let (center, half_size) = (aabb.center().extend(1.0), aabb.half_size().extend(0.0));
        let sides = self.planes.map(|plane| (plane.dot(center), plane.abs().dot(half_size)));
        if sides.iter().all(|&(distance, radius)| distance >= radius) {
            Overlap::Inside
        } else if sides.iter().all(|&(distance, radius)| distance >= -radius) {
            Overlap::Partial
        } else {
            Overlap::Outside
        }
    }

    /// How wide the view is at the box's centre, in its narrower direction. Negative behind the eye.
    pub(super) fn width_at(&self, aabb: Aabb) -> f32 {
        let ([left, right, bottom, top, ..], center) = (self.planes, aabb.center().extend(1.0));
        (left + right).dot(center).min((bottom + top).dot(center))
    }

    /// From the eye, or for parallel rays from some plane across them.
    pub(super) fn distance(&self, aabb: Aabb) -> f32 {
        let center = Vec3::from(aabb.center());
        self.eye.map_or(0.0, |eye| {
            if eye.w == 0.0 { -center.dot(eye.truncate()) } else { center.distance(eye.truncate()) }
        })
    }
}
