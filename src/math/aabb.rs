//! Axis-aligned boxes in single precision.

use glam::{Affine3A, Vec3A};

use super::bounds::Bounds;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn around(points: impl Iterator<Item = Vec3A>) -> Self {
        points.map(|point| Self { min: point, max: point }).collect()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn center(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    pub fn half_size(self) -> Vec3A {
        (self.max - self.min) * 0.5
    }

    /// Whether it holds a point, and is finite.
    pub fn is_sound(self) -> bool {
        self.min.cmple(self.max).all() && self.min.is_finite() && self.max.is_finite()
    }

    /// Whether the two share a point.
    pub fn touches(self, other: Self) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }

    pub fn holds(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// Half of its surface, to which the chance that a ray meets it is proportional.
    pub fn half_area(self) -> f32 {
        let size = (self.max - self.min).max(Vec3A::ZERO);
        size.dot(Vec3A::new(size.y, size.z, size.x))
    }

    pub fn transformed(self, transform: &Affine3A) -> Self {
        let center = transform.transform_point3a(self.center());
        let half_size = transform.matrix3.abs() * self.half_size();
        Self { min: center - half_size, max: center + half_size }
    }
}

impl FromIterator<Self> for Aabb {
    fn from_iter<I: IntoIterator<Item = Self>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

impl From<Aabb> for Bounds {
    fn from(aabb: Aabb) -> Self {
        Self { min: aabb.min.as_dvec3(), max: aabb.max.as_dvec3() }
    }
}

/// Rounded outwards.
impl From<Bounds> for Aabb {
    fn from(bounds: Bounds) -> Self {
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner.as_vec3a());
        let slack = |corner: Vec3A| corner.abs().min(Vec3A::MAX) * f32::EPSILON;
        Self { min: min - slack(min), max: max + slack(max) }
    }
}
