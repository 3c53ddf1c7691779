//! Carries tasks out, on all cores.
//!
//! Each region is built alone, from its triangles in a fixed order, so the result depends neither on
//! the threads nor on the edits that led to the scene.

use std::{
    ops::ControlFlow,
    sync::{Mutex, PoisonError},
};

use rayon::prelude::*;

use super::{
    detail::Detail, fragments::Fragments, index::SceneIndex, leaves::Leaves, nodes, place::Place,
    probes::Probes, reuse::Reuse, tasks::Task,
};
use crate::octree::{Counts, Levels, PageKey, Region, RegionKey, Replacement};

/// Regions built between two reports of progress.
const BATCH: usize = 512;

/// How far a build has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The share of the regions that is done. They are a fair sample of the whole.
    pub done: f64,
    /// What they hold.
    pub counts: Counts,
}

type Workspace = (Fragments, Leaves, Probes);

/// Working memory that is not in use. It grows to one set for each thread.
#[derive(Default)]
pub struct Workspaces(Mutex<Vec<Workspace>>);

/// All that building needs.
#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub levels: Levels,
    pub index: &'a SceneIndex,
    pub detail: &'a Detail,
    pub reuse: &'a Reuse,
    pub workspaces: &'a Workspaces,
}

impl Builder<'_> {
    /// One replacement for each task. `watch` can end the build early, with a reason.
    pub fn run<Stop>(
        self,
        tasks: &[Task],
        mut watch: impl FnMut(Progress) -> ControlFlow<Stop>,
    ) -> Result<Vec<Replacement>, Stop> {
        let keys: Vec<_> = tasks.par_iter().with_min_len(32).map(|&task| self.regions_of(task)).collect();
        let unbuilt = |(task, keys): (&Task, Vec<RegionKey>)| Replacement {
            key: task.key(),
            regions: keys.into_iter().map(|key| (key, Region::default())).collect(),
        };
        let mut replacements: Vec<_> = tasks.iter().zip(keys).map(unbuilt).collect();

        // Scattered, so that the first batches foretell the size of the whole; but by eights, which
        // find each other's vertices and texels in the cache.
        let mut all: Vec<_> = replacements.iter_mut().flat_map(|new| &mut new.regions).zip(0u32..).collect();
        all.sort_by_key(|&(_, number)| (number >> 3).wrapping_mul(0x9e37_79b9));
        let (total, mut done, mut counts) = (all.len(), 0, Counts::default());
        let lock = || self.workspaces.0.lock().unwrap_or_else(PoisonError::into_inner);
        for batch in all.chunks_mut(BATCH) {
            batch.par_iter_mut().with_max_len(1).for_each(|((key, region), _)| {
                let mut memory = lock().pop().unwrap_or_default();
                *region = self.build(*key, &mut memory);
                lock().push(memory);
            });
            counts = batch.iter().fold(counts, |counts, ((_, region), _)| counts.plus(region.counts()));
            done += batch.len();
            if let ControlFlow::Break(stop) = watch(Progress { done: done as f64 / total as f64, counts }) {
                return Err(stop);
            }
        }
        Ok(replacements)
    }

    fn regions_of(self, task: Task) -> Vec<RegionKey> {
        let (key, levels) = (task.key(), self.levels);
        let bounds = levels.region_bounds(key);
        // With a minimum level, the first page has regions even where it is empty.
        let is_kept = levels.collapse < levels.region
            && bounds.padded(-0.25).touches(levels.page_bounds(PageKey::FIRST));
        let is_touched = self.index.touches(bounds);
        let children = |task: fn(RegionKey) -> Task| {
            levels.children(key).into_iter().flat_map(|child| self.regions_of(task(child))).collect()
        };
        match task {
            _ if !is_touched && !is_kept => Vec::new(),
            Task::Split(_) => children(Task::Whole),
            Task::Refine(_) if (is_touched || key.lod > 0) && self.detail.split_urgency(key).is_some() => {
                children(Task::Refine)
            }
            _ => vec![key],
        }
    }

    fn build(self, key: RegionKey, (fragments, leaves, probes): &mut Workspace) -> Region {
        let place = Place::new(self.levels, key);
        self.reuse.gather(key, self.index, &place, fragments, leaves);
        let mut region = nodes::assemble(leaves, &place);
        probes.assign(leaves, &place, &mut region);
        region
    }
}
