//! When there are more lamps than shadow maps: which of them matter most to the cameras.

use glam::DVec3;

use crate::{
    math::color::luminance,
    scene::{Id, Light, Scene},
};

/// The lamps that have maps.
pub const RANKED_LAMPS: usize = 8;
/// A lamp loses its maps to one that matters this many times as much.
const HYSTERESIS: f64 = 1.5;
/// A lamp's light passes between its maps and its cones in this many seconds.
const FADE_SECONDS: f32 = 0.5;
/// Maps reach this many times as far as the last lamp that has them is from the cameras.
const MAP_REACH: f64 = 2.0;

/// A lamp that has maps. Cones bring the part of its light that those do not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    pub id: Id<Light>,
    /// The share of its light that goes through the maps, which fades to nothing at `range`.
    pub share: f32,
    pub range: f32,
    is_leaving: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranking(pub [Option<Ranked>; RANKED_LAMPS]);

impl Ranking {
    /// `cameras` are in the world. With `at_once`, nothing fades and every free place is taken;
    /// otherwise only one is, since its maps have to be drawn.
    pub fn advance(&mut self, scene: &Scene, cameras: &[DVec3], seconds: f32, at_once: bool) {
        let distance = |lamp: &Light| {
            cameras.iter().map(|camera| camera.distance(lamp.position)).fold(f64::INFINITY, f64::min)
        };
        let score = |lamp: &Light| f64::from(luminance(lamp.color * lamp.intensity)) / distance(lamp).powi(2);
        let lamps =
            scene.lights.iter().filter(|(_, light)| light.is_lamp() && light.shines() && !cameras.is_empty());
        let mut best: Vec<_> = lamps.map(|(id, lamp)| (score(lamp), id, lamp)).collect();
        let by_score = |a: &(f64, Id<Light>, _), b: &(f64, Id<Light>, _)| {
            b.0.total_cmp(&a.0).then(a.1.index().cmp(&b.1.index()))
        };
        if best.len() > RANKED_LAMPS {
            best.select_nth_unstable_by(RANKED_LAMPS, by_score);
            best.truncate(RANKED_LAMPS);
        }
        best.sort_by(by_score);
        let least = best.last().map_or(f64::INFINITY, |last| last.0);
        let reach = (MAP_REACH * best.iter().map(|&(_, _, lamp)| distance(lamp)).fold(0.0, f64::max)) as f32;

        let step = if at_once { 1.0 } else { seconds / FADE_SECONDS };
        for place in &mut self.0 {
            *place = place.and_then(|ranked| {
                let lamp = scene.lights.get(ranked.id).filter(|lamp| lamp.is_lamp() && lamp.shines())?;
                let is_leaving = HYSTERESIS * score(lamp) < least;
                let share = (ranked.share + if is_leaving { -step } else { step }).min(1.0);
                (share > 0.0).then_some(Ranked { share, is_leaving, ..ranked })
            });
        }
        for (_, id, lamp) in best {
            let is_ranked = self.0.iter().flatten().any(|ranked| ranked.id == id);
            if let Some(free) = self.0.iter_mut().find(|place| place.is_none()).filter(|_| !is_ranked) {
                let range = lamp.range.filter(|&range| range > 0.0).map_or(reach, |range| range.min(reach));
                *free = Some(Ranked {
                    id,
                    share: step.min(1.0),
                    range: range.max(f32::MIN_POSITIVE),
                    is_leaving: false,
                });
                if !at_once {
                    break;
                }
            }
        }
    }

    /// Whether any lamp's light is passing between its maps and its cones.
    pub fn is_fading(&self) -> bool {
        self.0.iter().flatten().any(|ranked| ranked.is_leaving || ranked.share < 1.0)
    }
}
