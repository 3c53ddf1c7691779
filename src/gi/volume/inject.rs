//! Gives the leaves their direct light. With many lights, the sum of those that rest is kept, so
//! that a frame pays only for the ones that changed.

use bytemuck::{Pod, Zeroable};

use super::{
    atlas::{LightKey, MAX_LIGHTS},
    storage::{self, Storage},
    worklist::{Rota, Urgency, Worklist},
};
use crate::{
    gi::{
        dispatch::{Dispatcher, Uniforms},
        memory::BLOCK_SHEETS,
    },
    gpu::{Groups, Kernel, Named},
};

/// Updates for which a light that has changed is expected to change again.
const RESTLESS_UPDATES: u64 = 30;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Injection {
    pub light_count: u32,
    pub adds_resting: u32,
    pub sheet_count: u32,
    pub unused: u32,
    pub chosen: [u32; MAX_LIGHTS],
}

/// What has to be lit again.
pub struct Relight<'a> {
    /// The lights that shine, in the order of their records.
    pub lights: &'a [LightKey],
    /// Lights that are new, gone or different.
    pub changed: &'a [LightKey],
    /// Whether they have only drifted.
    pub is_gradual: bool,
    /// The blocks of sheets that are new or under changed shadows, or `None` for all.
    pub blocks: Option<Vec<u32>>,
    pub sheet_count: u32,
}

pub struct Injector {
    resting: Option<wgpu::TextureView>,
    /// The lights that are left out of `resting`, and the update in which each last changed.
    moving: Vec<(LightKey, u64)>,
    updates: u64,
    pub rota: Rota,
    /// For the resting lights, and for the moving ones.
    worklists: [Worklist; 2],
    uniforms: Uniforms<Injection>,
}

impl Injector {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, storage: &Storage, keeps_resting: bool) -> Self {
        let blocks = storage.capacity.sheets / u64::from(BLOCK_SHEETS);
        Self {
            resting: keeps_resting.then(|| storage::array(device, "resting", storage.capacity.sheets)),
            moving: Vec::new(),
            updates: 0,
            rota: Rota::default(),
            worklists: [(); 2].map(|()| Worklist::new(device, queue, blocks)),
            uniforms: Uniforms::new(device, queue),
        }
    }

    pub fn keeps_resting(&self) -> bool {
        self.resting.is_some()
    }

    /// Notes the lights that changed, and tells whether the resting ones are no longer the same.
    fn sort_lights(&mut self, changed: &[LightKey]) -> bool {
        self.updates += 1;
        let has_newcomer = changed.iter().any(|key| self.moving.iter().all(|(moving, _)| moving != key));
        self.moving.retain(|(key, last)| {
            !changed.contains(key) && (!has_newcomer || last + RESTLESS_UPDATES > self.updates)
        });
        self.moving.extend(changed.iter().map(|&key| (key, self.updates)));
        has_newcomer
    }

    pub fn encode(
        &mut self,
        kernel: &Kernel,
        dispatcher: &mut Dispatcher,
        storage: &Storage,
        relight: Relight,
    ) {
        let has_new_resting = if relight.blocks.is_some() {
            self.sort_lights(relight.changed)
        } else {
            self.moving.clear();
            true
        };
        let urgency = match relight.changed {
            _ if has_new_resting => Urgency::Now,
            [] => Urgency::Never,
            _ if relight.is_gradual => Urgency::InTurns,
            _ => Urgency::Now,
        };
        let (all, touched) =
            (0..relight.sheet_count.div_ceil(BLOCK_SHEETS), relight.blocks.unwrap_or_default());
        let runs = [if has_new_resting { all.clone() } else { 0..0 }, self.rota.take(urgency, all)];
        let is_moving =
            |key: &LightKey| self.resting.is_none() || self.moving.iter().any(|(moving, _)| moving == key);
        self.uniforms.begin_frame();
        for (moving, run) in [false, true].into_iter().zip(runs) {
            let Some(lit) = (if moving { Some(&storage.direct) } else { self.resting.as_ref() }) else {
                continue;
            };
            let worklist = &self.worklists[usize::from(moving)];
            let blocks = worklist.set(&touched, run);
            if blocks == 0 {
                continue;
            }
            let base = self.resting.as_ref().filter(|_| moving);
            let (adds_resting, sheet_count) = (base.is_some().into(), relight.sheet_count);
            let mut injection = Injection { adds_resting, sheet_count, ..Injection::zeroed() };
            for (_, index) in relight.lights.iter().zip(0..).filter(|(key, _)| is_moving(key) == moving) {
                injection.chosen[injection.light_count as usize] = index;
                injection.light_count += 1;
            }
            // Where nothing is added, any array that is not being written can stand there.
            let resting = base.unwrap_or(&storage.emitters);
            let injection = self.uniforms.push(&injection);
            let own: [Named; 4] =
                [("injection", &injection), ("work", &worklist.buffer), ("resting", resting), ("lit", lit)];
            dispatcher.run("inject", kernel, &own, Groups::Threads(blocks * BLOCK_SHEETS));
        }
    }
}
