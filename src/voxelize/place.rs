//! Where the region being built lies.

use glam::{DVec3, UVec3};

use crate::{
    math::Bounds,
    octree::{Levels, RegionKey, leaf_size},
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

    pub fn to_own(&self, point: DVec3) -> DVec3 {
        (point - self.bounds.min) * self.leaf.recip()
    }

    pub fn to_lattice(&self, own: DVec3) -> DVec3 {
        self.bounds.min + own * self.leaf
    }
}
