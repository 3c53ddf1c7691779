//! Gives the leaves their direct light.

use bytemuck::{Pod, Zeroable};

use crate::{
    gi::{
        library::library,
        lights::MAX_LIGHTS,
        schedule::{self, BLOCK_SURFELS, Sum},
        stages::Stages,
    },
    gpu::graph::{Buffer, Graph, Groups, Handle, Shader},
};

const INJECT: Shader = Shader::new("gi/inject", library);

/// See `shaders/gi/inject.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Injection {
    pub adds_resting: u32,
    pub unused: u32,
    pub unused_pair: [u32; 2],
    pub chosen: [u32; MAX_LIGHTS / u32::BITS as usize],
}

/// A `Worklist` of `shaders/lib/worklist.wgsl`.
pub fn worklist(graph: &mut Graph, name: &'static str, items: &[u32]) -> Buffer {
    graph.upload(name, &[&[items.len() as u32], items].concat())
}

pub fn plan(graph: &mut Graph, stages: &Stages, planned: &schedule::Injection) {
    let resting = stages.demand.keeps_resting_light.then_some(Handle::Given("resting"));
    let (lit, base) = match (planned.sum, resting) {
        (Sum::Resting, Some(resting)) => (resting, None),
        _ => (Handle::Given("direct"), resting),
    };
    let mut injection = Injection { adds_resting: base.is_some().into(), ..Injection::zeroed() };
    planned
        .lights
        .iter()
        .for_each(|light| injection.chosen[(light / u32::BITS) as usize] |= 1 << (light % u32::BITS));
    let (injection, work) =
        (graph.uniform(&injection), worklist(graph, "blocks of surfels", &planned.blocks));
    let kernel = INJECT.kernel("main").with("LISTS_LIGHTS", stages.lists_lights());
    graph
        .dispatch("inject", kernel, Groups::threads(planned.blocks.len() as u32 * BLOCK_SURFELS))
        .read("injection", injection)
        .read("work", work)
        .read("resting", base)
        .write("lit", lit);
}
