//! Decides, frame by frame, how much of the earlier frames is kept.

use glam::{DVec2, Vec2};

use super::{RenderSettings, lens::Lens};
use crate::{
    math::Random,
    scene::{Camera, Revision, Staging},
};

/// While things move, a frame's share of the picture fades to 1/e in this time.
const PERSISTENCE_SECONDS: f32 = 0.25;
/// However slow the frames are, an edge needs several of them to look smooth.
const GREATEST_MOVING_WEIGHT: f32 = 0.2;
/// Frames at rest in which history is still held to the samples, while the light catches up.
const CLAMPED_FRAMES: u32 = 8;
/// The exposure follows the meter at once for this many frames, while the light converges.
const WARM_UP_FRAMES: u32 = 16;
/// After that the gap shrinks to 1/e in this time.
const ADAPTATION_SECONDS: f32 = 0.25;
/// The step of the R2 low-discrepancy sequence (Roberts 2018).
const R2_STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// What a frame is a picture of.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Subject {
    pub camera: Camera,
    /// The volume's revision, and its geometry's.
    pub revisions: [Revision; 2],
    pub settings: RenderSettings,
    pub staging: Staging,
    /// Whether any material in use is unlit.
    pub has_unlit: bool,
    /// The samples across one frame, over the picture's pixels across.
    pub scale: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Work {
    Nothing,
    /// The mean is finished, but is to be shown in another way.
    Display,
    Everything,
}

/// What a frame does with the picture so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reuse {
    Discarded,
    /// Nothing has changed, so each pixel is a plain mean.
    Averaged,
    /// It follows the motion, and is held to what the new samples make likely.
    Reprojected,
}

impl Reuse {
    pub const ALL: [Self; 3] = [Self::Discarded, Self::Averaged, Self::Reprojected];
}

#[derive(Default)]
pub(super) struct History {
    subject: Option<Subject>,
    /// Of the last frame that was sampled.
    pub lens: Option<Lens>,
    /// The geometry's revision then.
    pub geometry: Option<Revision>,
    /// The time that this frame stands for.
    seconds: f32,
    /// Frames since the start, this one included.
    frames: u32,
    /// Of those, how many are in the mean, and how many show the present layer.
    pub samples: u32,
    layer_frames: u32,
    is_light_settled: bool,
}

impl History {
    pub fn advance(&mut self, subject: Subject, is_light_settled: bool, seconds: f32) -> Work {
        self.seconds = seconds;
        let last = self.subject.replace(subject.clone());
        let is_alike = last
            .as_ref()
            .is_some_and(|last| last.settings.samples_alike(&subject.settings, subject.has_unlit));
        let is_staged_alike = last.as_ref().is_some_and(|last| last.staging == subject.staging);
        let is_still = last.as_ref().is_some_and(|last| {
            (&last.camera, last.revisions, last.scale) == (&subject.camera, subject.revisions, subject.scale)
        });
        if !is_alike {
            self.layer_frames = 0;
        }
        if !is_still || !is_alike || !is_staged_alike {
            self.samples = 0;
        }
        if self.is_settled() {
            return if last == Some(subject) { Work::Nothing } else { Work::Display };
        }
        self.is_light_settled = is_light_settled || subject.settings.layer.needs_no_light();
        for count in [&mut self.frames, &mut self.samples, &mut self.layer_frames] {
            *count = count.saturating_add(1);
        }
        Work::Everything
    }

    /// Treats the next frame as one in which something has changed.
    pub fn keep_moving(&mut self) {
        self.samples = 0;
    }

    /// Has the picture take one more frame, if it has settled.
    pub fn prolong(&mut self) {
        self.is_light_settled = false;
    }

    pub fn is_settled(&self) -> bool {
        let enough = self.subject.as_ref().map_or(u32::MAX, |subject| subject.settings.still_frames.max(1));
        self.is_light_settled && self.samples >= enough
    }

    pub fn is_first(&self) -> bool {
        self.layer_frames == 1
    }

    /// This frame's share of the mean.
    pub fn weight(&self) -> f32 {
        self.moving_weight().unwrap_or(self.still_weight())
    }

    /// Frames count by about the square of their number, since the first ones are made before the
    /// bounced light has converged.
    fn still_weight(&self) -> f32 {
        3.0 / (self.samples as f32 + 2.0)
    }

    /// This frame's share in motion. After a change, it applies until a plain mean of the newer frames would be as smooth.
    fn moving_weight(&self) -> Option<f32> {
        let subject = self.subject.as_ref().filter(|subject| subject.settings.reprojects())?;
        let weight = faded(self.seconds / PERSISTENCE_SECONDS).min(GREATEST_MOVING_WEIGHT) * subject.scale;
        let has_changed = self.samples < self.layer_frames;
        // A young picture is not given more weight than its few frames have earned.
        let weight = weight.max(1.0 / self.layer_frames as f32);
        (has_changed && weight < self.still_weight()).then_some(weight)
    }

    pub fn reuse(&self) -> Reuse {
        match self.samples {
            ..=CLAMPED_FRAMES if self.moving_weight().is_some() => Reuse::Reprojected,
            ..=1 => Reuse::Discarded,
            _ => Reuse::Averaged,
        }
    }

    pub fn adaptation(&self) -> f32 {
        let is_at_once = self.layer_frames <= WARM_UP_FRAMES || self.is_settled();
        if is_at_once { 1.0 } else { faded(self.seconds / ADAPTATION_SECONDS) }
    }

    /// A point of the unit square. Successive ones cover it evenly.
    fn noise(&self, seed: u32) -> Vec2 {
        let mut random = Random::new(seed.into());
        let start = Vec2::new(random.unit(), random.unit()).as_dvec2();
        (start + R2_STEP * f64::from(self.frames)).fract().as_vec2()
    }

    /// Another such point, whose steps are unrelated to those: the fractions of φ and of √2.
    pub fn tap_noise(&self, seed: u32) -> Vec2 {
        let steps = DVec2::new(0.618_033_988_749_894_9, 0.414_213_562_373_095_1);
        (steps * f64::from(self.frames) + f64::from(Random::new((!seed).into()).unit())).fract().as_vec2()
    }

    /// From the pixel's centre, where the first frame is sampled.
    pub fn jitter(&self, seed: u32) -> Vec2 {
        if self.frames == 1 { Vec2::ZERO } else { self.noise(seed) - 0.5 }
    }
}

/// The share of a difference that is gone after this many time constants.
fn faded(time: f32) -> f32 {
    -(-time).exp_m1()
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::render::{Exposure, Metering};

    #[test]
    fn another_exposure_restarts_a_settled_picture_only_if_it_has_unlit_surfaces() {
        let usual = RenderSettings { still_frames: 1, ..RenderSettings::default() };
        for settings in [
            RenderSettings { exposure: Exposure::Fixed(2.0), ..usual.clone() },
            RenderSettings { compensation: 1.0, ..usual.clone() },
            RenderSettings { metering: Metering::Frame, ..usual.clone() },
        ] {
            for (has_unlit, work) in [(false, Work::Display), (true, Work::Everything)] {
                let subject = |settings: &RenderSettings| Subject {
                    camera: Camera::look_at(DVec3::Z, DVec3::ZERO, 1.0),
                    revisions: [Revision::default(); 2],
                    settings: settings.clone(),
                    staging: Staging::default(),
                    has_unlit,
                    scale: 1.0,
                };
                let mut history = History::default();
                history.advance(subject(&usual), true, 0.1);
                assert_eq!(history.advance(subject(&settings), true, 0.1), work, "{settings:?}");
            }
        }
    }

    #[test]
    fn a_fifth_of_a_second_leaves_as_much_of_the_past_at_any_frame_rate() {
        for rate in [30u16, 60, 120] {
            let (mut history, camera) = (History::default(), Camera::look_at(DVec3::Z, DVec3::ZERO, 1.0));
            let kept = std::iter::repeat_with(|| {
                let (camera, settings) = (camera.clone(), RenderSettings::default());
                let subject = Subject {
                    camera,
                    revisions: [Revision::next(), Revision::default()],
                    settings,
                    staging: Staging::default(),
                    has_unlit: false,
                    scale: 1.0,
                };
                history.advance(subject, false, 1.0 / f32::from(rate));
                1.0 - Vec2::new(history.weight(), history.adaptation())
            });
            let kept: Vec2 = kept.skip(200).take((rate / 5).into()).product();
            let expected = (-0.2 / Vec2::new(PERSISTENCE_SECONDS, ADAPTATION_SECONDS)).exp();
            assert!(kept.abs_diff_eq(expected, 1e-4), "{kept} at {rate}");
        }
    }
}
