//! Shares one update's work on shadow maps among more lamps than it is enough for.
//!
//! Each lamp that waits gains its urgency in every update, and those that have gained most go first. So near and
//! bright lamps follow at once, and none waits for ever.

use std::hash::Hash;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::{
    math::color::luminance,
    scene::{Bounds, Id, Light, Pool},
};

/// The lamps that may move in one update, and the maps of others that may be patched.
const MOST_LAMPS: usize = 16;
pub(super) const MOST_PATCHES: usize = 48;
/// The runs of 8 triangles that the GPU is given to cull, for the lamps and again for the patches.
const MOST_RUNS: u64 = 1 << 20;

/// The root of the illuminance at the nearest camera, so that a lamp twice as far waits twice as long.
pub(super) fn urgency(light: &Light, cameras: &[DVec3]) -> f32 {
    if !light.is_lamp() {
        return f32::INFINITY;
    }
    let distance = cameras.iter().map(|camera| camera.distance(light.position)).reduce(f64::min);
    let urgency = luminance(light.color * light.intensity).sqrt()
        / (distance.unwrap_or(1.0) as f32).max(f32::MIN_POSITIVE);
    urgency.clamp(f32::MIN_POSITIVE, f32::MAX)
}

/// How much of what waits an update does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ration {
    Budgeted,
    All,
}

/// What each of those that wait has gained.
#[derive(Debug)]
pub(super) struct Turns<Key>(FxHashMap<Key, f32>);

impl<Key> Default for Turns<Key> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Key: Copy + Eq + Hash> Turns<Key> {
    /// Calls `serve` for at most `most` of those that are `waiting`, until the runs that it gives are spent.
    pub fn take(
        &mut self,
        waiting: impl Iterator<Item = (Key, f32)>,
        ration: Ration,
        most: usize,
        mut serve: impl FnMut(Key) -> u64,
    ) {
        let mut queue =
            Vec::from_iter(waiting.map(|(key, urgency)| (key, self.0.get(&key).unwrap_or(&0.0) + urgency)));
        queue.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (mut served, mut runs) = (0, 0);
        while served < queue.len() && (ration == Ration::All || served < most && runs < MOST_RUNS) {
            runs += serve(queue[served].0);
            served += 1;
        }
        self.0 = queue.drain(served..).collect();
    }

    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }
}

/// A lamp that has moved needs all of its maps drawn. Until its turn it shines from where it was, so that its light
/// and its shadows always agree.
#[derive(Debug, Default)]
pub struct LampTurns(Turns<Id<Light>>);

impl LampTurns {
    /// Gives those of `lights` that have to wait the pose that they have among the `drawn`. `runs_within` takes a
    /// box of the world.
    pub fn hold_back(
        &mut self,
        lights: &mut Pool<Light>,
        drawn: &Pool<Light>,
        cameras: &[DVec3],
        ration: Ration,
        runs_within: impl Fn(Bounds) -> u64,
    ) {
        let pose = |light: &Light| (light.position, light.direction);
        let changed = lights.changed_slots(drawn).filter_map(|slot| lights.at(slot));
        let moved = changed.filter(|&(id, light)| {
            let old = drawn.get(id).filter(|old| old.is_lamp() && old.shines());
            light.is_lamp() && light.shines() && old.is_some_and(|old| pose(old) != pose(light))
        });
        let reach = |id| {
            let lamp: &Light = lights.get(id)?;
            Some(
                Bounds::at(lamp.position)
                    .padded(lamp.range.filter(|&range| range > 0.0).unwrap_or(1e30).into()),
            )
        };
        self.0.take(moved.map(|(id, light)| (id, urgency(light, cameras))), ration, MOST_LAMPS, |id| {
            reach(id).map_or(0, &runs_within)
        });
        for &id in self.0.0.keys() {
            if let Some((light, old)) = lights.get_mut(id).zip(drawn.get(id)) {
                (light.position, light.direction) = pose(old);
            }
        }
    }

    pub fn is_idle(&self) -> bool {
        self.0.is_idle()
    }
}
