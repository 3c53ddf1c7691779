//! Where the region being built lies.

use glam::{DVec3, UVec3, Vec3A};

use crate::{
    math::{Bounds, lanes},
    octree::{Levels, RegionKey, Site, leaf_size},
};

/// A region's own coordinates are its leaves, from its least corner.
pub struct Place {
    pub levels: Levels,
    /// In lattice space.
    pub bounds: Bounds,
    /// In the leaves of its page.
    pub corner: UVec3,
    /// The level at and below which empty nodes have no children.
    pub collapse: u32,
    leaf: f64,
}

impl Place {
    pub fn new(levels: Levels, key: RegionKey) -> Self {
        let (page, cell) = levels.page_of(key);
        Self {
            levels,
            bounds: levels.region_bounds(key),
            corner: cell << levels.region,
            collapse: levels.collapse_in(page),
            leaf: leaf_size(key.lod),
        }
    }

    /// Leaves along a side.
    pub fn size(&self) -> u32 {
        1 << self.levels.region
    }

    /// A point of its own, in the steps of a [`Site`].
    #[inline]
    pub fn site(&self, own: Vec3A) -> UVec3 {
        let steps = Site::STEPS >> self.levels.page;
        let point = ((own + self.corner.as_ivec3().as_vec3a()) * steps as f32 + 0.5).max(Vec3A::ZERO);
        UVec3::from_slice(&lanes::truncated(bytemuck::cast(point)))
    }

    #[inline]
    pub fn to_own(&self, point: DVec3) -> DVec3 {
        (point - self.bounds.min) * self.leaf.recip()
    }

    pub fn to_lattice(&self, own: DVec3) -> DVec3 {
        self.bounds.min + own * self.leaf
    }
}
