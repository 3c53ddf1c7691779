//! An exposure and a white balance that several pictures share: a panorama's faces, or a film's frames.
//!
//! They are metered from a path-traced thumbnail. A film has one at fixed moments, and a cubic B-spline runs through
//! them. So it follows the light smoothly, and every machine that renders a part of it finds the same curve.

use std::collections::{BTreeMap, btree_map::Entry};

use glam::UVec2;
use voxcone::{
    render::{Exposure, Layer, RenderSettings, WhiteBalance},
    scene::{Camera, Scene},
    trace::{PathTracer, Shot},
};

use super::{error::FilmError, picture_spec::PictureSpec};

/// Between the moments that are metered. A sudden change is spread over about four of them.
const KEY_SECONDS: f64 = 0.5;
/// A colour temperature in mireds, times the same in kelvins.
const MIRED_KELVINS: f32 = 1e6;
const THUMBNAIL_PIXELS: f32 = 576.0;
/// Enough for a room that a window lights; with fewer, its noise would read as darkness.
const SAMPLES: u32 = 48;

/// In units whose equal steps look equal.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// The log2 of the exposure, before compensation.
    stops: f64,
    mireds: f64,
}

impl Reading {
    pub fn is_needed_by(settings: &RenderSettings) -> bool {
        settings.shows_light()
            && (settings.exposure == Exposure::Auto || settings.white_balance == WhiteBalance::Auto)
    }

    pub fn take(spec: &PictureSpec, scene: &Scene, camera: &Camera) -> Result<Self, FilmError> {
        let size = spec.size.as_vec2();
        let size =
            (size * (THUMBNAIL_PIXELS / size.element_product()).sqrt()).round().as_uvec2().max(UVec2::ONE);
        // With no antialiasing, no pixel mixes a window with its wall.
        let settings = &with!(RenderSettings {
            white_balance: WhiteBalance::Auto,
            metering: spec.settings.metering,
            split: spec.settings.split,
            layer: Layer::Final,
            antialiasing: false,
            ..RenderSettings::default()
        });
        let shot = Shot { camera, outlook: spec.outlook, size, samples: SAMPLES, seed: 0, settings };
        let picture = shot.expose(&PathTracer::new(scene), || ())?;
        let mireds = picture.kelvin.map_or(0.0, |kelvin| MIRED_KELVINS / kelvin);
        Ok(Self { stops: f64::from(picture.exposure).log2(), mireds: mireds.into() })
    }

    /// Takes the place of what is automatic.
    pub fn fix(self, settings: &mut RenderSettings) {
        if settings.exposure == Exposure::Auto {
            settings.exposure = Exposure::Fixed(self.stops.exp2() as f32);
        }
        if settings.white_balance == WhiteBalance::Auto {
            settings.white_balance = WhiteBalance::Kelvin(MIRED_KELVINS / self.mireds as f32);
        }
    }
}

#[derive(Default)]
pub struct SmoothMeter {
    /// By the number of their moment.
    keys: BTreeMap<u64, Reading>,
}

impl SmoothMeter {
    pub fn at(
        &mut self,
        seconds: f64,
        spec: &PictureSpec,
        pose: &mut impl FnMut(f32) -> (Scene, Camera),
    ) -> Result<Reading, FilmError> {
        let place = seconds / KEY_SECONDS;
        let numbers = [-1.0, 0.0, 1.0, 2.0].map(|step| (place.floor() + step) as u64);
        self.keys = self.keys.split_off(&numbers[0]);
        let mut sum = Reading::default();
        for (number, weight) in numbers.into_iter().zip(weights(place.fract())) {
            let key = match self.keys.entry(number) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let (scene, camera) = pose((number as f64 * KEY_SECONDS) as f32);
                    new.insert(Reading::take(spec, &scene, &camera)?)
                }
            };
            sum = Reading { stops: sum.stops + weight * key.stops, mireds: sum.mireds + weight * key.mireds };
        }
        Ok(sum)
    }
}

fn weights(share: f64) -> [f64; 4] {
    let [outer, inner] = [|t: f64| t.powi(3) / 6.0, |t: f64| (4.0 + t * t * (3.0 * t - 6.0)) / 6.0];
    [outer(1.0 - share), inner(share), inner(1.0 - share), outer(share)]
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::{document::Document, film::Format};
    use voxcone::scene::Sky;

    #[test]
    fn a_sudden_light_is_followed_without_a_jump_from_wherever_a_range_starts() {
        let spec = PictureSpec::new(&Document::default(), Format::Png, UVec2::new(16, 9), 1);
        let mut pose = |seconds: f32| {
            let sky = Sky::Uniform(Vec3::splat(if seconds < 2.0 { 18.0 } else { 18.0 * 16.0 }));
            (with!(Scene { sky, ..Scene::default() }), Camera::look_at(DVec3::Z, DVec3::ZERO, 1.0))
        };
        let mut range = |frames: std::ops::Range<u32>| {
            let mut meter = SmoothMeter::default();
            frames
                .map(|frame| meter.at(f64::from(frame) / 30.0, &spec, &mut pose).unwrap().stops as f32)
                .collect::<Vec<_>>()
        };
        let whole = range(0..100);
        assert_eq!(whole[53..], range(53..100));
        assert!((whole[0] - 0.01_f32.log2()).abs() < 1e-3 && (whole[0] - whole[99] - 4.0).abs() < 1e-3);
        assert!(whole.windows(2).all(|pair| (-1e-4..0.21).contains(&(pair[0] - pair[1]))));
    }
}
