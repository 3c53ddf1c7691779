//! Decides, frame by frame, how much of the earlier frames is kept.

use glam::{DVec2, Vec2};

use super::{RenderSettings, lens::Lens};
use crate::{math::Random, scene::Camera};

/// The last display's share of the next while things move.
const PERSISTENCE: f32 = 0.8;
/// Frames at rest after which the mean is smooth enough to be displayed alone.
const FADE_FRAMES: u32 = 6;
/// The exposure follows the meter at once for this many frames, while the light converges.
const WARM_UP_FRAMES: u32 = 16;
/// After that it closes this share of the gap in each frame.
const ADAPTATION: f32 = 0.12;
/// The step of the R2 low-discrepancy sequence (Roberts 2018).
const R2_STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// What a frame is a picture of.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Subject {
    pub camera: Camera,
    /// Of the volume and of its geometry.
    pub revisions: [u64; 2],
    pub settings: RenderSettings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Work {
    Nothing,
    /// The mean is finished, but is to be shown in another way.
    Display,
    Everything,
}

#[derive(Debug, Default)]
pub(super) struct History {
    subject: Option<Subject>,
    /// Of the last frame that was sampled.
    pub lens: Option<Lens>,
    /// Frames since the start, this one included.
    frames: u32,
    /// Of those, how many are in the mean, and how many show the present layer.
    pub samples: u32,
    layer_frames: u32,
    is_light_settled: bool,
}

impl History {
    pub fn advance(&mut self, subject: Subject, is_light_settled: bool) -> Work {
        let last = self.subject.replace(subject.clone());
        let is_alike = last.as_ref().is_some_and(|last| last.settings.samples_alike(&subject.settings));
        let is_still = last
            .as_ref()
            .is_some_and(|last| (&last.camera, last.revisions) == (&subject.camera, subject.revisions));
        if !is_alike {
            self.layer_frames = 0;
        }
        if !is_still || !is_alike {
            self.samples = 0;
        }
        if self.is_settled() {
            return if last == Some(subject) { Work::Nothing } else { Work::Display };
        }
        self.is_light_settled = is_light_settled || subject.settings.layer.is_unlit();
        for count in [&mut self.frames, &mut self.samples, &mut self.layer_frames] {
            *count = count.saturating_add(1);
        }
        Work::Everything
    }

    pub fn is_settled(&self) -> bool {
        let enough = self.subject.as_ref().map_or(u32::MAX, |subject| subject.settings.still_frames.max(1));
        self.is_light_settled && self.samples >= enough
    }

    pub fn is_first(&self) -> bool {
        self.layer_frames == 1
    }

    /// This frame's share of the mean. Frames count by about the square of their number, since the
    /// first ones are made before the bounced light has converged.
    pub fn weight(&self) -> f32 {
        3.0 / (self.samples as f32 + 2.0)
    }

    pub fn persistence(&self) -> f32 {
        let has_moved = self.samples < self.layer_frames;
        let fade = FADE_FRAMES.saturating_sub(self.samples - 1) as f32 / FADE_FRAMES as f32;
        if has_moved { PERSISTENCE * fade } else { 0.0 }
    }

    pub fn adaptation(&self) -> f32 {
        if self.layer_frames <= WARM_UP_FRAMES || self.is_settled() { 1.0 } else { ADAPTATION }
    }

    /// A point of the unit square. Successive ones cover it evenly.
    pub fn noise(&self, seed: u32) -> Vec2 {
        let mut random = Random::new(seed.into());
        let start = Vec2::new(random.unit(), random.unit()).as_dvec2();
        (start + R2_STEP * f64::from(self.frames)).fract().as_vec2()
    }

    /// From the pixel's centre, where the first frame is sampled.
    pub fn jitter(&self, seed: u32) -> Vec2 {
        if self.frames == 1 { Vec2::ZERO } else { self.noise(seed) - 0.5 }
    }
}
