//! What the viewer draws to explain the octree.

use std::collections::BTreeMap;

use super::voxels::Voxels;
use crate::{
    octree::{leaf_size, walk::Cell},
    scene::Bounds,
};

/// A cube of the octree. Leaves are level 0.
#[derive(Clone, Copy, Debug)]
pub struct Cube {
    /// 0 for a leaf.
    pub level: u32,
    /// In the world.
    pub bounds: Bounds,
}

/// The regions of one level of detail.
pub struct Lod {
    /// The side of their leaves, in scene units.
    pub voxel_size: f64,
    /// How many regions have it.
    pub regions: usize,
    /// Those of them that are yet to be split or joined.
    pub misfits: usize,
}

impl Voxels {
    pub(super) fn cube(&self, cell: Cell) -> Cube {
        let octree = &self.voxelizer.octree;
        let Bounds { min, max } = octree.cell_bounds(cell);
        Cube {
            level: cell.level,
            bounds: Bounds { min: octree.lattice.to_world(min), max: octree.lattice.to_world(max) },
        }
    }

    /// The occupied nodes of a level, in every page.
    pub fn nodes_at(&self, level: u32) -> Vec<Cube> {
        let mut cubes = Vec::new();
        self.voxelizer.octree.visit(&mut |cell| {
            if cell.level == level {
                cubes.push(self.cube(cell));
            }
            cell.level > level
        });
        // A leaf is visited once for each of its surfels.
        cubes.dedup_by_key(|cube| cube.bounds);
        cubes
    }

    /// The levels of detail that the octree has, from the finest.
    pub fn lods(&self) -> Vec<Lod> {
        let (octree, detail, mut lods) = (&self.voxelizer.octree, &self.voxelizer.detail, BTreeMap::new());
        for (key, _) in octree.regions() {
            let voxel_size = octree.lattice.voxel * leaf_size(key.lod);
            let lod = lods.entry(key.lod).or_insert(Lod { voxel_size, regions: 0, misfits: 0 });
            let is_joined =
                key.lod < octree.pages.root().lod && detail.join_urgency(octree.levels.parent(key)).is_some();
            lod.regions += 1;
            lod.misfits += usize::from(is_joined || detail.split_urgency(key).is_some());
        }
        lods.into_values().collect()
    }
}
