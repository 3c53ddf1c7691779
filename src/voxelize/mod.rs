//! Turns a scene into octree regions, and later only the regions that its changes touch.
//!
//! Triangles are binned by region. Each region is then built alone, from its triangles in a fixed
//! order, so the result depends neither on the threads nor on the edits that led to the scene.

mod bins;
mod fit;
mod focus;
mod fragments;
mod leaf;
mod nodes;
mod paint;
mod probes;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeSet,
    fmt,
    ops::ControlFlow,
    sync::{Mutex, MutexGuard, PoisonError},
};

use glam::UVec3;
use rayon::prelude::*;

use crate::{
    math::morton,
    octree::{Cascades, Counts, Levels, Octree, Region, RegionKey},
    scene::{Change, Scene},
};
use bins::Bins;
pub use fit::Coverage;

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

/// An octree, with what it takes to keep it in step with its scene.
#[derive(Clone, Debug)]
pub struct Voxelizer {
    pub octree: Octree,
    /// The scene as the octree has it.
    pub scene: Scene,
    coverage: Coverage,
    bins: Bins,
    spare: Spare,
}

impl Voxelizer {
    /// Voxelizes `scene`. `watch` can end the build early, with a reason.
    pub fn build<Stop>(
        scene: &Scene,
        levels: Levels,
        coverage: Coverage,
        watch: impl FnMut(Progress) -> ControlFlow<Stop>,
    ) -> Result<Self, Stop> {
        Self::build_in(scene, levels, coverage, fit::cascades(scene, coverage, levels, 0.0), watch)
    }

    fn build_in<Stop>(
        scene: &Scene,
        levels: Levels,
        coverage: Coverage,
        cascades: Cascades,
        mut watch: impl FnMut(Progress) -> ControlFlow<Stop>,
    ) -> Result<Self, Stop> {
        let (octree, bins) = (Octree::new(levels, cascades), Bins::new(levels, cascades));
        let mut voxelizer = Self { octree, scene: scene.clone(), coverage, bins, spare: Spare::default() };
        let mut keys = voxelizer.bins.add(scene, &scene.changes_since(&Scene::default()));
        if levels.collapse < levels.region {
            let regions = levels.index_side().pow(3) * cascades.iter().count() as u32;
            keys.extend((0..regions).map(RegionKey));
        }
        let curve = |key: RegionKey| {
            let (cascade, cell) = levels.region_place(key);
            (cascade as u32) << 30 | morton::encode(cell)
        };
        // Scattered, so that the first batches foretell the size of the whole; but by eights, which
        // find each other's vertices and texels in the cache.
        let mut keys = Vec::from_iter(keys);
        keys.sort_by_cached_key(|&key| ((curve(key) >> 3).wrapping_mul(0x9e37_79b9), key));
        let (mut edits, mut counts) = (Vec::with_capacity(keys.len()), voxelizer.octree.counts());
        for batch in keys.chunks(BATCH) {
            let built = voxelizer.build_regions(batch);
            counts = built.iter().fold(counts, |counts, (_, region)| counts.plus(region));
            edits.extend(built);
            if let ControlFlow::Break(stop) =
                watch(Progress { done: edits.len() as f64 / keys.len() as f64, counts })
            {
                return Err(stop);
            }
        }
        voxelizer.spare = Spare::default();
        // Neighbours in space become neighbours in memory.
        edits.sort_by_cached_key(|&(key, _)| curve(key));
        voxelizer.octree.apply(edits);
        voxelizer.octree.successions = Vec::new();
        Ok(voxelizer)
    }

    /// Brings the octree up to `scene`, given its `changes` since `self.scene`. Returns the regions
    /// that were built again, or `None` if something left the grid and all was built on a wider one.
    pub fn update(&mut self, scene: &Scene, changes: &[Change]) -> Option<Vec<RegionKey>> {
        let (levels, cascades) = (self.octree.levels, self.octree.cascades);
        if changes.iter().any(|change| !fit::holds(cascades, levels, change.bounds_in(scene))) {
            let wider = fit::cascades(scene, self.coverage, levels, fit::ROOM_TO_MOVE);
            if wider != cascades {
                let Ok(rebuilt) =
                    Self::build_in::<std::convert::Infallible>(scene, levels, self.coverage, wider, |_| {
                        ControlFlow::Continue(())
                    });
                *self = rebuilt;
                return None;
            }
        }
        let mut touched: BTreeSet<RegionKey> = self.bins.remove(&self.scene, changes);
        touched.extend(self.bins.add(scene, changes));
        self.scene = scene.clone();
        let touched = Vec::from_iter(touched);
        if !touched.is_empty() {
            let edits = self.build_regions(&touched);
            self.octree.apply(edits);
        }
        Some(touched)
    }

    fn build_regions(&self, keys: &[RegionKey]) -> Vec<(RegionKey, Region)> {
        let build = |&key: &RegionKey| {
            let place = Place::new(self.octree.levels, self.octree.cascades, key);
            let (mut fragments, mut leaves) = self.spare.lock().pop().unwrap_or_default();
            fragments.cut(&self.scene, self.bins.get(key), &place);
            leaves.gather(&fragments);
            let (probes, anchors) = probes::assign(&mut leaves, &place);
            let region = Region { probes, anchors, ..nodes::assemble(&leaves, &fragments, &place) };
            self.spare.lock().push((fragments, leaves));
            (key, region)
        };
        keys.par_iter().with_max_len(1).map(build).collect()
    }
}

/// Working memory, one set for each thread, that is kept from one region to the next.
#[derive(Default)]
struct Spare(Mutex<Vec<(fragments::Fragments, leaf::Leaves)>>);

impl Spare {
    fn lock(&self) -> MutexGuard<'_, Vec<(fragments::Fragments, leaf::Leaves)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Spare {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Spare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Spare")
    }
}

/// Where the region being built lies. Its own coordinates are leaves from its least corner.
struct Place {
    levels: Levels,
    cascades: Cascades,
    cascade: usize,
    /// In leaves of its cascade.
    corner: UVec3,
}

impl Place {
    fn new(levels: Levels, cascades: Cascades, key: RegionKey) -> Self {
        let (cascade, cell) = levels.region_place(key);
        Self { levels, cascades, cascade, corner: cell << levels.region }
    }

    /// Leaves along a side.
    fn size(&self) -> u32 {
        1 << self.levels.region
    }
}
