//! Axis-aligned boxes in single precision.

use glam::{Affine3A, Vec3A};

use crate::scene::Bounds;

#[derive(Clone, Copy, Debug)]
pub struct Aabb {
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
