//! Which sheets and tiles a change of geometry leaves in need of light.

use super::shadows::Patch;
use crate::{
    gi::memory::BLOCK_SHEETS,
    octree::{Octree, RegionKey},
    scene::Bounds,
};

/// With more patches than this, finding the sheets under them costs more than lighting all.
const MOST_PATCHES: usize = 12;

#[derive(Default)]
pub struct Touched {
    pub blocks: Vec<u32>,
    pub tiles: Vec<u32>,
}

impl Touched {
    /// What lies in `rebuilt` regions, which are sorted, or under a patch.
    pub fn find(octree: &Octree, rebuilt: &[RegionKey], patches: &[Patch]) -> Self {
        let mut touched = Self::default();
        if rebuilt.is_empty() && patches.is_empty() {
            return touched;
        }
        let is_touched = |key: RegionKey| {
            let (cascade, cell) = octree.levels.region_place(key);
            let (origin, scale) = octree.cascades.placement(cascade);
            let [min, max] =
                [cell, cell + 1].map(|corner| origin + (corner << octree.levels.region).as_dvec3() * scale);
            patches.len() > MOST_PATCHES
                || rebuilt.binary_search(&key).is_ok()
                || patches.iter().any(|patch| patch.falls_on(Bounds { min, max }))
        };
        for (key, sheets) in
            octree.region_sheets().filter(|(key, sheets)| !sheets.is_empty() && is_touched(*key))
        {
            touched.blocks.extend(sheets.start / BLOCK_SHEETS..sheets.end.div_ceil(BLOCK_SHEETS));
            touched.tiles.extend(octree.region_tiles(key));
        }
        touched.blocks.sort_unstable();
        touched.blocks.dedup();
        touched
    }
}
