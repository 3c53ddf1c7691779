//! Keeps the leaves of regions that are being edited, so that still triangles are not cut again and again.
//!
//! A leaf depends only on its own fragments. An edit therefore needs the changed copies, and of the others
//! only what they have in the leaves that those lay in or lie in.

use std::sync::{Mutex, PoisonError};

use glam::{DVec3, UVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    fragments::Fragments,
    index::{CopyId, SceneIndex},
    leaf::{Leaf, Leaves},
    place::Place,
    tasks::{MARGIN, Task},
};
use crate::{
    math::{Aabb, Bounds, bvh::Bvh, morton},
    octree::{Content, Octree, RegionKey},
    scene::{Id, Object},
};

/// The surfels that are kept of regions which the last edit did not touch: about 30 MB.
const MOST_SURFELS: usize = 64 << 10;

/// The regions that were edited last, the latest at the end.
#[derive(Default)]
pub struct KeptLeaves(Vec<(RegionKey, Leaves)>);

impl KeptLeaves {
    /// Hands over those of the regions that `edits` build again.
    pub fn lend(&mut self, octree: &Octree, edits: &[Task], changed: FxHashSet<CopyId>) -> Reuse {
        // Edits pass over a region that has been split or joined, so its leaves would miss them.
        self.0.retain(|&(key, _)| matches!(octree.content(key), Some(Content::Region(_))));
        let mut earlier: FxHashMap<_, _> = edits.iter().map(|task| (task.key(), None)).collect();
        let lent: Vec<_> = self.0.extract_if(.., |(key, _)| earlier.contains_key(key)).collect();
        earlier.extend(lent.into_iter().map(|(key, leaves)| (key, Some(leaves))));
        let mut surfels = 0;
        let is_too_old = |(_, leaves): &(RegionKey, Leaves)| {
            surfels += leaves.surfels.len();
            surfels > MOST_SURFELS
        };
        let too_old = self.0.iter().rposition(is_too_old).map_or(0, |last| last + 1);
        self.0.drain(..too_old);
        Reuse { changed, earlier, later: Mutex::default() }
    }

    pub fn take_back(&mut self, reuse: Reuse) {
        self.0.extend(reuse.later.into_inner().unwrap_or_else(PoisonError::into_inner).regions);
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
    pub fn changed_objects(&self) -> impl Iterator<Item = Id<Object>> {
        self.changed.iter().map(|&(object, _)| object)
    }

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
        let Some(Some(earlier)) = self.earlier.get(&key) else {
            fragments.cut_whole(index, place, &instances);
            fragments.sort();
            leaves.gather(fragments, std::iter::empty());
            return self.keep(key, leaves);
        };
        let (changed, still): (Vec<_>, Vec<_>) =
            instances.into_iter().partition(|(_, instance)| self.changed.contains(&instance.id));
        fragments.cut_whole(index, place, &changed);

        let has = |leaf: &Leaf, is_changed| {
            earlier.copies[leaf.copies.clone()].iter().any(|id| self.changed.contains(id) == is_changed)
        };
        let left = earlier.list.iter().filter(|leaf| has(leaf, true)).map(|leaf| leaf.code);
        let touched: FxHashSet<_> = fragments.codes().chain(left).collect();
        let shared = earlier.list.iter().filter(|leaf| touched.contains(&leaf.code) && has(leaf, false));
        let boxes: Vec<_> = shared.map(|leaf| leaf_bounds(place, leaf.cell)).collect();
        let tree = Bvh::new(boxes.len(), |number| boxes[number as usize].into());
        let is_near = |part: Bounds| {
            let rounded = Aabb::from(part);
            tree.any(|around| around.touches(rounded), |number, _| boxes[number as usize].touches(part))
        };
        fragments.cut(index, place, &still, Some(&is_near), |cell| touched.contains(&morton::encode(cell)));
        fragments.sort();

        let untouched = earlier.list.iter().filter(|leaf| !touched.contains(&leaf.code));
        leaves.gather(fragments, untouched.map(|leaf| (earlier, leaf)));
        self.keep(key, leaves);
    }

    /// Keeps the leaves of an edited region if anything in them is still, and there is room.
    fn keep(&self, key: RegionKey, leaves: &Leaves) {
        if self.earlier.contains_key(&key) && leaves.copies.iter().any(|id| !self.changed.contains(id)) {
            let mut later = self.later.lock().unwrap_or_else(PoisonError::into_inner);
            later.surfels += leaves.surfels.len();
            if later.surfels <= 4 * MOST_SURFELS {
                later.regions.push((key, leaves.clone()));
            }
        }
    }
}

/// In lattice space.
fn leaf_bounds(place: &Place, cell: UVec3) -> Bounds {
    let [min, max] =
        [-MARGIN, 1.0 + MARGIN].map(|side| place.to_lattice(cell.as_dvec3() + DVec3::splat(side)));
    Bounds { min, max }
}
