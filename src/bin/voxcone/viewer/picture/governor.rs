//! Holds a frame rate by choosing the picture's scale.
//!
//! Each change of scale starts the bounced light's history again, so the steps are coarse and rare.

use voxcone::render::RenderSettings;

/// The share of the pixels that is left by each step down.
const STEP_AREA: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// A decision takes the median of at least this time and this many frames, so a hitch decides nothing.
const JUDGED_SECONDS: f32 = 0.5;
const JUDGED_FRAMES: usize = 5;
/// Frames may be this much longer than they should.
const TOLERANCE: f32 = 1.1;
/// A display that paces the frames hides how much time is to spare, so a step up is tried after the
/// first of these waits, in seconds. Each try that fails doubles the wait, up to the second.
const WAITS: [f32; 2] = [2.0, 64.0];

#[derive(Debug, Default)]
pub struct Governor {
    steps_down: i32,
    /// The lengths of the frames since the last decision, in seconds.
    frames: Vec<f32>,
    steady_seconds: f32,
    has_just_risen: bool,
    failed_tries: i32,
}

impl Governor {
    /// The scale to draw with, which is at most the `chosen` one.
    pub fn scale(&self, chosen: f32) -> f32 {
        (chosen * STEP_AREA.powi(self.steps_down).sqrt()).max(*RenderSettings::SCALES.start())
    }

    /// Takes the length of a frame that was drawn at [`Self::scale`], and the frames wanted a second.
    pub fn observe(&mut self, seconds: f32, rate: f32, chosen: f32) {
        self.frames.push(seconds);
        let elapsed: f32 = self.frames.iter().sum();
        if elapsed < JUDGED_SECONDS || self.frames.len() < JUDGED_FRAMES {
            return;
        }
        let mut frames = std::mem::take(&mut self.frames);
        frames.sort_by(f32::total_cmp);
        let load = frames[frames.len() / 2] * rate;
        let had_risen = std::mem::take(&mut self.has_just_risen);
        if load > TOLERANCE {
            let lowest = (RenderSettings::SCALES.start() / chosen).powi(2).log(STEP_AREA).ceil() as i32;
            let steps = if had_risen { 1 } else { (TOLERANCE / load).log(STEP_AREA).ceil() as i32 };
            self.steps_down = self.steps_down.saturating_add(steps).min(lowest);
            (self.steady_seconds, self.failed_tries) = (0.0, self.failed_tries + i32::from(had_risen));
            return;
        }
        if had_risen {
            self.failed_tries = 0;
        }
        self.steady_seconds += elapsed;
        let wait = (WAITS[0] * 2f32.powi(self.failed_tries)).min(WAITS[1]);
        let has_room = load < STEP_AREA && self.failed_tries == 0;
        if self.steps_down > 0 && (has_room || self.steady_seconds >= wait) {
            (self.steps_down, self.steady_seconds, self.has_just_risen) = (self.steps_down - 1, 0.0, true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs for a minute on a 60 Hz display, where a frame of full scale takes `cost` seconds. Gives
    /// the share of the frames that were late for `rate`, and how often the scale changed.
    fn run(governor: &mut Governor, cost: f32, rate: f32) -> (f32, u32) {
        let (mut time, mut frames, mut late, mut changes) = (0.0, 0.0, 0.0, 0);
        while time < 60.0 {
            let scale = governor.scale(1.0);
            let seconds = (cost * scale * scale * 60.0).ceil() / 60.0;
            governor.observe(seconds, rate, 1.0);
            (time, frames, late) = (time + seconds, frames + 1.0, late + f32::from(seconds * rate > 1.01));
            changes += u32::from(governor.scale(1.0) != scale);
        }
        (late / frames, changes)
    }

    #[test]
    fn it_finds_the_greatest_scale_that_keeps_the_rate_and_comes_back_up() {
        for rate in [30.0, 60.0] {
            let mut governor = Governor::default();
            let (late, changes) = run(&mut governor, 0.09, rate);
            let load = 0.09 * governor.scale(1.0).powi(2) * rate;
            assert!((STEP_AREA..=1.0).contains(&load), "{load} at {rate}");
            assert!(late < 0.05 && changes <= 12, "{late} late, {changes} changes");
            (0..2).for_each(|_| _ = run(&mut governor, 0.005, rate));
            assert_eq!(governor.scale(1.0), 1.0);
        }
    }

    #[test]
    fn a_hitch_changes_nothing_and_an_impossible_rate_ends_at_the_least_scale() {
        let mut governor = Governor::default();
        (0..100).for_each(|frame| governor.observe(if frame % 20 == 0 { 2.0 } else { 0.01 }, 30.0, 0.8));
        assert_eq!(governor.scale(0.8), 0.8);
        run(&mut governor, 10.0, 30.0);
        assert_eq!(governor.scale(1.0), 0.25);
    }
}
