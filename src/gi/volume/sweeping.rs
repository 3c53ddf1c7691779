//! Which suns are sweeping across the sky. Such a sun draws the whole scene in every update, so its
//! map has half the detail until it comes to rest.

use glam::Vec3;

use super::atlas::{LightKey, MapKind, Slot};

/// Updates without a turn after which a sun has come to rest. A dragging mouse pauses for fewer.
const RESTING_UPDATES: u32 = 12;

#[derive(Clone, Copy)]
struct Sun {
    key: LightKey,
    direction: Vec3,
    updates_at_rest: u32,
    is_sweeping: bool,
}

#[derive(Default)]
pub struct Sweeping(Vec<Sun>);

impl Sweeping {
    /// A single turn is no sweep: it takes a second one soon after.
    pub fn advance(&mut self, slots: &[Slot]) {
        let suns = slots.iter().filter(|slot| slot.kind == MapKind::Sun).map(|slot| {
            let (key, direction) = (slot.key, slot.light.direction);
            let resting = Sun { key, direction, updates_at_rest: RESTING_UPDATES, is_sweeping: false };
            match self.0.iter().find(|sun| sun.key == key) {
                Some(old) if old.direction.normalize_or_zero() != direction.normalize_or_zero() => {
                    Sun { updates_at_rest: 0, is_sweeping: old.updates_at_rest < RESTING_UPDATES, ..resting }
                }
                Some(&old) if old.updates_at_rest < RESTING_UPDATES => {
                    Sun { updates_at_rest: old.updates_at_rest + 1, ..old }
                }
                _ => resting,
            }
        });
        self.0 = suns.collect();
    }

    /// The share of its map's width that a light's view of the scene fills.
    pub fn detail(&self, key: LightKey) -> f32 {
        if self.0.iter().any(|sun| sun.key == key && sun.is_sweeping) { 0.5 } else { 1.0 }
    }

    pub fn is_at_rest(&self) -> bool {
        self.0.iter().all(|sun| !sun.is_sweeping)
    }
}
