//! Filters the leaves' light up the tree, into the bricks.

use std::ops::Range;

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

pub fn plan(graph: &mut Graph, stages: &Stages, ranges: &[Range<u32>]) {
    let (octree, filling) = (stages.octree(), stages.filling());
    // Those that get a brick come first, and then those that only pass their mean up to one.
    let always = if filling == Filling::All { TileOwner::PLANAR } else { 0 };
    let most = ranges.iter().map(ExactSizeIterator::len).sum::<usize>();
    let ([mut tiles, mut below], mut bricks, mut others) = ([(); 2].map(|()| vec![0; most]), 0, 0);
    for range in ranges {
        let owners = &octree.pools.owners.items()[range.start as usize..range.end as usize];
        // Both lists are written and at most one grows, since a branch on these flags could not be predicted.
        for (tile, owner) in range.clone().zip(owners) {
            let has = |flag| (owner.level | always) & flag != 0;
            (tiles[bricks], below[others]) = (tile, tile);
            bricks += usize::from(has(TileOwner::PLANAR));
            others += usize::from(has(TileOwner::FEEDS_PLANAR) & !has(TileOwner::PLANAR));
        }
    }
    tiles.truncate(bricks);
    tiles.extend(&below[..others]);
    let (levels, bricks) = (octree.levels, bricks as u32);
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
