//! Filters the leaves' light up the tree, into the bricks.

use super::inject::worklist;
use crate::{
    gi::{library::library, schedule::Filling, stages::Stages},
    gpu::graph::{Graph, Groups, Handle, Kernel, Shader},
    octree::{FIRST_BRICK_LEVEL, TileOwner},
};

const FILTER: Shader = Shader::new("gi/filter", library);

fn kernels(filling: Filling) -> [Kernel; 3] {
    ["average_surfels", "average_children", "fill_bricks"]
        .map(|entry| FILTER.kernel(entry).with("ALL_NODES", filling == Filling::All))
}

pub fn expect(graph: &mut Graph, stages: &Stages) {
    kernels(stages.filling()).into_iter().for_each(|kernel| graph.expect(kernel));
}

pub fn plan(graph: &mut Graph, stages: &Stages, tiles: &[u32]) {
    let (octree, filling) = (stages.octree(), stages.filling());
    // Those that get a brick come first, and then those that only pass their mean up to one.
    let has = |tile: u32, flag| {
        filling == Filling::All || octree.pools.owners.items()[tile as usize].level & flag != 0
    };
    let averaged = tiles.iter().filter(|&&tile| has(tile, TileOwner::FEEDS_PLANAR));
    let (mut tiles, below): (Vec<u32>, Vec<_>) = averaged.partition(|&&tile| has(tile, TileOwner::PLANAR));
    let (levels, bricks) = (octree.levels, tiles.len() as u32);
    tiles.extend(below);
    if tiles.is_empty() {
        return;
    }
    let [average_surfels, average_children, fill_bricks] = kernels(filling);
    let (work, count) = (worklist(graph, "tiles", &tiles), tiles.len() as u32);
    // No node above a region is planar.
    for level in FIRST_BRICK_LEVEL..=if filling == Filling::All { levels.page } else { levels.region } {
        let (kernel, threads) = if level == FIRST_BRICK_LEVEL {
            (&average_surfels, count)
        } else {
            (&average_children, filling.directions() * count)
        };
        let level = graph.uniform(&level);
        graph
            .dispatch("filter", kernel.clone(), Groups::threads(threads))
            .read("swept_level", level)
            .read("work", work);
    }
    graph
        .dispatch("bricks", fill_bricks, Groups::threads(8 * bricks))
        .read("work", work)
        .write("brick_corners", Handle::Given("bricks"));
}
