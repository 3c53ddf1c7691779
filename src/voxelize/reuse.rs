//! Keeps the leaves of regions that are being edited, so that still triangles are not cut again and again.
//!
//! A leaf depends only on its own fragments. An edit therefore cuts the changed copies, and cuts the others
//! only in the leaves that a changed copy touches, before or after the edit.

use std::sync::{Mutex, PoisonError};

use glam::{DVec3, UVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    fragments::{Fragments, Selection},
    grouping::{self, Earlier},
    index::{CopyId, SceneIndex},
    leaves::Leaves,
    place::Place,
    tasks::{MARGIN, Task},
};
use crate::{
    math::Bounds,
    octree::{Applied, RegionKey},
};

/// The most surfels that are kept of regions which the last edit did not touch: about 50 MB.
const MOST_SURFELS: usize = 128 << 10;

/// The regions that were edited last.
#[derive(Default)]
pub struct KeptLeaves {
    /// Each with the number of the edit that last touched it.
    regions: FxHashMap<RegionKey, (u64, Leaves)>,
    surfels: usize,
    edits: u64,
}

impl KeptLeaves {
    pub fn has(&self, key: RegionKey) -> bool {
        self.regions.contains_key(&key)
    }

    fn remove(&mut self, key: &RegionKey) -> Option<Leaves> {
        let (_, leaves) = self.regions.remove(key)?;
        self.surfels -= leaves.sheets.len();
        Some(leaves)
    }

    /// Edits pass over a region that has been split or joined, so its leaves would miss them.
    pub fn forget_replaced(&mut self, applied: &Applied) {
        if !self.regions.is_empty() {
            let added = FxHashSet::from_iter(&applied.added);
            applied.removed.iter().filter(|key| !added.contains(key)).for_each(|key| _ = self.remove(key));
        }
    }

    /// Hands a job the kept leaves of the regions that `edits` build again, and drops the oldest others if there are
    /// too many.
    pub fn lend(&mut self, edits: &[Task], changed: FxHashSet<CopyId>) -> Reuse {
        let earlier = edits.iter().map(|task| (task.key(), self.remove(&task.key()))).collect();
        if self.surfels > MOST_SURFELS {
            let mut oldest_first = Vec::from_iter(self.regions.iter().map(|(&key, &(edit, _))| (edit, key)));
            oldest_first.sort_by_key(|&(edit, _)| edit);
            // A little more than is needed, so that the next edits need not sort again.
            for (_, key) in oldest_first {
                if self.surfels > MOST_SURFELS / 8 * 7 {
                    self.remove(&key);
                }
            }
        }
        Reuse { changed, earlier, later: Mutex::default() }
    }

    pub fn take_back(&mut self, reuse: Reuse) {
        self.edits += 1;
        for (key, leaves) in reuse.later.into_inner().unwrap_or_else(PoisonError::into_inner).regions {
            self.surfels += leaves.sheets.len();
            self.regions.insert(key, (self.edits, leaves));
        }
    }
}

#[derive(Default)]
struct Later {
    regions: Vec<(RegionKey, Leaves)>,
    surfels: usize,
}

/// What a job knows of the regions that it edits.
#[derive(Default)]
pub struct Reuse {
    changed: FxHashSet<CopyId>,
    /// Each region, with its leaves before the edit if they were kept.
    earlier: FxHashMap<RegionKey, Option<Leaves>>,
    later: Mutex<Later>,
}

impl Reuse {
    pub fn is_changed(&self, copy: CopyId) -> bool {
        self.changed.contains(&copy)
    }

    /// Keeps the leaves of regions that turn out not to have changed.
    pub fn spare(&mut self, keys: &FxHashSet<RegionKey>) {
        let spared = keys.iter().filter_map(|key| Some((*key, self.earlier.remove(key)??)));
        self.later.get_mut().unwrap_or_else(PoisonError::into_inner).regions.extend(spared);
    }

    /// Finds a region's leaves, with as few fragments as it can.
    pub fn gather(
        &self,
        key: RegionKey,
        index: &SceneIndex,
        place: &Place,
        fragments: &mut Fragments,
        leaves: &mut Leaves,
    ) {
        let instances = fragments.begin(index, place);
        let is_edited = self.earlier.contains_key(&key);
        let is_kept = is_edited && instances.iter().any(|(_, instance)| !self.is_changed(instance.id));
        let Some(Some(earlier)) = self.earlier.get(&key) else {
            fragments.cut(index, place, &instances, None);
            grouping::gather(fragments, None, is_kept, place, leaves);
            return self.keep(is_kept.then_some(key), leaves);
        };
        let (changed, mut still): (Vec<_>, Vec<_>) =
            instances.into_iter().partition(|(_, instance)| self.is_changed(instance.id));
        fragments.cut(index, place, &changed, None);

        let (mut touched, mut shared, mut sharing) =
            (fragments.occupied().clone(), Blocks::new(place), FxHashSet::default());
        for leaf in &earlier.list {
            let copies = &earlier.copies[leaf.copies.clone()];
            if touched.contains(leaf.code) || copies.iter().any(|&copy| self.is_changed(copy)) {
                touched.insert(leaf.code);
                for &copy in copies.iter().filter(|&&copy| !self.is_changed(copy)) {
                    sharing.insert(copy);
                    shared.insert(leaf.cell);
                }
            }
        }
        still.retain(|(_, instance)| sharing.contains(&instance.id));
        let is_near = &|part: Bounds| shared.touches([part.min, part.max].map(|corner| place.to_own(corner)));
        fragments.cut(index, place, &still, Some(Selection { leaves: &touched, is_near }));
        grouping::gather(
            fragments,
            Some(Earlier { leaves: earlier, touched: &touched }),
            is_kept,
            place,
            leaves,
        );
        self.keep(is_kept.then_some(key), leaves);
    }

    /// Keeps the leaves of a region if anything in them is still, and there is room.
    fn keep(&self, key: Option<RegionKey>, leaves: &Leaves) {
        if let Some(key) = key.filter(|_| leaves.copies.iter().any(|&copy| !self.is_changed(copy))) {
            let leaves = leaves.clone();
            let mut later = self.later.lock().unwrap_or_else(PoisonError::into_inner);
            later.surfels += leaves.sheets.len();
            if later.surfels <= 2 * MOST_SURFELS {
                later.regions.push((key, leaves));
            }
        }
    }
}

/// A set of blocks, of which a region has 8³. In the smallest regions a block is one leaf.
struct Blocks {
    /// By Z, a byte for each Y and a bit for each X.
    layers: [u64; 8],
    /// The halvings from a block to a leaf.
    depth: u32,
}

impl Blocks {
    fn new(place: &Place) -> Self {
        Self { layers: [0; 8], depth: place.levels.region - 3 }
    }

    fn insert(&mut self, leaf: UVec3) {
        let block = leaf >> self.depth;
        self.layers[block.z as usize] |= 1 << (8 * block.y + block.x);
    }

    /// Whether one may touch the box between these corners, in leaves.
    fn touches(&self, [min, max]: [DVec3; 2]) -> bool {
        let [low, high] =
            [min - MARGIN, max + MARGIN].map(|corner| (corner.as_uvec3() >> self.depth).min(UVec3::splat(7)));
        let (row, rows) = (
            (0xff << low.x) & (0xff >> (7 - high.x)),
            (u64::MAX << (8 * low.y)) & (u64::MAX >> (56 - 8 * high.y)),
        );
        let area = (row * 0x0101_0101_0101_0101) & rows;
        (low.z..=high.z).any(|z| self.layers[z as usize] & area != 0)
    }
}
