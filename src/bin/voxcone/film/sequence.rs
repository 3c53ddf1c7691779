//! A film's pictures, each from a cold start or from the light of the one before.

use voxcone::{
    render::RenderSettings,
    scene::{Camera, Scene},
    trace::Outlook,
};

use super::{
    error::FilmError,
    layered::{Format, Layered},
    metering::{Reading, SmoothMeter},
    picture_spec::PictureSpec,
    stills::Stills,
};
use crate::document::{Carry, Document, Opened};

/// A range that carries its light starts cold this many pictures early. Its first picture then has the
/// same kind of history as the last one of the range before.
const LEAD_IN: u32 = 3;

/// The pictures of a whole film. The one at its very end is left out, so that a turntable loops.
pub fn frame_count(opened: &Opened) -> u32 {
    (f64::from(opened.duration()) * f64::from(opened.document.film.fps) - 1e-3).ceil() as u32
}

pub struct Sequence {
    pub stills: Stills,
    fps: f64,
    /// For each picture that carries its light, if they do.
    carried_frames: Option<u32>,
    /// With the settings as they were given, if any of them is automatic.
    meter: Option<(SmoothMeter, RenderSettings)>,
    last: Option<u32>,
}

impl Sequence {
    pub fn new(spec: PictureSpec, Document { film, .. }: &Document, format: Format) -> Self {
        let carries = film.carry == Carry::On || film.carry == Carry::Auto && format == Format::Video;
        // The faces of a panorama have no history to go on from.
        let can_carry = !spec.path_trace && spec.outlook == Outlook::Ahead;
        Self {
            fps: film.fps.into(),
            carried_frames: (carries && can_carry).then_some(film.carry_frames),
            meter: Reading::is_needed_by(&spec.settings)
                .then(|| (SmoothMeter::default(), spec.settings.clone())),
            stills: Stills::new(spec),
            last: None,
        }
    }

    /// `pose` gives the scene and the camera at a time in seconds.
    pub fn picture(
        &mut self,
        frame: u32,
        pose: &mut impl FnMut(f32) -> (Scene, Camera),
    ) -> Result<Layered, FilmError> {
        let (fps, cold_frames) = (self.fps, self.stills.spec.frames);
        if let Some((meter, given)) = &mut self.meter {
            let spec = &mut self.stills.spec;
            spec.settings.clone_from(given);
            meter.at(f64::from(frame) / fps, spec, pose)?.fix(&mut spec.settings);
        }
        let mut pose = |frame: u32| pose((f64::from(frame) / fps) as f32);
        let earliest = frame.saturating_sub(if self.carried_frames.is_some() { LEAD_IN } else { 0 });
        let resumed = self.last.replace(frame).filter(|last| (earliest..frame).contains(last));
        let mut frames = resumed.and(self.carried_frames).unwrap_or(cold_frames);
        if resumed.is_none() {
            let (scene, camera) = pose(earliest);
            pollster::block_on(self.stills.start(&scene, &camera))?;
        }
        for skipped in resumed.map_or(earliest, |last| last + 1)..frame {
            let (scene, camera) = pose(skipped);
            self.stills.run(&scene, &camera, frames)?;
            frames = self.carried_frames.unwrap_or(frames);
        }
        let (scene, camera) = pose(frame);
        pollster::block_on(self.stills.take(&scene, &camera, frames, || ()))
    }
}
