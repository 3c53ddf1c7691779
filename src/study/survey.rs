//! Lets a scene's light settle, and then traces cones from each sensor until its lux are known.

use glam::DVec3;

use super::{
    error::{Progress, StudyError},
    noise::{Estimate, Judge},
};
use crate::{
    gi::{Channels, Cones, Paths, Route, Sensor, VoxelSettings},
    gpu::Gpu,
    scene::{Bounds, Scene},
    sensing::Station,
};

/// The octree is made finer around at most this many groups of sensors…
const MOST_GROUPS: usize = 8;
/// …and a group that spans fewer of the scene's leaves than this is not divided.
const GROUP_LEAVES: f64 = 32.0;
/// The sensors that are traced together.
const BATCH: usize = 1024;
/// Runs of 64 cones in a round. A sensor's rounds are compared to find its error.
const RUNS: u32 = 16;
/// In a dark corner, where most of the light has bounced many times, probes can be a tenth off. After this many
/// surfaces, little of the light is left to them.
const LEAST_SURFACES: u32 = 6;
const LEAST_ROUNDS: u32 = 8;
/// A sensor is given up on after this number of rounds over the square of the noise goal, but no sooner than `PATIENCE`.
const ROUNDS_AT_UNIT_NOISE: f64 = 0.1;
const PATIENCE: f64 = 256.0;

/// What a sensor gets, in lux.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// Straight from suns, lamps and spots.
    pub direct: f64,
    /// Straight from the sky.
    pub sky: f64,
    /// From surfaces, whether they reflect or glow.
    pub surfaces: f64,
    /// The standard error that the cones' noise leaves.
    pub noise: f64,
}

impl Reading {
    /// From all sources.
    pub fn lux(&self) -> f64 {
        self.direct + self.sky + self.surfaces
    }
}

/// The rounds of one sensor.
#[derive(Clone, Copy, Default)]
struct Tally {
    from_lights: DVec3,
    sum: DVec3,
    squares: f64,
    rounds: u32,
}

impl Tally {
    fn reading(&self) -> Reading {
        let [direct, sky, surfaces] = (self.from_lights + self.sum / f64::from(self.rounds)).to_array();
        Reading { direct, sky, surfaces, noise: self.estimate().noise }
    }

    fn estimate(&self) -> Estimate {
        let cones = Estimate::of(self.sum.element_sum(), self.squares, self.rounds.into());
        Estimate { lux: cones.lux + self.from_lights.element_sum(), ..cones }
    }
}

/// What is measured, and how.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub scene: &'a Scene,
    pub sensors: &'a [Sensor],
    pub voxels: &'a VoxelSettings,
    pub cones: &'a Cones,
    /// The standard error that a sensor may keep, as a share of its lux.
    pub noise: f64,
}

impl Survey<'_> {
    pub async fn run(&self, gpu: &Gpu, progress: impl Progress) -> Result<Vec<Reading>, StudyError> {
        let mut station =
            Station::new(gpu, self.scene, (self.voxels, self.cones), |share| progress(0.1 * share))?;
        station
            .settle(&viewpoints(self.sensors, station.leaf_size()), |share| progress(0.1 + 0.4 * share))
            .await?;
        let paths = |route, runs| Paths {
            route,
            channels: Channels::Sources,
            has_direct: true,
            least_surfaces: LEAST_SURFACES,
            threads: 64,
            runs,
        };
        let mut judge = Judge::new(self.noise, self.sensors.len(), BATCH);
        // The first batch is judged by the mean of all, so the others have one round beforehand.
        for (place, batch) in self.sensors.chunks(BATCH).enumerate().skip(1) {
            let first = place * BATCH;
            let numbered: Vec<_> = (first as u32..).zip(batch.iter().copied()).collect();
            let lit = station.trace(&numbered, &paths(Route::Lights, 0..1)).await?;
            let around = station.trace(&numbered, &paths(Route::Around, 0..RUNS)).await?;
            judge.note(first, lit.iter().chain(&around).map(|lux| lux.as_dvec3().element_sum()));
            progress.tell(0.5)?;
        }
        let mut readings = Vec::new();
        let most_rounds = (ROUNDS_AT_UNIT_NOISE / self.noise.powi(2)).max(PATIENCE) as u32;
        for batch in self.sensors.chunks(BATCH) {
            let first = readings.len();
            let mut open: Vec<_> = (first as u32..).zip(batch.iter().copied()).collect();
            let lit = station.trace(&open, &paths(Route::Lights, 0..1)).await?;
            let mut tallies: Vec<_> = lit
                .into_iter()
                .map(|lux| Tally { from_lights: lux.as_dvec3(), ..Tally::default() })
                .collect();
            for round in 0.. {
                let found =
                    station.trace(&open, &paths(Route::Around, round * RUNS..(round + 1) * RUNS)).await?;
                for (&(number, _), lux) in open.iter().zip(found.iter().map(|lux| lux.as_dvec3())) {
                    let tally = &mut tallies[number as usize - first];
                    (tally.sum, tally.squares, tally.rounds) =
                        (tally.sum + lux, tally.squares + lux.element_sum().powi(2), tally.rounds + 1);
                }
                let estimates: Vec<_> = tallies.iter().map(Tally::estimate).collect();
                judge.note(first, estimates.iter().map(|estimate| estimate.lux));
                if round + 1 >= LEAST_ROUNDS {
                    let noisy = judge.too_noisy(&estimates);
                    open = noisy.map(|(place, _)| ((first + place) as u32, batch[place])).collect();
                }
                progress.tell(
                    0.5 + 0.5 * (first + batch.len() - open.len()) as f32 / self.sensors.len() as f32,
                )?;
                if open.is_empty() || round + 1 == most_rounds {
                    judge.require_quiet(&estimates, first)?;
                    break;
                }
            }
            readings.extend(tallies.iter().map(Tally::reading));
        }
        Ok(readings)
    }
}

/// Where the octree is to be finest: in front of the middle of each group of sensors. The widest group is
/// halved until all are small. `leaf` is the scene's leaf size.
fn viewpoints(sensors: &[Sensor], leaf: f64) -> Vec<DVec3> {
    let bounds = |group: &[Sensor]| Bounds::around(group.iter().map(|sensor| sensor.position));
    let width = |group: &[Sensor]| bounds(group).size().max_element();
    let mut groups = vec![sensors.to_vec()];
    while groups.len() < MOST_GROUPS
        && let Some(widest) = groups.pop_if(|widest| width(widest) > GROUP_LEAVES * leaf)
    {
        let (middle, axis) = (bounds(&widest).center(), bounds(&widest).size().max_position());
        let (lower, upper): (Vec<_>, Vec<_>) =
            widest.into_iter().partition(|sensor| sensor.position[axis] < middle[axis]);
        let is_stuck = lower.is_empty() || upper.is_empty();
        groups.extend([lower, upper].into_iter().filter(|half| !half.is_empty()));
        groups.sort_by(|a, b| width(a).total_cmp(&width(b)));
        if is_stuck {
            break;
        }
    }
    // Right on a surface, leaves would shrink without end.
    let lift = |group: &[Sensor]| group[0].direction.as_dvec3() * (width(group) / 8.0).max(leaf);
    groups
        .iter()
        .filter(|group| !group.is_empty())
        .map(|group| bounds(group).center() + lift(group))
        .collect()
}
