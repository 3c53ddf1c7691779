//! How many cones probes trace, and how much of their old light they keep.
//!
//! A probe's *age* counts its rounds. While it is negative the light is travelling: each round replaces
//! the last, and carries the light one bounce further. From 0 on, rounds are averaged.

use crate::gi::settings::Quality;

/// A probe of age k gives its next round the weight g / (g + k), where g is this gain. A plain mean has g = 1. A greater
/// gain also lets the later bounces arrive: what is missing falls as k to the power of −g × the share that a bounce absorbs.
pub const AVERAGING_GAIN: f32 = 3.0;
/// The share of an error in the light that is left after a bounce in a bright room.
pub const BOUNCE_SHARE: f32 = 0.72;
/// Light that is wrong by this share is replaced outright.
const TOLERANCE: f32 = 0.05;
/// From this age on, probes take turns within the budget.
pub const STEADY_AGE: f32 = 6.0;
/// Probes that small changes have made younger get at least this many budgets.
const DRIFTING_BUDGETS: u32 = 2;
/// The age of a probe that has the light of one that it replaced.
pub const INHERITED_AGE: f32 = 3.0;
/// Travelling light makes this many bounces a second…
const ROUNDS_A_SECOND: f32 = 120.0;
/// …but in one frame no more than this many, and none beyond the first at over this many budgets.
const MOST_ROUNDS: u32 = 4;
const MOST_BUDGETS: u32 = 16;
/// From one probe in a round. One workgroup adds them up, so they must not outnumber its threads.
const MAX_CONES: u32 = 32;
const MOST_FRAME_CONES: u32 = 2 << 20;
/// The light has settled after this many cones from each probe, or this many frames…
const SETTLED_CONES: u32 = 1024;
const SETTLED_FRAMES: u32 = 256;
/// …but not before this many rounds, by which a room of albedo 0.8 has 98% of its light.
const SETTLED_ROUNDS: u32 = 54;

/// The share of a round's estimate in the result.
pub fn blend(age: f32) -> f32 {
    AVERAGING_GAIN / (AVERAGING_GAIN + age.max(0.0))
}

/// What is left of an age after the light has changed by `amount`. Small changes add up.
pub fn disturbed(age: f32, amount: f32) -> f32 {
    if amount >= TOLERANCE {
        return age.min((amount / TOLERANCE).ln() / BOUNCE_SHARE.ln());
    }
    age.min(AVERAGING_GAIN / (blend(age) + amount).max(amount / TOLERANCE).min(1.0) - AVERAGING_GAIN)
}

/// How much probes trace in a frame.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// From each probe in a round.
    pub cone_count: u32,
    /// Those that trace in one frame while the light is steady.
    pub steady_probes: u32,
    pub settled_age: f32,
}

impl Budget {
    /// Probes get a share of what the views trace, so that neither makes the other wait.
    pub fn new(quality: Quality, probe_count: u32, viewed_pixels: u32) -> Self {
        let least: u32 = quality.pick([12 << 10, 24 << 10, 128 << 10, 256 << 10]);
        let frame_cones = least.max(viewed_pixels / quality.pick([20, 10, 4, 1])).min(MOST_FRAME_CONES);
        // A power of two keeps each round's directions stratified.
        let cone_count = 1 << (2 * frame_cones / probe_count.max(1)).clamp(1, MAX_CONES).ilog2();
        let frames = (probe_count * cone_count).div_ceil(frame_cones).max(1);
        let rounds = (SETTLED_CONES / cone_count).min(SETTLED_FRAMES / frames).max(SETTLED_ROUNDS);
        Self { cone_count, steady_probes: probe_count.div_ceil(frames), settled_age: rounds as f32 }
    }

    /// How many of the `waiting` probes whose light drifts trace in a frame, if none is to wait more than `turns`.
    pub fn drifting_probes(self, waiting: u32, turns: u32) -> u32 {
        waiting.div_ceil(turns).max(DRIFTING_BUDGETS * self.steady_probes)
    }

    /// The rounds of a frame of `seconds` for this many travelling probes.
    pub fn travelling_rounds(self, probes: u32, seconds: f32) -> u32 {
        let afforded = MOST_BUDGETS * self.steady_probes / probes.max(1);
        ((ROUNDS_A_SECOND * seconds).round() as u32).min(afforded).clamp(1, MOST_ROUNDS)
    }
}
