//! Further bounces. Probes trace a budget of cones each frame, and feed the result back.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Upheaval;
use crate::{
    gi::{
        Cones, Quality,
        dispatch::{Dispatcher, Uniforms},
        memory::PROBE_LIGHT_BYTES,
    },
    gpu::{Groups, Kernel, Library, Named, resources},
    octree::Succession,
};

/// In place of a bounce's offset: faces reflect nothing.
pub const UNREFLECTED: u32 = u32::MAX;

/// Rounds after a reset that each replace the last, so that light travels one bounce a round.
const TRAVEL_ROUNDS: u32 = 10;
/// Later rounds are averaged, the k-th with this weight over k. Above 1 it also lets the rest of
/// the light arrive, by k to the power of this times the share that a bounce absorbs.
const AVERAGING_GAIN: f32 = 3.0;
/// From this round on the light only drifts, and a round that passes the budget takes several frames.
const STEADY_ROUND: u32 = TRAVEL_ROUNDS + 6;
/// A cold start runs this many rounds a frame until the light has travelled.
const COLD_ROUNDS: u32 = 4;
/// Bounds the work of one thread, for the sake of drivers' watchdogs.
const MAX_CONES: u32 = 32;
const MOST_FRAME_CONES: u32 = 2 << 20;
/// The light has settled after this many cones from each probe, or this many frames…
const SETTLED_CONES: u32 = 1024;
const SETTLED_FRAMES: u32 = 256;
/// …but not before this many rounds, by which a room of albedo 0.8 has 98% of its light.
const SETTLED_ROUNDS: u32 = 64;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Round {
    pub first_probe: u32,
    pub count: u32,
    pub cone_count: u32,
    pub cones_done: u32,
    pub seed: u32,
    pub source: u32,
    pub refined: u32,
    pub blend: f32,
}

/// How much a round traces.
#[derive(Clone, Copy)]
pub struct Budget {
    pub probe_count: u32,
    /// From each probe.
    pub cone_count: u32,
    /// Those that trace in one frame while the light is steady.
    pub steady_probes: u32,
}

impl Budget {
    /// Probes get a share of what the views trace, so that neither makes the other wait.
    pub fn new(quality: Quality, probe_count: u32, viewed_pixels: u32) -> Self {
        let least: u32 = quality.pick([12 << 10, 24 << 10, 128 << 10, 1 << 20]);
        let frame_cones = least.max(viewed_pixels / quality.pick([20, 10, 4, 1])).min(MOST_FRAME_CONES);
        // A power of two keeps each round's directions stratified.
        let cone_count = 1 << (2 * frame_cones / probe_count.max(1)).clamp(1, MAX_CONES).ilog2();
        let frames = (probe_count * cone_count).div_ceil(frame_cones).max(1);
        Self { probe_count, cone_count, steady_probes: probe_count.div_ceil(frames) }
    }
}

pub struct BouncePass {
    gather: Kernel,
    inherit: Kernel,
}

impl BouncePass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let kernel = |entry| Kernel::new(device, library, "gi/bounce", entry);
        Self { gather: kernel("main"), inherit: kernel("inherit") }
    }
}

/// The probes' light. With a counted number of bounces there is one layer for each, refined in
/// turn; otherwise one layer feeds itself.
pub struct Probes {
    pub light: wgpu::Buffer,
    next: wgpu::Buffer,
    successions: wgpu::Buffer,
    capacity: u32,
    bounces: Option<u32>,
    /// Rounds that each layer has had since its light was last disturbed.
    age: u32,
    rounds: u32,
    /// Where the round that is under way goes on.
    next_probe: u32,
    cones_done: u32,
    uniforms: Uniforms<Round>,
    queue: wgpu::Queue,
}

impl Probes {
    pub fn layers(bounces: Option<u32>) -> u32 {
        bounces.unwrap_or(1).clamp(1, Cones::MAX_BOUNCES)
    }

    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, capacity: u64, bounces: Option<u32>) -> Self {
        let layer_bytes = capacity * PROBE_LIGHT_BYTES;
        Self {
            light: resources::storage(device, "probe light", layer_bytes * u64::from(Self::layers(bounces))),
            next: resources::storage(device, "next probe light", layer_bytes),
            successions: resources::storage(device, "successions", capacity * size_of::<Succession>() as u64),
            capacity: capacity as u32,
            bounces,
            age: 0,
            rounds: 0,
            next_probe: 0,
            cones_done: 0,
            uniforms: Uniforms::new(device, queue),
            queue: queue.clone(),
        }
    }

    /// Carries on from `old`, which had less room.
    pub fn continue_from(&mut self, old: &Self, encoder: &mut wgpu::CommandEncoder) {
        if old.bounces == self.bounces && old.capacity <= self.capacity {
            for layer in 0..u64::from(Self::layers(self.bounces)) {
                encoder.copy_buffer_to_buffer(
                    &old.light,
                    layer * old.next.size(),
                    &self.light,
                    layer * self.next.size(),
                    old.next.size(),
                );
            }
            (self.age, self.rounds, self.cones_done) = (old.age, old.rounds, old.cones_done);
        }
    }

    pub fn bounces(&self) -> Option<u32> {
        self.bounces
    }

    /// What cones from the screen read.
    pub fn last_bounce(&self) -> u32 {
        if self.bounces == Some(0) { UNREFLECTED } else { (Self::layers(self.bounces) - 1) * self.capacity }
    }

    /// From one bounce to the next. Uncounted ones are all in one place.
    pub fn bounce_stride(&self) -> u32 {
        self.bounces.map_or(0, |_| self.capacity)
    }

    pub fn disturb(&mut self, upheaval: Upheaval) {
        self.age = self.age.min(match upheaval {
            Upheaval::Drift => STEADY_ROUND,
            Upheaval::Motion => TRAVEL_ROUNDS + 2,
            Upheaval::Reset => 0,
        });
    }

    /// The share of a round's estimate in the result.
    fn blend(&self) -> f32 {
        AVERAGING_GAIN / (AVERAGING_GAIN + self.age.saturating_sub(TRAVEL_ROUNDS) as f32)
    }

    /// Whether each round still replaces the last.
    pub fn is_travelling(&self) -> bool {
        self.age <= TRAVEL_ROUNDS + 1
    }

    pub fn is_settled(&self, budget: Budget) -> bool {
        let frames_in_round = budget.probe_count.div_ceil(budget.steady_probes.max(1)).max(1);
        let rounds =
            (SETTLED_CONES / budget.cone_count).min(SETTLED_FRAMES / frames_in_round).max(SETTLED_ROUNDS);
        self.bounces == Some(0) || self.age >= rounds
    }

    pub fn begin_frame(&mut self) {
        self.uniforms.begin_frame();
    }

    /// Gives the probes of rebuilt regions the light of those that they replace.
    pub fn inherit(&mut self, pass: &BouncePass, dispatcher: &mut Dispatcher, successions: &[Succession]) {
        let successions = &successions[..successions.len().min(self.capacity as usize)];
        self.queue.write_buffer(&self.successions, 0, bytemuck::cast_slice(successions));
        for layer in 0..Self::layers(self.bounces) {
            let round =
                Round { refined: layer * self.capacity, count: successions.len() as u32, ..Round::default() };
            let (offset, encoder) =
                (u64::from(round.refined) * PROBE_LIGHT_BYTES, &mut dispatcher.recorder.encoder);
            encoder.copy_buffer_to_buffer(&self.light, offset, &self.next, 0, self.next.size());
            self.run(&pass.inherit, dispatcher, round, 0..self.capacity);
        }
    }

    /// Traces a frame's cones, and tells what share of the light they have replaced.
    pub fn encode(
        &mut self,
        pass: &BouncePass,
        dispatcher: &mut Dispatcher,
        budget: Budget,
        seed: u32,
    ) -> f32 {
        let (layers, Budget { probe_count, cone_count, .. }) = (Self::layers(self.bounces), budget);
        let (is_cold, mut replaced) = (self.rounds < TRAVEL_ROUNDS, 0.0);
        for _ in 0..if is_cold { COLD_ROUNDS.max(layers) } else { 1 } {
            let first = if self.next_probe < probe_count { self.next_probe } else { 0 };
            let is_steady = self.age >= STEADY_ROUND;
            let probes =
                if is_steady { first..probe_count.min(first + budget.steady_probes) } else { 0..probe_count };
            let layer = self.rounds % layers;
            let round = Round {
                first_probe: probes.start,
                count: probes.len() as u32,
                cone_count,
                cones_done: self.cones_done.next_multiple_of(cone_count),
                seed: seed.wrapping_mul(0x9e37_79b9).wrapping_add(layer << 24),
                source: match self.bounces {
                    None => 0,
                    Some(_) => layer.checked_sub(1).map_or(UNREFLECTED, |below| below * self.capacity),
                },
                refined: layer * self.capacity,
                blend: self.blend(),
            };
            self.next_probe = probes.end;
            self.run(&pass.gather, dispatcher, round, probes);
            if self.next_probe == probe_count {
                replaced += round.blend;
                self.rounds += 1;
                if layer + 1 == layers {
                    // Counted bounces arrive in one pass over the layers.
                    self.age += if self.bounces.is_some() && self.age == 0 { TRAVEL_ROUNDS + 1 } else { 1 };
                    self.cones_done = (round.cones_done + cone_count) % (1 << 30);
                }
            }
        }
        replaced
    }

    /// A kernel writes to `next`, as it reads other probes' light, and `written` is copied back.
    fn run(&mut self, kernel: &Kernel, dispatcher: &mut Dispatcher, round: Round, written: Range<u32>) {
        let uniform = self.uniforms.push(&round);
        let own: [Named; 3] =
            [("round", &uniform), ("successions", &self.successions), ("next_light", &self.next)];
        dispatcher.run("bounce", kernel, &own, Groups::Threads(round.count));
        let [from, to, size] = [written.start, round.refined + written.start, written.len() as u32]
            .map(|probes| u64::from(probes) * PROBE_LIGHT_BYTES);
        dispatcher.recorder.encoder.copy_buffer_to_buffer(&self.next, from, &self.light, to, size);
    }
}
