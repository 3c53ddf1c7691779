//! A view that is drawn, and the part of a target that it draws into.

use glam::{Mat4, UVec2, Vec3, Vec3A, Vec4};

use crate::math::Aabb;

/// Depth is reversed. An offset is a point of grid space less `origin`.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub origin: Vec3,
    pub clip_from_offset: Mat4,
    /// Nothing beyond this depth has to be drawn.
    pub least_depth: f32,
    /// A camera's, as an offset: a point with w = 1, or with w = 0 the way to an eye whose rays are parallel.
    /// Its blocks are drawn from front to back, and instances that face away from it are left out.
    pub eye: Option<Vec4>,
    /// In pixels.
    pub corner: UVec2,
    pub size: UVec2,
}

impl Viewport {
    /// A test of whether any of a box may be in view. An empty box is not.
    pub(super) fn may_see(&self) -> impl Fn(Aabb) -> bool {
        // The planes are sums of the matrix's rows (Gribb and Hartmann 2001).
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.clip_from_offset.row(row));
        let (planes, origin) = ([w + x, w - x, w + y, w - y, z - w * self.least_depth, w - z], self.origin);
        move |aabb| {
            let center = (aabb.center() - Vec3A::from(origin)).extend(1.0);
            let half_size = aabb.half_size().extend(0.0);
            planes.iter().all(|plane| plane.dot(center) >= -plane.abs().dot(half_size))
        }
    }

    /// From the eye, or for parallel rays from some plane across them.
    pub(super) fn distance(&self, aabb: Aabb) -> f32 {
        let center = Vec3::from(aabb.center()) - self.origin;
        self.eye.map_or(0.0, |eye| {
            if eye.w == 0.0 { -center.dot(eye.truncate()) } else { center.distance(eye.truncate()) }
        })
    }
}
