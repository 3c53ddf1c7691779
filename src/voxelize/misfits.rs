//! The regions that are finer or coarser than the cameras want, and which of them a job takes.

use super::{
    detail::Detail,
    tasks::{self, Task},
};
use crate::octree::{Content, Octree, RegionKey};

/// The tasks that bring every region to its level of detail at once.
pub fn for_detail(octree: &Octree, detail: &Detail) -> Vec<Task> {
    let fully = |(_, task)| if let Task::Split(key) = task { Task::Refine(key) } else { task };
    tasks::in_spatial_order(octree, all(octree, detail).map(fully).collect())
}

/// The regions to split and the cubes to join, each with its urgency. No two overlap.
fn all(octree: &Octree, detail: &Detail) -> impl Iterator<Item = (f64, Task)> {
    octree.contents().filter_map(|(key, content)| misfit(octree, detail, key, content))
}

fn misfit(octree: &Octree, detail: &Detail, key: RegionKey, content: &Content) -> Option<(f64, Task)> {
    let found = match content {
        Content::Split => (detail.join_urgency(key)?, Task::Whole(key)),
        Content::Region(placed) if placed.ranges.surfels.is_empty() => return None,
        Content::Region(_) => (detail.split_urgency(key)?, Task::Split(key)),
    };
    tasks::lineage(octree, key).skip(1).all(|key| detail.join_urgency(key).is_none()).then_some(found)
}

/// What one job may do for the cameras.
#[derive(Clone, Copy)]
pub struct Quota {
    pub fragments: u64,
    /// Each page in which regions are joined needs new skip distances, so a small job joins in only one.
    pub joins_in_one_page: bool,
    pub may_split: bool,
}

/// The tasks that the last search of the whole octree found and no job has taken, the most urgent first.
#[derive(Default)]
pub struct Misfits(Vec<Task>);

impl Misfits {
    pub fn find(octree: &Octree, detail: &Detail) -> Self {
        let mut found = Vec::from_iter(all(octree, detail));
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self(found.into_iter().map(|(_, task)| task).collect())
    }

    /// The most urgent that are still wanted and that `quota` allows. There is at least one, if any is wanted.
    pub fn take(&mut self, octree: &Octree, detail: &Detail, quota: Quota) -> Vec<Task> {
        let (mut taken, mut spent, mut page) = (Vec::new(), 0, None);
        self.0.retain(|&task| {
            let (key, splits) = (task.key(), matches!(task, Task::Split(_)));
            let (own_page, _) = octree.levels.page_of(key);
            let is_barred = if splits { !quota.may_split } else { page.is_some_and(|page| page != own_page) };
            if spent >= quota.fragments.max(1) || is_barred {
                return true;
            }
            let now = octree.content(key).and_then(|content| misfit(octree, detail, key, content));
            if now.is_some_and(|(_, wanted)| wanted == task) {
                page = page.or((quota.joins_in_one_page && !splits).then_some(own_page));
                spent += tasks::work(octree, key, splits);
                taken.push(task);
            }
            false
        });
        tasks::in_spatial_order(octree, taken)
    }
}
