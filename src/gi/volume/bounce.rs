//! Further bounces. Probes trace the cones that were planned for them, and feed the result back.
//!
//! With a counted number of bounces their light has one layer for each, refined in turn; otherwise one
//! layer feeds itself.

use bytemuck::{Pod, Zeroable};

use super::{grid::Grid, storage::Storage};
use crate::{
    gi::{
        dispatch::Dispatcher,
        schedule::Bounce,
        settings::{Cones, UNREFLECTED},
    },
    gpu::{Groups, LazyKernel, Named},
    octree::Succession,
};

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

pub struct BouncePass {
    /// For cones from the lobe, towards emitters, and towards lamps.
    trace: [LazyKernel; 3],
    blend: LazyKernel,
    inherit: [LazyKernel; 2],
}

impl BouncePass {
    pub fn new() -> Self {
        let kernel = |entry| LazyKernel::new("gi/bounce", entry, &[]);
        Self {
            trace: ["trace_lobes", "trace_emitters", "trace_lamps"].map(kernel),
            blend: kernel("blend"),
            inherit: ["fetch_predecessors", "store_successors"].map(kernel),
        }
    }

    /// Gives new probes the light of those that they replace.
    pub fn inherit(&self, dispatcher: &mut Dispatcher, storage: &Storage, successions: &[Succession]) {
        if successions.is_empty() {
            return;
        }
        dispatcher.write(&storage.successions, successions);
        let job_count = successions.len() as u32;
        for layer in 0..storage.bounce_layers {
            let round = dispatcher.bindings.uniform(&Round {
                job_count,
                refined: storage.layer_start(layer),
                ..Round::default()
            });
            let own: [Named; 2] = [("round", &round), ("jobs", &storage.successions)];
            self.inherit
                .iter()
                .for_each(|kernel| dispatcher.run("bounce", kernel, &own, Groups::Threads(job_count)));
        }
    }

    pub fn encode(
        &self,
        dispatcher: &mut Dispatcher,
        storage: &Storage,
        grid: &Grid,
        cones: &Cones,
        planned: &Bounce,
    ) {
        if planned.jobs.is_empty() {
            return;
        }
        dispatcher.write(&storage.probe_jobs, &planned.jobs);
        let kernels = self.trace.iter().zip([true, grid.emitter_count > 0, grid.lamp_slots > 0]);
        for rounds_done in 0..=planned.further_rounds {
            let job_count = if rounds_done == 0 { planned.jobs.len() as u32 } else { planned.travelling };
            for layer in 0..storage.bounce_layers {
                let round = dispatcher.bindings.uniform(&Round {
                    job_count,
                    cone_count: planned.cone_count,
                    rounds_done,
                    seed: cones.seed.wrapping_mul(0x9e37_79b9).wrapping_add(layer << 24),
                    source: match cones.bounces {
                        None => 0,
                        Some(_) => {
                            layer.checked_sub(1).map_or(UNREFLECTED, |below| storage.layer_start(below))
                        }
                    },
                    refined: storage.layer_start(layer),
                });
                let own: [Named; 2] = [("round", &round), ("jobs", &storage.probe_jobs)];
                for (kernel, _) in kernels.clone().filter(|&(_, is_needed)| is_needed) {
                    dispatcher.run("bounce", kernel, &own, Groups::Threads(job_count * planned.cone_count));
                }
                dispatcher.run("bounce", &self.blend, &own, Groups::Threads(job_count));
            }
        }
    }
}
