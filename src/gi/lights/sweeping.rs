//! Which suns are sweeping across the sky. Such a sun draws the whole scene in every update, so its
//! map has half the detail until it comes to rest.

use glam::Vec3;

use super::atlas::{LightKey, MapKind, Slot};

/// Seconds without a turn after which a sun has come to rest. A dragging mouse pauses for less.
const RESTING_SECONDS: f32 = 0.4;

#[derive(Clone, Copy)]
struct Sun {
    key: LightKey,
    direction: Vec3,
    seconds_at_rest: f32,
    is_sweeping: bool,
}

#[derive(Default)]
pub struct Sweeping(Vec<Sun>);

impl Sweeping {
    /// A single turn is no sweep: it takes a second one soon after.
    pub fn advance(&mut self, slots: &[Slot], seconds: f32) {
        let suns = slots.iter().filter(|slot| slot.kind == MapKind::Sun).map(|slot| {
            let (key, direction) = (slot.key, slot.light.direction);
            let resting = Sun { key, direction, seconds_at_rest: RESTING_SECONDS, is_sweeping: false };
            match self.0.iter().find(|sun| sun.key == key) {
                Some(old) if old.direction.normalize_or_zero() != direction.normalize_or_zero() => Sun {
                    seconds_at_rest: 0.0,
                    is_sweeping: old.seconds_at_rest < RESTING_SECONDS,
                    ..resting
                },
                Some(&old) if old.seconds_at_rest < RESTING_SECONDS => {
                    Sun { seconds_at_rest: old.seconds_at_rest + seconds, ..old }
                }
                _ => resting,
            }
        });
        self.0 = suns.collect();
    }

    /// How often the width of a light's maps is halved.
    pub fn halvings(&self, key: LightKey) -> u32 {
        self.0.iter().any(|sun| sun.key == key && sun.is_sweeping).into()
    }

    pub fn is_at_rest(&self) -> bool {
        self.0.iter().all(|sun| !sun.is_sweeping)
    }
}
