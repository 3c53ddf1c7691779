//! Filters the leaves' light up the tree, into the bricks.

use super::storage::Storage;
use crate::{
    gi::{dispatch::Dispatcher, schedule::Filling},
    gpu::{Groups, LazyKernel, Named},
    octree::{FIRST_BRICK_LEVEL, Octree, TileOwner},
};

/// For each [`Filling`].
pub struct FilterPass([[LazyKernel; 3]; 2]);

impl FilterPass {
    pub fn new() -> Self {
        Self([Filling::Planar, Filling::All].map(|filling| {
            let overrides = [("ALL_NODES", f64::from(filling == Filling::All))];
            ["average_surfels", "average_children", "fill_bricks"]
                .map(|entry| LazyKernel::new("gi/filter", entry, &overrides))
        }))
    }

    pub fn encode(
        &self,
        dispatcher: &mut Dispatcher,
        storage: &Storage,
        octree: &Octree,
        filling: Filling,
        tiles: &[u32],
    ) {
        // Those that get a brick come first, and then those that only pass their mean up to one.
        let has = |tile: u32, flag| {
            filling == Filling::All || octree.pools.owners.items()[tile as usize].level & flag != 0
        };
        let averaged = tiles.iter().filter(|&&tile| has(tile, TileOwner::FEEDS_PLANAR));
        let (mut tiles, below): (Vec<u32>, Vec<_>) =
            averaged.partition(|&&tile| has(tile, TileOwner::PLANAR));
        let (levels, bricks) = (octree.levels, tiles.len() as u32);
        tiles.extend(below);
        if tiles.is_empty() {
            return;
        }
        let [average_surfels, average_children, fill_bricks] = &self.0[filling as usize];
        let (work, count): (Named, _) = (("work", &storage.tile_list), tiles.len() as u32);
        dispatcher.write_worklist(&storage.tile_list, &tiles);
        // No node above a region is planar.
        for level in FIRST_BRICK_LEVEL..=if filling == Filling::All { levels.page } else { levels.region } {
            let (kernel, threads) = if level == FIRST_BRICK_LEVEL {
                (average_surfels, count)
            } else {
                (average_children, filling.directions() * count)
            };
            let level = dispatcher.bindings.uniform(&level);
            dispatcher.run("filter", kernel, &[("swept_level", &level), work], Groups::Threads(threads));
        }
        dispatcher.run(
            "bricks",
            fill_bricks,
            &[work, ("brick_corners", &storage.bricks)],
            Groups::Threads(8 * bricks),
        );
    }
}
