//! The passes that light a volume, in the order that they run.

use super::{bounce, filter, inject, shadows};
use crate::{
    gi::stages::{Stages, Work},
    gpu::graph::Graph,
};

pub fn plan(stages: &Stages, Work { patches, plan, .. }: &Work) -> Graph {
    let mut graph = Graph::default();
    shadows::plan(&mut graph, stages, patches);
    graph.lighting(|graph| {
        plan.injections.iter().for_each(|injection| inject::plan(graph, stages, injection));
        bounce::inherit(graph, stages, &plan.successions);
        bounce::plan(graph, stages, &plan.bounce);
        filter::plan(graph, stages, &plan.tiles);
    });
    // A camera that moves on must not have to wait for a kernel.
    if !stages.pace.waits || !stages.voxels.voxelizer.speeds.are_zero() {
        shadows::expect(&mut graph, stages);
        bounce::expect(&mut graph);
        filter::expect(&mut graph, stages);
    }
    graph
}
