//! An exposure that follows a film's light smoothly, and depends on nothing but the time.
//!
//! A thumbnail is path-traced at fixed moments, and a cubic B-spline runs through the logarithms of
//! their exposures. So every machine that renders a part of the film finds the same curve.

use std::collections::{BTreeMap, btree_map::Entry};

use glam::UVec2;

use super::{error::FilmError, stills::Order};
use crate::{
    render::{Exposure, Layer, RenderSettings},
    scene::{Camera, Scene},
    trace::{PathTracer, Shot},
};

/// Between the moments that are metered. A sudden change is spread over about four of them.
const KEY_SECONDS: f64 = 0.5;
const THUMBNAIL_PIXELS: f32 = 256.0;
/// Enough for a room that a window lights; with fewer, its noise would read as darkness.
const SAMPLES: u32 = 48;

#[derive(Default)]
pub struct SmoothExposure {
    /// Stops, by the number of their moment.
    keys: BTreeMap<u64, f64>,
}

impl SmoothExposure {
    /// The factor at `seconds`, before compensation.
    pub fn at(
        &mut self,
        seconds: f64,
        order: &Order,
        pose: &mut impl FnMut(f32) -> (Scene, Camera),
    ) -> Result<f32, FilmError> {
        let place = seconds / KEY_SECONDS;
        let numbers = [-1.0, 0.0, 1.0, 2.0].map(|step| (place.floor() + step) as u64);
        self.keys = self.keys.split_off(&numbers[0]);
        let mut stops = 0.0;
        for (number, weight) in numbers.into_iter().zip(weights(place.fract())) {
            stops += weight
                * *match self.keys.entry(number) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let (scene, camera) = pose((number as f64 * KEY_SECONDS) as f32);
                        new.insert(meter(order, &scene, &camera)?)
                    }
                };
        }
        Ok(stops.exp2() as f32)
    }
}

fn weights(share: f64) -> [f64; 4] {
    let [outer, inner] = [|t: f64| t.powi(3) / 6.0, |t: f64| (4.0 + t * t * (3.0 * t - 6.0)) / 6.0];
    [outer(1.0 - share), inner(share), inner(1.0 - share), outer(share)]
}

fn meter(order: &Order, scene: &Scene, camera: &Camera) -> Result<f64, FilmError> {
    let size = order.size.as_vec2();
    let size = (size * (THUMBNAIL_PIXELS / size.element_product()).sqrt()).round().as_uvec2().max(UVec2::ONE);
    // With no antialiasing, no pixel mixes a window with its wall.
    let settings = RenderSettings {
        layer: Layer::Final,
        exposure: Exposure::Auto,
        compensation: 0.0,
        antialiasing: false,
        ..order.settings.clone()
    };
    let shot = Shot { camera, size, samples: SAMPLES, seed: 0, settings: &settings };
    Ok(f64::from(shot.expose(&PathTracer::new(scene), || ())?.exposure).log2())
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::{document::Document, film::Format, scene::Sky};

    #[test]
    fn a_sudden_light_is_followed_without_a_jump_from_wherever_a_range_starts() {
        let order = Order::new(&Document::default(), Format::Png, UVec2::new(16, 9), 1);
        let mut pose = |seconds: f32| {
            let sky = Sky::Uniform(Vec3::splat(if seconds < 2.0 { 18.0 } else { 18.0 * 16.0 }));
            (Scene { sky, ..Scene::default() }, Camera::look_at(DVec3::Z, DVec3::ZERO, 1.0))
        };
        let mut range = |frames: std::ops::Range<u32>| {
            let mut exposure = SmoothExposure::default();
            frames
                .map(|frame| exposure.at(f64::from(frame) / 30.0, &order, &mut pose).unwrap().log2())
                .collect::<Vec<_>>()
        };
        let whole = range(0..100);
        assert_eq!(whole[53..], range(53..100));
        assert!((whole[0] - 0.01_f32.log2()).abs() < 1e-3 && (whole[0] - whole[99] - 4.0).abs() < 1e-3);
        assert!(whole.windows(2).all(|pair| (-1e-4..0.21).contains(&(pair[0] - pair[1]))));
    }
}
