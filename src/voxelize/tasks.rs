//! What has to be built after a change of the scene, and how much work a task is.

use rustc_hash::FxHashSet;

use crate::{
    math::{Bounds, morton},
    octree::{Content, Octree, RegionKey, leaf_size},
};

/// Leaves by which a changed box is widened, since it rounds differently from its vertices.
pub const MARGIN: f64 = 1e-3;
/// The work of a region that holds next to nothing, in fragments.
const LEAST_WORK: u64 = 32;
/// Finding a probe's faces takes about as long as cutting this many fragments, and making a surfel as cutting one.
const PROBE_WORK: u64 = 8;

/// What is to take the place of all that a region's cube holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    /// That region.
    Whole(RegionKey),
    /// Its eight children.
    Split(RegionKey),
    /// Regions as fine as they are wanted.
    Refine(RegionKey),
}

impl Task {
    pub fn key(self) -> RegionKey {
        let (Self::Whole(key) | Self::Split(key) | Self::Refine(key)) = self;
        key
    }
}

/// The tasks that bring the octree up to date within these boxes of lattice space.
pub fn for_edits(octree: &Octree, boxes: &[Bounds]) -> Vec<Task> {
    let mut edits = Edits::default();
    boxes.iter().for_each(|&bounds| _ = edits.add(octree, bounds));
    edits.finish(octree)
}

/// Collects the tasks of [`for_edits`] one box at a time.
#[derive(Default)]
pub struct Edits {
    seen: FxHashSet<RegionKey>,
    tasks: Vec<Task>,
}

impl Edits {
    /// Gives the tasks that no earlier box called for.
    pub fn add(&mut self, octree: &Octree, bounds: Bounds) -> &[Task] {
        let (levels, root, first) = (octree.levels, octree.pages.root(), self.tasks.len());
        let padded = |lod: i32| bounds.padded(MARGIN * leaf_size(lod));
        let mut waiting = Vec::from_iter(levels.regions_over(root, padded(root.lod)));
        while let Some(key) = waiting.pop() {
            match octree.content(key) {
                Some(Content::Split) => {
                    let is_touched =
                        |child: &RegionKey| levels.region_bounds(*child).touches(padded(child.lod));
                    waiting.extend(levels.children(key).into_iter().filter(is_touched));
                }
                Some(Content::Region(_)) => {
                    self.tasks.extend(self.seen.insert(key).then_some(Task::Whole(key)))
                }
                None => self.tasks.extend(self.seen.insert(key).then_some(Task::Refine(key))),
            }
        }
        &self.tasks[first..]
    }

    pub fn finish(self, octree: &Octree) -> Vec<Task> {
        in_spatial_order(octree, self.tasks)
    }
}

/// Estimates the work of editing a region, in fragments. It is less if the region's leaves are kept.
pub fn edit_work(octree: &Octree, key: RegionKey, is_kept: bool) -> u64 {
    let Some(Content::Region(placed)) = octree.content(key) else { return 0 };
    let cut = if is_kept { 0 } else { u64::from(placed.fragments) };
    LEAST_WORK + cut + placed.ranges.surfels.len() as u64 + PROBE_WORK * placed.ranges.probes.len() as u64
}

/// Neighbours in space become neighbours in memory.
pub fn in_spatial_order(octree: &Octree, mut tasks: Vec<Task>) -> Vec<Task> {
    tasks.sort_by_cached_key(|task| {
        let (page, cell) = octree.levels.page_of(task.key());
        (page.lod, page.cell.to_array(), morton::encode(cell))
    });
    tasks
}

/// A region, and then each that holds it, up to the root's.
pub fn lineage(octree: &Octree, key: RegionKey) -> impl Iterator<Item = RegionKey> {
    let all = std::iter::successors(Some(key), |&key| Some(octree.levels.parent(key)));
    all.take_while(|key| key.lod <= octree.pages.root().lod)
}

/// The fragments that building a cube is expected to cut, from those that it has now.
pub fn work(octree: &Octree, key: RegionKey, splits: bool) -> u64 {
    match octree.content(key) {
        // Each surfel becomes four.
        Some(Content::Region(placed)) if splits => {
            LEAST_WORK + u64::from(placed.fragments) + 3 * placed.ranges.surfels.len() as u64
        }
        Some(Content::Region(placed)) => {
            u64::from(placed.fragments).saturating_sub(3 * placed.ranges.surfels.len() as u64 / 4)
        }
        Some(Content::Split) => {
            LEAST_WORK
                + octree.levels.children(key).map(|child| work(octree, child, false)).iter().sum::<u64>()
        }
        None => 0,
    }
}

/// Adds the `edits` that none of `tasks` makes needless.
pub fn with_edits(octree: &Octree, mut tasks: Vec<Task>, edits: Vec<Task>) -> Vec<Task> {
    let cubes: FxHashSet<_> = tasks.iter().map(|task| task.key()).collect();
    let is_needed = |edit: &Task| !lineage(octree, edit.key()).any(|key| cubes.contains(&key));
    // Edits are seen first, so they go first.
    tasks.splice(..0, edits.into_iter().filter(is_needed));
    tasks
}
