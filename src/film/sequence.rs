//! A film's pictures, each from a cold start or from the light of the one before.

use super::{
    error::FilmError,
    exposure::SmoothExposure,
    layered::{Format, Layered},
    stills::{Order, Stills},
};
use crate::{
    document::{Carry, Document, Opened},
    render::{Exposure, Layer},
    scene::{Camera, Scene},
};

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
    exposure: Option<SmoothExposure>,
    last: Option<u32>,
}

impl Sequence {
    pub fn new(order: Order, Document { film, .. }: &Document, format: Format) -> Self {
        let carries = film.carry == Carry::On || film.carry == Carry::Auto && format == Format::Video;
        let is_exposed =
            matches!(order.settings.layer, Layer::Final | Layer::Direct | Layer::Indirect | Layer::Voxels);
        Self {
            fps: film.fps.into(),
            carried_frames: (carries && !order.path_trace).then_some(film.carry_frames),
            exposure: (is_exposed && order.settings.exposure == Exposure::Auto).then(SmoothExposure::default),
            stills: Stills::new(order),
            last: None,
        }
    }

    /// `pose` gives the scene and the camera at a time in seconds.
    pub fn picture(
        &mut self,
        frame: u32,
        pose: &mut impl FnMut(f32) -> (Scene, Camera),
    ) -> Result<Layered, FilmError> {
        let (fps, cold_frames) = (self.fps, self.stills.order.frames);
        if let Some(exposure) = &mut self.exposure {
            let factor = exposure.at(f64::from(frame) / fps, &self.stills.order, pose)?;
            self.stills.order.settings.exposure = Exposure::Fixed(factor);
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
