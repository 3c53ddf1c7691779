//! What has to be built, after a change of the scene or a move of the cameras.

use rustc_hash::FxHashSet;

use super::detail::Detail;
use crate::{
    math::{Bounds, morton},
    octree::{Content, Octree, RegionKey, leaf_size},
};

/// Leaves by which a changed box is widened, since it rounds otherwise than its vertices.
pub const MARGIN: f64 = 1e-3;
/// The work of a region that holds next to nothing, in fragments.
const LEAST_WORK: u64 = 32;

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
    let (levels, root) = (octree.levels, octree.pages.root());
    let (mut seen, mut tasks, mut waiting) = (FxHashSet::default(), Vec::new(), Vec::new());
    for &bounds in boxes {
        let padded = |lod: i32| bounds.padded(MARGIN * leaf_size(lod));
        waiting.extend(levels.regions_over(root, padded(root.lod)));
        while let Some(key) = waiting.pop() {
            match octree.content(key) {
                Some(Content::Split) => {
                    let is_touched =
                        |child: &RegionKey| levels.region_bounds(*child).touches(padded(child.lod));
                    waiting.extend(levels.children(key).into_iter().filter(is_touched));
                }
                Some(Content::Region(_)) => tasks.extend(seen.insert(key).then_some(Task::Whole(key))),
                None => tasks.extend(seen.insert(key).then_some(Task::Refine(key))),
            }
        }
    }
    in_spatial_order(octree, tasks)
}

/// Neighbours in space become neighbours in memory.
fn in_spatial_order(octree: &Octree, mut tasks: Vec<Task>) -> Vec<Task> {
    tasks.sort_by_cached_key(|task| {
        let (page, cell) = octree.levels.page_of(task.key());
        (page.lod, page.cell.to_array(), morton::encode(cell))
    });
    tasks
}

/// The tasks that bring every region to its level of detail at once.
pub fn for_detail(octree: &Octree, detail: &Detail) -> Vec<Task> {
    let fully = |(_, task)| if let Task::Split(key) = task { Task::Refine(key) } else { task };
    in_spatial_order(octree, misfits(octree, detail).map(fully).collect())
}

/// What one job may do for the cameras.
#[derive(Clone, Copy)]
pub struct Quota {
    pub fragments: u64,
    /// Each page that a job touches has a cost of its own, so a small job keeps to one level of detail.
    pub is_one_level: bool,
}

/// The most urgent steps towards `detail` that `quota` allows, and at least one.
pub fn for_streaming(octree: &Octree, detail: &Detail, quota: Quota, may_split: bool) -> Vec<Task> {
    let is_allowed = |(_, task): &(f64, Task)| may_split || !matches!(task, Task::Split(_));
    let mut misfits = Vec::from_iter(misfits(octree, detail).filter(is_allowed));
    misfits.sort_by(|a, b| b.0.total_cmp(&a.0));
    if let Some(&(_, first)) = misfits.first().filter(|_| quota.is_one_level) {
        misfits.retain(|(_, task)| task.key().lod == first.key().lod);
    }
    let mut spent = 0;
    let is_afforded = |task: &Task| {
        let had_room = spent < quota.fragments.max(1);
        spent += work(octree, task.key(), matches!(task, Task::Split(_)));
        had_room
    };
    in_spatial_order(octree, misfits.into_iter().map(|(_, task)| task).take_while(is_afforded).collect())
}

/// The regions to split and the cubes to join, each with its urgency. No two overlap.
fn misfits(octree: &Octree, detail: &Detail) -> impl Iterator<Item = (f64, Task)> {
    let is_within_join = |key| lineage(octree, key).skip(1).any(|key| detail.join_urgency(key).is_some());
    let all = octree.contents().filter_map(|(key, content)| match content {
        Content::Split => Some((detail.join_urgency(key)?, Task::Whole(key))),
        Content::Region(placed) if placed.ranges.surfels.is_empty() => None,
        Content::Region(_) => Some((detail.split_urgency(key)?, Task::Split(key))),
    });
    all.filter(move |(_, task)| !is_within_join(task.key()))
}

/// A region, and then each that holds it, up to the root's.
fn lineage(octree: &Octree, key: RegionKey) -> impl Iterator<Item = RegionKey> {
    let all = std::iter::successors(Some(key), |&key| Some(octree.levels.parent(key)));
    all.take_while(|key| key.lod <= octree.pages.root().lod)
}

/// The fragments that building a cube is expected to cut, from those that it has now.
fn work(octree: &Octree, key: RegionKey, splits: bool) -> u64 {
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
