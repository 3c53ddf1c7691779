//! When a sensor has been sampled enough.

use serde::{Deserialize, Serialize};

use super::error::StudyError;
use crate::gi::Quality;

/// The standard error that a sensor may keep with each quality preset, as a share of its lux.
const GOALS: [f64; 4] = [0.02, 0.01, 0.005, 0.002];
/// A sensor that is darker than this share of the sensors' mean is held to the error of one that is this bright.
const DARKEST: f64 = 0.1;

/// How long sensors are sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Precision {
    /// The standard error that a sensor may keep, as a share of its lux. Without one, it is the preset's.
    pub noise: Option<f32>,
}

impl Precision {
    /// The standard error that holds with this preset.
    pub fn goal(self, quality: Quality) -> f64 {
        self.noise.map_or(GOALS[quality as usize], f64::from)
    }
}

/// A sensor's lux, and their standard error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub lux: f64,
    pub noise: f64,
}

impl Estimate {
    /// From the sum of so many independent estimates, and the sum of their squares.
    pub fn of(sum: f64, squares: f64, count: f64) -> Self {
        let lux = sum / count;
        Self { lux, noise: ((squares / count - lux * lux).max(0.0) / (count - 1.0).max(1.0)).sqrt() }
    }
}

/// The places of the estimates that are noisier than `goal`, each with its noise as a share.
pub fn too_noisy(estimates: &[Estimate], goal: f64) -> impl Iterator<Item = (usize, f64)> {
    let floor = DARKEST * estimates.iter().map(|estimate| estimate.lux).sum::<f64>() / estimates.len() as f64;
    let shares = estimates.iter().map(move |estimate| estimate.noise / estimate.lux.max(floor));
    shares.enumerate().filter(move |&(_, share)| share > goal)
}

/// Names the noisiest, if any misses the `goal`. `first` is the number of the first one's sensor.
pub fn require_quiet(estimates: &[Estimate], goal: f64, first: usize) -> Result<(), StudyError> {
    let worst = too_noisy(estimates, goal).max_by(|a, b| a.1.total_cmp(&b.1));
    worst.map_or(Ok(()), |(place, noise)| Err(StudyError::Noisy { sensor: first + place, noise, goal }))
}

#[test]
fn the_noisiest_sensor_is_named_and_a_dark_one_is_judged_by_the_others() {
    let estimates = [(100.0, 1.5), (200.0, 6.0), (0.1, 0.05)].map(|(lux, noise)| Estimate { lux, noise });
    let message = require_quiet(&estimates, 0.01, 10).unwrap_err().to_string();
    assert!(message.contains("sensor 12 stayed at 3.0%") && message.contains("goal of 1%"), "{message}");
    assert_eq!(too_noisy(&estimates, 0.01).count(), 2);
    assert!(
        require_quiet(&estimates, 0.04, 0).is_ok() && require_quiet(&[Estimate::default()], 0.01, 0).is_ok()
    );
}
