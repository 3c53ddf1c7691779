//! Traces the paths of texels, and gives more of them to those that are noisiest.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::{
    denoise::{self, Halves, LinkGraph},
    error::BakeError,
    progress::Progress,
    settings::BakeSettings,
    texels::{Texel, Texels},
};
use crate::{
    gi::{Channels, Paths, Route, Sensor},
    math::color::luminance,
    sensing::Station,
};

/// Each of a texel's two estimates starts with at least this many paths, and may double them in each round.
const FIRST_PATHS: u32 = 16;
const ROUNDS: u32 = 5;
/// A texel gets no more paths once its standard error is this share of its light. That is for a budget of 100 paths a
/// texel, and falls with the square root of the budget.
const QUIET: f64 = 0.02;
/// A texel that is darker than this share of the mean is held to the error of one that is this bright.
const DARKEST: f64 = 0.003;
/// The paths that are submitted at once: few enough for a watchdog, and for a bake to stop soon.
const BATCH: u32 = 1 << 22;
const SOFTWARE_BATCH: u32 = 1 << 17;
const MOST_THREADS: u32 = 1 << 20;
/// The points of a texel from which it looks at lights, on a turned grid.
const SHIFTS: [[f32; 2]; 4] = [[-0.125, -0.375], [0.375, -0.125], [0.125, 0.375], [-0.375, 0.125]];

pub struct Gatherer<'a> {
    pub station: Station<'a>,
    pub settings: &'a BakeSettings,
    pub is_software: bool,
}

impl Gatherer<'_> {
    /// The paths with these `numbers` from each sensor. Their count must be a power of two, and the first a multiple of it.
    pub fn paths(route: Route, has_direct: bool, numbers: Range<u32>) -> Paths {
        let threads = (numbers.len() as u32 / 2).clamp(1, 64);
        Paths {
            least_surfaces: 1,
            route,
            channels: Channels::Colors,
            has_direct,
            threads,
            runs: numbers.start / threads..numbers.end / threads,
        }
    }

    /// The mean of each sensor's paths.
    pub async fn trace(
        &mut self,
        sensors: &[(u32, Sensor)],
        paths: &Paths,
        progress: Progress<'_>,
    ) -> Result<Vec<Vec3>, BakeError> {
        let lights = if paths.route == Route::Lights { self.station.light_count(paths) } else { 1 };
        if lights == 0 {
            return Ok(vec![Vec3::ZERO; sensors.len()]);
        }
        let most_paths = if self.is_software { SOFTWARE_BATCH } else { BATCH };
        let threads = (most_paths / (paths.runs.len() as u32 * lights)).min(MOST_THREADS);
        let mut lux = Vec::with_capacity(sensors.len());
        for batch in sensors.chunks((threads / paths.threads).max(1) as usize) {
            lux.extend(self.station.trace(batch, paths).await?);
            progress.tell(lux.len() as f32 / sensors.len() as f32)?;
        }
        Ok(lux)
    }

    /// Two runs of `count` paths, which follow the first `done`.
    async fn halves(
        &mut self,
        sensors: &[(u32, Sensor)],
        route: Route,
        [done, count]: [u32; 2],
        progress: Progress<'_>,
    ) -> Result<Vec<Halves>, BakeError> {
        let [first, second] = [done, done + count]
            .map(|start| Self::paths(route, self.settings.maps.direct, start..start + count));
        let first = self.trace(sensors, &first, progress.part(0.0, 0.5)).await?;
        let second = self.trace(sensors, &second, progress.part(0.5, 1.0)).await?;
        Ok(first.into_iter().zip(second).map(Into::into).collect())
    }

    /// The denoised lux of some texels. `pairs` are their links, by their places in `own`.
    pub async fn texels(
        &mut self,
        all: &Texels<'_>,
        own: &[&Texel],
        pairs: &[[u32; 2]],
        progress: Progress<'_>,
    ) -> Result<Vec<Vec3>, BakeError> {
        let graph = LinkGraph::new(&Vec::from_iter(own.iter().map(|texel| texel.normal)), pairs);
        let mut lux = graph.denoised(&self.around(own, &graph, progress.part(0.0, 0.95)).await?);
        if self.station.light_count(&Self::paths(Route::Lights, self.settings.maps.direct, 0..1)) > 0 {
            // The edges of shadows are no noise, so both halves look from the same points.
            let mut sums = vec![[Vec3::ZERO; 2]; own.len()];
            let count = (self.settings.paths() / 64).next_power_of_two();
            for (number, shift) in (0..).zip(SHIFTS) {
                let sensor = |texel: &&Texel| {
                    (4 * texel.slot + number, all.shifted(texel, Vec2::from(shift)).sensor())
                };
                let found = self
                    .halves(
                        &Vec::from_iter(own.iter().map(sensor)),
                        Route::Lights,
                        [0, count],
                        progress.part(0.95, 0.95),
                    )
                    .await?;
                for (sum, found) in sums.as_flattened_mut().iter_mut().zip(found.as_flattened()) {
                    *sum += found / SHIFTS.len() as f32;
                }
            }
            lux.iter_mut().zip(graph.denoised(&sums)).for_each(|(lux, direct)| *lux += direct);
        }
        Ok(lux)
    }

    /// Traces the paths over each texel's hemisphere: an equal number for all, and then the rest of the budget, in rounds,
    /// where it lowers the noise most.
    async fn around(
        &mut self,
        own: &[&Texel],
        graph: &LinkGraph,
        progress: Progress<'_>,
    ) -> Result<Vec<Halves>, BakeError> {
        let paths = self.settings.paths();
        let first = FIRST_PATHS << (paths / (6 * FIRST_PATHS)).max(1).ilog2();
        let (budget, mut spent) = (own.len() as f32 * paths as f32, 0.0f32);
        let mut stretch = |count: usize, each: u32| {
            let before = spent;
            spent += count as f32 * (2 * each) as f32 / budget;
            progress.part(before, spent)
        };
        let sensors = |chosen: &[usize]| {
            Vec::from_iter(chosen.iter().map(|&texel| (own[texel].slot, own[texel].sensor())))
        };
        let everyone = Vec::from_iter(0..own.len());
        let mut halves =
            self.halves(&sensors(&everyone), Route::Around, [0, first], stretch(own.len(), first)).await?;
        let (mut counts, mut left) =
            (vec![first; own.len()], own.len() as u64 * u64::from(paths - 2 * first));
        for round in 0..ROUNDS {
            let levels =
                graph.blurred(halves.iter().map(|own| luminance(denoise::mean(own)).into()).collect());
            let floor = DARKEST * levels.iter().sum::<f64>() / levels.len() as f64;
            let errors = graph
                .variances(&halves)
                .into_iter()
                .zip(levels)
                .map(|(variance, level)| (variance / (level + floor).powi(2)).min(0.25));
            // Doubling halves a texel's variance, at the cost of the paths that it has.
            let noisy = errors.enumerate().filter(|&(_, error)| {
                error.is_finite() && error > QUIET * QUIET * 100.0 / f64::from(paths) && floor > 0.0
            });
            let mut gains =
                Vec::from_iter(noisy.map(|(texel, error)| (texel, error / f64::from(counts[texel]))));
            gains.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            let kept = left - left / u64::from((ROUNDS - round).min(3));
            let afforded = gains.into_iter().map(|(texel, _)| texel).take_while(|&texel| {
                let rest = left.checked_sub(2 * u64::from(counts[texel])).filter(|&rest| rest >= kept);
                rest.inspect(|&rest| left = rest).is_some()
            });
            let mut chosen = Vec::from_iter(afforded);
            chosen.sort_unstable_by_key(|&texel| (counts[texel], texel));
            for alike in chosen.chunk_by(|&a, &b| counts[a] == counts[b]) {
                let count = counts[alike[0]];
                let more = self
                    .halves(&sensors(alike), Route::Around, [2 * count, count], stretch(alike.len(), count))
                    .await?;
                for (&texel, more) in alike.iter().zip(more) {
                    halves[texel] = [halves[texel], more].map(|run| denoise::mean(&run));
                }
            }
            chosen.into_iter().for_each(|texel| counts[texel] *= 2);
        }
        Ok(halves)
    }
}
