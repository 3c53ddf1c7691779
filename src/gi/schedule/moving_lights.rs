//! With many lights, the sum of those that rest is kept, so that a frame pays only for the ones that
//! changed. This tells the two apart.

use rustc_hash::FxHashMap;

use crate::gi::lights::LightKey;

/// Seconds for which a light that has changed is expected to change again.
const RESTLESS_SECONDS: f32 = 1.0;

/// The lights that are left out of the resting sum, and the seconds since each last changed.
#[derive(Debug, Default)]
pub struct MovingLights(FxHashMap<LightKey, f32>);

impl MovingLights {
    /// Notes the lights that changed, and tells whether the resting ones are no longer the same.
    pub fn advance(&mut self, changed: &[LightKey], seconds: f32) -> bool {
        let has_newcomer = changed.iter().any(|&key| !self.contains(key));
        self.0.retain(|_, rested| {
            *rested += seconds;
            !has_newcomer || *rested < RESTLESS_SECONDS
        });
        self.0.extend(changed.iter().map(|&key| (key, 0.0)));
        has_newcomer
    }

    pub fn contains(&self, key: LightKey) -> bool {
        self.0.contains_key(&key)
    }
}
