//! Boxes, and whether a view can see them.

use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};

use crate::scene::Bounds;

/// A box in single precision.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Extent {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn around(points: impl Iterator<Item = Vec3A>) -> Self {
        points.fold(Self::EMPTY, |extent, point| extent.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn center(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    /// Half of each side.
    pub fn reach(self) -> Vec3A {
        (self.max - self.min) * 0.5
    }

    pub fn transformed(self, transform: &Affine3A) -> Self {
        let (center, reach) =
            (transform.transform_point3a(self.center()), transform.matrix3.abs() * self.reach());
        Self { min: center - reach, max: center + reach }
    }
}

impl From<Extent> for Bounds {
    fn from(extent: Extent) -> Self {
        Self { min: extent.min.as_dvec3(), max: extent.max.as_dvec3() }
    }
}

/// What a view takes in, in grid space. All six planes cull, the near one included.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    planes: [Vec4; 6],
    pub(super) eye: Option<Vec4>,
}

impl Frustum {
    /// The planes are sums of the matrix's rows (Gribb and Hartmann 2001).
    pub fn new(clip_from_grid: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_grid.row(row));
        Self { planes: [w + x, w - x, w + y, w - y, z, w - z], eye: None }
    }

    /// Makes it a camera's: draws are sorted, and copies that face away are skipped. `eye` is a
    /// point with w = 1, or with w = 0 the unit direction towards an eye whose rays are parallel.
    pub fn seen_from(self, eye: Vec4) -> Self {
        Self { eye: Some(eye), ..self }
    }

    /// False for an empty box.
    pub(super) fn touches(&self, extent: Extent) -> bool {
        let (center, reach) = (extent.center().extend(1.0), extent.reach().extend(0.0));
        self.planes.iter().all(|plane| plane.dot(center) + plane.abs().dot(reach) >= 0.0)
    }

    /// Grows with distance from the eye.
    pub(super) fn remoteness(&self, extent: Extent) -> f32 {
        let center = Vec3::from(extent.center());
        self.eye.map_or(0.0, |eye| {
            if eye.w == 0.0 { -center.dot(eye.truncate()) } else { center.distance(eye.truncate()) }
        })
    }
}
