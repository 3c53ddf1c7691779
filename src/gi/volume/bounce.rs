//! Further bounces. Probes trace the cones that were planned for them, and feed the result back.
//!
//! With a counted number of bounces their light has one layer for each, refined in turn; otherwise one
//! layer feeds itself.

use bytemuck::{Pod, Zeroable};

use crate::{
    gi::{library::library, memory, schedule::Bounce, settings::UNREFLECTED, stages::Stages},
    gpu::graph::{Buffer, Graph, Groups, Shader},
    octree::Succession,
};

const BOUNCE: Shader = Shader::new("gi/bounce", library);
const PROBE_JOBS: Shader = Shader::new("gi/probe_jobs", library);
const INHERITING: [&str; 2] = ["fetch_predecessors", "store_successors"];

/// See `shaders/gi/bounce.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Round {
    pub job_count: u32,
    pub cone_count: u32,
    pub rounds_done: u32,
    pub seed: u32,
    pub source: u32,
    pub refined: u32,
}

/// Gives new probes the light of those that they replace.
pub fn inherit(graph: &mut Graph, stages: &Stages, successions: &[Succession]) {
    if successions.is_empty() {
        return;
    }
    let (jobs, job_count) = (graph.upload("successions", successions), successions.len() as u32);
    for layer in 0..stages.demand.bounce_layers {
        let round = graph.uniform(&Round {
            job_count,
            refined: memory::layer_start(stages.capacity, layer),
            ..Round::default()
        });
        for entry in INHERITING {
            graph
                .dispatch("bounce", BOUNCE.kernel(entry), Groups::threads(job_count))
                .read("round", round)
                .read("jobs", jobs);
        }
    }
}

pub fn expect(graph: &mut Graph) {
    INHERITING.into_iter().for_each(|entry| graph.expect(BOUNCE.kernel(entry)));
}

fn list_jobs(graph: &mut Graph, planned: &Bounce) -> Buffer {
    let counts = graph.uniform(&[planned.runs.len() as u32, planned.job_count]);
    let runs = graph.upload("probe runs", &planned.runs);
    let jobs = graph.buffer("probe jobs", u64::from(planned.job_count) * size_of::<[u32; 2]>() as u64);
    graph
        .dispatch("bounce", PROBE_JOBS.kernel("main"), Groups::threads(planned.job_count))
        .read("counts", counts)
        .read("runs", runs)
        .write("jobs", jobs);
    jobs
}

pub fn plan(graph: &mut Graph, stages: &Stages, planned: &Bounce) {
    if planned.job_count == 0 {
        return;
    }
    let (jobs, cones) = (list_jobs(graph, planned), &stages.cones);
    let kinds = [
        ("trace_lobes", true),
        ("trace_emitters", stages.has_emitters()),
        ("trace_lamps", stages.has_unmapped_lamps()),
    ];
    for rounds_done in 0..=planned.further_rounds {
        let job_count = if rounds_done == 0 { planned.job_count } else { planned.travelling };
        for layer in 0..stages.demand.bounce_layers {
            let round = graph.uniform(&Round {
                job_count,
                cone_count: planned.cone_count,
                rounds_done,
                seed: cones.seed.wrapping_mul(0x9e37_79b9).wrapping_add(layer << 24),
                source: match cones.bounces {
                    None => 0,
                    Some(_) => layer
                        .checked_sub(1)
                        .map_or(UNREFLECTED, |below| memory::layer_start(stages.capacity, below)),
                },
                refined: memory::layer_start(stages.capacity, layer),
            });
            let run = |graph: &mut Graph, kernel, threads| {
                graph
                    .dispatch("bounce", kernel, Groups::threads(threads))
                    .read("round", round)
                    .read("jobs", jobs);
            };
            for (entry, _) in kinds.into_iter().filter(|&(_, is_needed)| is_needed) {
                graph.count_cones((job_count * planned.cone_count).into());
                run(
                    graph,
                    stages.exactness().specialize(BOUNCE.kernel(entry)),
                    job_count * planned.cone_count,
                );
            }
            run(graph, BOUNCE.kernel("blend"), job_count);
        }
    }
}
