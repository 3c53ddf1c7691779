//! Gives the leaves their direct light. With many lights, the sum of those that rest is kept, so
//! that a frame pays only for the ones that changed.

use bytemuck::{Pod, Zeroable};

use super::{
    atlas::{LightKey, MAX_LIGHTS},
    storage::{self, Storage},
};
use crate::{
    gi::{
        dispatch::{Dispatcher, Uniforms},
        memory::BLOCK_SHEETS,
    },
    gpu::{Groups, Kernel, resources},
};

/// Updates for which a light that has changed is expected to change again.
const RESTLESS_UPDATES: u64 = 30;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Injection {
    pub light_count: u32,
    pub block_count: u32,
    pub adds_resting: u32,
    pub sheet_count: u32,
    pub chosen: [u32; MAX_LIGHTS],
}

/// What has to be lit again.
pub struct Relight<'a> {
    /// The lights that shine, in the order of their records.
    pub lights: &'a [LightKey],
    /// Lights that are new, gone or different.
    pub changed: &'a [LightKey],
    /// The blocks of sheets that are new or under changed shadows, or `None` for all.
    pub blocks: Option<Vec<u32>>,
    pub sheet_count: u32,
}

pub struct Injector {
    resting: Option<wgpu::TextureView>,
    /// The lights that are left out of `resting`, and the update in which each last changed.
    moving: Vec<(LightKey, u64)>,
    updates: u64,
    every_block: wgpu::Buffer,
    some_blocks: wgpu::Buffer,
    uniforms: Uniforms<Injection>,
    queue: wgpu::Queue,
}

impl Injector {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, storage: &Storage, keeps_resting: bool) -> Self {
        let blocks: Vec<u32> = (0..storage.capacity.sheets as u32 / BLOCK_SHEETS).collect();
        let [every_block, some_blocks] =
            [(); 2].map(|()| resources::storage(device, "blocks", 4 * blocks.len() as u64));
        queue.write_buffer(&every_block, 0, bytemuck::cast_slice(&blocks));
        Self {
            resting: keeps_resting.then(|| storage::array(device, "resting", storage.capacity.sheets)),
            moving: Vec::new(),
            updates: 0,
            every_block,
            some_blocks,
            uniforms: Uniforms::new(device, queue),
            queue: queue.clone(),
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
        self.uniforms.begin_frame();
        let every = (&self.every_block, relight.sheet_count.div_ceil(BLOCK_SHEETS));
        let touched = relight.blocks.as_ref().map_or(every, |blocks| {
            self.queue.write_buffer(&self.some_blocks, 0, bytemuck::cast_slice(blocks));
            (&self.some_blocks, blocks.len() as u32)
        });
        let is_moving =
            |key: &LightKey| self.resting.is_none() || self.moving.iter().any(|(moving, _)| moving == key);
        let mut run = |moving: bool, (blocks, block_count): (&wgpu::Buffer, u32), lit: &wgpu::TextureView| {
            let base = self.resting.as_ref().filter(|_| moving);
            let adds_resting = base.is_some().into();
            let mut injection = Injection {
                block_count,
                adds_resting,
                sheet_count: relight.sheet_count,
                ..Injection::zeroed()
            };
            for (_, index) in relight.lights.iter().zip(0..).filter(|(key, _)| is_moving(key) == moving) {
                injection.chosen[injection.light_count as usize] = index;
                injection.light_count += 1;
            }
            // Where nothing is added, any array that is not being written can stand there.
            let resting = base.unwrap_or(&storage.emitters);
            let injection = self.uniforms.push(&injection);
            let own: [crate::gpu::Named; 4] =
                [("injection", &injection), ("blocks", blocks), ("resting", resting), ("lit", lit)];
            dispatcher.run("inject", kernel, &own, Groups::Threads(block_count * BLOCK_SHEETS));
        };
        if let Some(resting) = &self.resting {
            run(false, if has_new_resting { every } else { touched }, resting);
        }
        run(true, if relight.changed.is_empty() { touched } else { every }, &storage.direct);
    }
}
