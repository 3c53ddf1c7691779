//! Filters the leaves' light up the tree, into the bricks.

use super::storage::Storage;
use crate::{
    gi::{dispatch::Dispatcher, schedule::Filling},
    gpu::{Groups, LazyKernel, Named},
    octree::{FIRST_BRICK_LEVEL, Levels},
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
        levels: Levels,
        filling: Filling,
        tiles: &[u32],
    ) {
        if tiles.is_empty() {
            return;
        }
        let [average_surfels, average_children, fill_bricks] = &self.0[filling as usize];
        let (work, count): (Named, _) = (("work", &storage.tile_list), tiles.len() as u32);
        dispatcher.write_worklist(&storage.tile_list, tiles);
        // No node above a region is planar.
        for level in FIRST_BRICK_LEVEL..=if filling == Filling::All { levels.page } else { levels.region } {
            let (kernel, threads) = if level == FIRST_BRICK_LEVEL {
                (average_surfels, count)
            } else {
                (average_children, 6 * count)
            };
            let level = dispatcher.bindings.uniform(&level);
            dispatcher.run("filter", kernel, &[("swept_level", &level), work], Groups::Threads(threads));
        }
        dispatcher.run(
            "bricks",
            fill_bricks,
            &[work, ("brick_corners", &storage.bricks)],
            Groups::Threads(8 * count),
        );
    }
}
