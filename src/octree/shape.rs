//! Where the octree lies, and how its levels divide it.
//!
//! *Lattice space* has the world's axes, and its unit is a leaf of level of detail 0. The leaves of
//! level of detail `n` are 2ⁿ units wide.

use glam::{DAffine3, DVec3, IVec3, UVec3};

use crate::math::{Bounds, morton};

/// A page's dense index is at most 2⁵ cells on a side.
const MAX_INDEX_DEPTH: u32 = 5;
/// The levels of detail that there can be. The coarsest page spans a million of the first.
pub const LODS: std::ops::RangeInclusive<i32> = -16..=20;

/// The levels of a page's tree. Leaves are level 0, and a node of level `n` is 2ⁿ leaves wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    pub page: u32,
    /// Nodes of this level are the cells of a page's index, and the unit of editing and streaming.
    pub region: u32,
    /// Probes are gathered within nodes of this level.
    pub probe: u32,
    /// In the first page, nodes above this level have children even when they are empty.
    pub collapse: u32,
}

impl Levels {
    /// `probe_depth` counts the halvings from a page to a probe's cell.
    pub fn new(resolution: u32, min_level: u32, probe_depth: u32) -> Self {
        let page = resolution.ilog2();
        let region = page.saturating_sub(MAX_INDEX_DEPTH).max(3);
        let probe = page.saturating_sub(probe_depth).clamp(1, region);
        Self { page, region, probe, collapse: page.saturating_sub(min_level).max(1) }
    }

    /// Leaves along a page's side.
    pub fn resolution(self) -> u32 {
        1 << self.page
    }

    /// Regions along a page's side.
    pub fn index_side(self) -> u32 {
        1 << (self.page - self.region)
    }

    /// The level at and below which a page's empty nodes have no children.
    pub fn collapse_in(self, page: PageKey) -> u32 {
        if page == PageKey::FIRST { self.collapse } else { self.page }
    }

    /// Where the cells of a level of detail are counted from. Pages grow from the first one towards
    /// either side in turn, so that one of them soon holds any box.
    fn origin(self, lod: i32) -> f64 {
        -f64::from(self.resolution()) * f64::from(0xaaaa_aaaa_u32 & ((1 << lod.max(0)) - 1))
    }

    pub fn region_size(self, lod: i32) -> f64 {
        leaf_size(lod + self.region as i32)
    }

    pub fn region_at(self, lod: i32, point: DVec3) -> RegionKey {
        RegionKey { lod, cell: ((point - self.origin(lod)) / self.region_size(lod)).floor().as_ivec3() }
    }

    pub fn region_bounds(self, key: RegionKey) -> Bounds {
        let size = self.region_size(key.lod);
        let min = key.cell.as_dvec3() * size + self.origin(key.lod);
        Bounds { min, max: min + size }
    }

    pub fn parent(self, key: RegionKey) -> RegionKey {
        self.region_at(key.lod + 1, self.region_bounds(key).center())
    }

    /// In Morton order.
    pub fn children(self, key: RegionKey) -> [RegionKey; 8] {
        let first = self.region_at(key.lod - 1, self.region_bounds(key).min);
        std::array::from_fn(|slot| RegionKey {
            cell: first.cell + morton::child_offset(slot as u32).as_ivec3(),
            ..first
        })
    }

    /// A region's page, and its cell there.
    pub fn page_of(self, key: RegionKey) -> (PageKey, UVec3) {
        let depth = self.page - self.region;
        (PageKey { lod: key.lod, cell: key.cell >> depth }, key.cell.as_uvec3() & (self.index_side() - 1))
    }

    pub fn region_in(self, page: PageKey, cell: UVec3) -> RegionKey {
        RegionKey { lod: page.lod, cell: (page.cell << (self.page - self.region)) + cell.as_ivec3() }
    }

    pub fn page_bounds(self, page: PageKey) -> Bounds {
        let min = self.region_bounds(self.region_in(page, UVec3::ZERO)).min;
        Bounds { min, max: min + leaf_size(page.lod + self.page as i32) }
    }

    /// The regions of a page that a box overlaps.
    pub fn regions_over(self, page: PageKey, bounds: Bounds) -> impl Iterator<Item = RegionKey> {
        let (corner, side) = (self.page_bounds(page).min, f64::from(self.index_side()));
        let cell = |point: DVec3| ((point - corner) / self.region_size(page.lod)).floor();
        let low = cell(bounds.min).clamp(DVec3::ZERO, DVec3::splat(side)).as_uvec3();
        let end = (cell(bounds.max) + 1.0).clamp(DVec3::ZERO, DVec3::splat(side)).as_uvec3();
        let rows = (low.z..end.z).flat_map(move |z| (low.y..end.y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| (low.x..end.x).map(move |x| self.region_in(page, UVec3::new(x, y, z))))
    }
}

/// A leaf's side, in lattice units.
pub fn leaf_size(lod: i32) -> f64 {
    f64::from_bits(((1023 + lod) as u64) << 52)
}

/// Names a region by its level of detail and its place among the regions of that level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegionKey {
    pub lod: i32,
    pub cell: IVec3,
}

/// Names a page by its level of detail and its place among the pages of that level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PageKey {
    pub lod: i32,
    pub cell: IVec3,
}

impl PageKey {
    /// The page that starts at the lattice's origin. A small scene needs no other.
    pub const FIRST: Self = Self::around_first(0);

    /// The page of this level of detail, from 0 up, that holds the first.
    pub const fn around_first(lod: i32) -> Self {
        Self { lod, cell: IVec3::ZERO }
    }
}

/// Where lattice space lies in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    pub origin: DVec3,
    /// The unit, in scene units.
    pub voxel: f64,
}

impl Lattice {
    pub fn lattice_from_world(self) -> DAffine3 {
        DAffine3::from_scale(DVec3::splat(1.0 / self.voxel)) * DAffine3::from_translation(-self.origin)
    }

    pub fn to_lattice(self, world: DVec3) -> DVec3 {
        (world - self.origin) / self.voxel
    }

    pub fn to_world(self, point: DVec3) -> DVec3 {
        self.origin + point * self.voxel
    }

    /// The same lattice, measured from another of its points.
    pub fn measured_from(self, point: DVec3) -> Self {
        Self { origin: self.to_world(point), ..self }
    }
}
