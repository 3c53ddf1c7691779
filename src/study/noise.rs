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

/// Judges a study's sensors a batch at a time, and the dark ones by the mean of all batches.
pub struct Judge {
    goal: f64,
    sensor_count: usize,
    batch_size: usize,
    /// Of each batch's lux, as they were last noted.
    sums: Vec<f64>,
}

impl Judge {
    /// Every batch must be noted, if only roughly, before any is judged.
    pub fn new(goal: f64, sensor_count: usize, batch_size: usize) -> Self {
        Self { goal, sensor_count, batch_size, sums: vec![0.0; sensor_count.div_ceil(batch_size)] }
    }

    /// Takes the `lux` of the batch that begins with the sensor `first`.
    pub fn note(&mut self, first: usize, lux: impl Iterator<Item = f64>) {
        self.sums[first / self.batch_size] = lux.sum();
    }

    /// The places of the estimates that miss the goal, each with its noise as a share.
    pub fn too_noisy(&self, estimates: &[Estimate]) -> impl Iterator<Item = (usize, f64)> {
        let floor = DARKEST * self.sums.iter().sum::<f64>() / self.sensor_count as f64;
        let shares = estimates.iter().map(move |estimate| estimate.noise / estimate.lux.max(floor));
        shares.enumerate().filter(move |&(_, share)| share > self.goal)
    }

    /// Names the noisiest, if any misses the goal. `first` is the number of the first one's sensor.
    pub fn require_quiet(&self, estimates: &[Estimate], first: usize) -> Result<(), StudyError> {
        let worst = self.too_noisy(estimates).max_by(|a, b| a.1.total_cmp(&b.1));
        worst.map_or(Ok(()), |(place, noise)| {
            Err(StudyError::Noisy { sensor: first + place, noise, goal: self.goal })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noted(goal: f64, estimates: &[Estimate], batch_size: usize) -> Judge {
        let mut judge = Judge::new(goal, estimates.len(), batch_size);
        for (place, batch) in estimates.chunks(batch_size).enumerate() {
            judge.note(place * batch_size, [1e6].into_iter());
            judge.note(place * batch_size, batch.iter().map(|estimate| estimate.lux));
        }
        judge
    }

    #[test]
    fn the_noisiest_sensor_is_named() {
        let estimates = [(100.0, 1.5), (200.0, 6.0), (0.1, 0.05)].map(|(lux, noise)| Estimate { lux, noise });
        let message = noted(0.01, &estimates, 3).require_quiet(&estimates, 10).unwrap_err().to_string();
        assert!(message.contains("sensor 12 stayed at 3.0%") && message.contains("goal of 1%"), "{message}");
        assert!(noted(0.04, &estimates, 3).require_quiet(&estimates, 0).is_ok());
        let black = [Estimate::default()];
        assert!(noted(0.01, &black, 3).require_quiet(&black, 0).is_ok());
    }

    #[test]
    fn a_dark_sensor_is_judged_by_the_mean_of_the_study_in_whichever_batch_it_is() {
        // The mean is 100 lx, so the first two are judged as if they had 10 lx.
        let estimates = [(1.0, 0.05), (1.0, 0.5), (298.0, 1.0)].map(|(lux, noise)| Estimate { lux, noise });
        for batch_size in 1..=4 {
            let noisy: Vec<_> = noted(0.01, &estimates, batch_size).too_noisy(&estimates[..2]).collect();
            assert!(matches!(noisy[..], [(1, share)] if (share - 0.05).abs() < 1e-12), "{noisy:?}");
        }
    }
}
