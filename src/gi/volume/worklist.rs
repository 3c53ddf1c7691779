//! Which items a pass runs on: those that an edit touched, and its turn of all the others.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::gpu::resources;

/// A gradual change reaches every item within this many updates, far fewer than a pixel's history.
const TURNS: u32 = 4;

/// How soon every item has to be run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Never,
    InTurns,
    Now,
}

/// Deals all items out over a few updates.
#[derive(Debug, Default)]
pub struct Rota {
    turn: u32,
    owed: u32,
}

impl Rota {
    /// This update's part of `all`, which is empty when nothing is owed.
    pub fn take(&mut self, urgency: Urgency, all: Range<u32>) -> Range<u32> {
        self.owed = match urgency {
            Urgency::Never => self.owed,
            Urgency::InTurns => TURNS,
            Urgency::Now => 0,
        };
        if self.owed == 0 {
            return if urgency == Urgency::Now { all } else { 0..0 };
        }
        (self.owed, self.turn) = (self.owed - 1, (self.turn + 1) % TURNS);
        let bound = |turn: u32| all.start + (all.len() as u32 * turn).div_ceil(TURNS);
        bound(self.turn)..bound(self.turn + 1)
    }

    pub fn is_done(&self) -> bool {
        self.owed == 0
    }
}

/// The start of `Worklist` in `shaders/lib/worklist.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct WorkCounts {
    pub listed: u32,
    pub run_start: u32,
    pub total: u32,
}

pub struct Worklist {
    pub buffer: wgpu::Buffer,
    queue: wgpu::Queue,
}

impl Worklist {
    /// `capacity` is the most items that can be listed.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, capacity: u64) -> Self {
        let bytes = size_of::<WorkCounts>() as u64 + 4 * capacity.max(1);
        Self { buffer: resources::storage(device, "worklist", bytes), queue: queue.clone() }
    }

    /// Sets the items for the next submit, and counts them.
    pub fn set(&self, listed: &[u32], run: Range<u32>) -> u32 {
        let listed: Vec<u32> = listed.iter().copied().filter(|item| !run.contains(item)).collect();
        let total = (listed.len() + run.len()) as u32;
        let counts = WorkCounts { listed: listed.len() as u32, run_start: run.start, total };
        if total > 0 {
            let bytes = [bytemuck::bytes_of(&counts), bytemuck::cast_slice(&listed)].concat();
            self.queue.write_buffer(&self.buffer, 0, &bytes);
        }
        total
    }
}
