//! Where the octree lies, and how its levels divide it.

use glam::{DAffine3, DVec3, UVec3};

/// The dense top index is at most 2⁵ cells on a side.
const MAX_INDEX_DEPTH: u32 = 5;
/// The inner cascade, and an outer one for whatever lies beyond it.
const MAX_CASCADES: usize = 2;

/// The levels of a tree. Leaves are level 0, and a node of level `n` is 2ⁿ leaves wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    pub root: u32,
    /// Nodes of this level are the cells of the top index, and the unit of editing.
    pub region: u32,
    /// Probes are gathered within nodes of this level.
    pub probe: u32,
    /// Nodes above this level have children even when they are empty.
    pub collapse: u32,
}

impl Levels {
    /// `probe_depth` counts the halvings from the root to a probe's cell.
    pub fn new(resolution: u32, min_level: u32, probe_depth: u32) -> Self {
        let root = resolution.ilog2();
        let region = root.saturating_sub(MAX_INDEX_DEPTH).max(3);
        let probe = root.saturating_sub(probe_depth).clamp(1, region);
        Self { root, region, probe, collapse: root.saturating_sub(min_level).max(1) }
    }

    pub fn resolution(self) -> u32 {
        1 << self.root
    }

    /// Regions along each side.
    pub fn index_side(self) -> u32 {
        1 << (self.root - self.region)
    }

    /// The tiles at the start of the node buffer that hold the top indices.
    pub fn index_tiles(self) -> u32 {
        self.index_side().pow(3) * MAX_CASCADES as u32 / 8
    }

    /// A region's place in the top index.
    pub fn region_key(self, cascade: usize, cell: UVec3) -> RegionKey {
        let side = self.index_side();
        RegionKey(((cascade as u32 * side + cell.z) * side + cell.y) * side + cell.x)
    }

    /// The cascade and cell of a region.
    pub fn region_place(self, key: RegionKey) -> (usize, UVec3) {
        let side = self.index_side();
        ((key.0 / side.pow(3)) as usize, UVec3::new(key.0, key.0 / side, key.0 / side.pow(2)) % side)
    }
}

/// Names a region, and is its place in the top index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionKey(pub u32);

/// A cube of voxels in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The least corner.
    pub origin: DVec3,
    /// A leaf's side, in scene units.
    pub voxel: f64,
}

impl Grid {
    pub fn grid_from_world(self) -> DAffine3 {
        DAffine3::from_scale(DVec3::splat(1.0 / self.voxel)) * DAffine3::from_translation(-self.origin)
    }

    pub fn to_grid(self, world: DVec3) -> DVec3 {
        (world - self.origin) / self.voxel
    }

    pub fn to_world(self, grid: DVec3) -> DVec3 {
        self.origin + grid * self.voxel
    }
}

/// The cascades' grids. The inner cube is a whole number of outer leaves, which are left empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cascades {
    pub inner: Grid,
    pub outer: Option<Grid>,
}

impl Cascades {
    pub fn iter(self) -> impl Iterator<Item = Grid> {
        std::iter::once(self.inner).chain(self.outer)
    }

    pub fn get(self, cascade: usize) -> Grid {
        self.outer.filter(|_| cascade > 0).unwrap_or(self.inner)
    }

    /// A cascade's least corner and leaf size, in voxels of the inner one.
    pub fn placement(self, cascade: usize) -> (DVec3, f64) {
        let grid = self.get(cascade);
        (self.inner.to_grid(grid.origin), grid.voxel / self.inner.voxel)
    }
}
