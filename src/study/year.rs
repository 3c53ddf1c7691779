//! Traces paths from each sensor until its share of the sky is known, and then lights it with each hour of a year.

use std::{ops::Range, sync::Arc};

use glam::Vec2;
use rayon::prelude::*;

use super::{
    annual::{Annual, LitHour, SensorYear},
    error::{MOST_YEAR_SENSORS, Progress, StudyError},
    noise::{Estimate, Judge},
};
use crate::{
    daylight::{Climate, Day, Weather, patches},
    gi::{Cones, HourSky, Judgement, RayScene, Sensor, Tracer, YearPass},
    gpu::{Gpu, readback},
    scene::{Bounds, Scene},
    sensing::submit,
};

/// The noise goal is for the year's mean. One hour's scattered sun comes by few patches, and only about one path in this
/// many brings it. So a sensor's light must also be as good as the mean of this many paths over the square of the goal.
const PATHS_FOR_AN_HOUR: f64 = 12.0;
/// A sensor that stays noisy gets up to this many times that number of paths.
const MOST_GROWTH: f64 = 64.0;
/// A submission has no more paths than this, which keeps it far from a driver's time limit.
const SUBMITTED_PATHS: u32 = 1 << 21;
const _: () = assert!(YearPass::BATCH as u32 * YearPass::LEAST_PATHS <= SUBMITTED_PATHS);

/// What is measured, and how.
#[derive(Clone, Copy)]
pub struct Year<'a> {
    pub scene: &'a Scene,
    pub sensors: &'a [Sensor],
    pub climate: &'a Arc<Climate>,
    pub north: f32,
    pub ground: f32,
    pub cones: &'a Cones,
    pub noise: f64,
}

impl Year<'_> {
    /// The lit hours, and their skies. One more sky follows them: the overcast one, with 100 lx on open ground.
    fn skies(&self) -> (Vec<LitHour>, Vec<HourSky>) {
        let (climate, north, ground) = (&**self.climate, self.north, self.ground);
        let lit = (0..climate.hour_count()).into_par_iter().filter_map(|number| {
            let day = climate.day(number, north);
            let sun = (day.sun.elevation > 0.0).then(|| (day.towards_sun(), day.sun_lux()));
            let sky = || HourSky { luminances: patches::luminances(&day, ground), sun };
            (sun.is_some() || day.sky_lux() > 0.0)
                .then(|| (LitHour { number, sky_lux: day.sky_lux() }, sky()))
        });
        let (hours, mut skies): (Vec<_>, Vec<_>) = lit.unzip();
        let overcast = Day { weather: Weather::Overcast, ..climate.day(12, north) };
        let luminances =
            patches::luminances(&overcast, ground).map(|luminance| luminance * 100.0 / overcast.sky_lux());
        skies.push(HourSky { luminances, sun: None });
        (hours, skies)
    }

    pub async fn run(&self, gpu: &Gpu, progress: impl Progress) -> Result<Annual, StudyError> {
        if self.sensors.len() > MOST_YEAR_SENSORS {
            return Err(StudyError::TooMany(self.sensors.len()));
        }
        let ((hours, skies), tracer) = (self.skies(), Tracer::new(&gpu.device, &gpu.queue));
        let middle = Bounds::around(self.sensors.iter().map(|sensor| sensor.position)).center();
        let rays = gpu.guard(|| RayScene::new(&tracer, self.scene, middle))?;
        let mut pass = gpu.guard(|| {
            YearPass::new(&tracer, rays, self.scene, &skies, self.cones.bounces, self.cones.seed)
        })?;
        let mut judge = Judge::new(self.noise, self.sensors.len(), YearPass::BATCH);
        // The first batch is judged by the mean of all, so the others have the fewest paths beforehand.
        for (place, batch) in self.sensors.chunks(YearPass::BATCH).enumerate().skip(1) {
            let (first, slots) = (place * YearPass::BATCH, Vec::from_iter(0..batch.len()));
            submit(gpu, |encoder| pass.begin(encoder, batch, first)).await?;
            submit(gpu, |encoder| pass.trace(encoder, &slots, 0..YearPass::LEAST_PATHS)).await?;
            let judgements =
                read_judgements(gpu, &mut pass, &vec![YearPass::LEAST_PATHS; batch.len()]).await?;
            judge.note(first, judgements.iter().map(|own| f64::from(own.light)));
            progress.tell(0.0)?;
        }
        let (mut lux, mut years) = (Vec::with_capacity(self.sensors.len() * hours.len()), Vec::new());
        for batch in self.sensors.chunks(YearPass::BATCH) {
            let first = years.len();
            submit(gpu, |encoder| pass.begin(encoder, batch, first)).await?;
            let part = |share: f32| {
                progress((first as f32 + share * batch.len() as f32) / self.sensors.len() as f32)
            };
            let (path_counts, estimates) =
                self.trace(gpu, &mut pass, &mut judge, first..first + batch.len(), part).await?;
            judge.require_quiet(&estimates, first)?;
            let results = submit(gpu, |encoder| pass.finish(encoder, &path_counts)).await?;
            let results = readback::buffer::<Vec2>(gpu, &results).await?;
            // Each hour has its lux, and those of the direct sun, which are negative if the sun is hidden.
            let climate = &**self.climate;
            years.par_extend(results.par_chunks(skies.len()).zip(&estimates).map(|(row, estimate)| {
                SensorYear {
                    daylight_factor: row[hours.len()].x.into(),
                    noise: estimate.noise / estimate.lux.max(f64::MIN_POSITIVE),
                    ..SensorYear::of(
                        climate,
                        &hours,
                        row.iter().map(|light| (light.x, light.y, light.y >= 0.0)),
                    )
                }
            }));
            results
                .chunks(skies.len())
                .for_each(|row| lux.extend(row[..hours.len()].iter().map(|light| light.x)));
        }
        Ok(Annual { climate: self.climate.clone(), hours, lux, sensors: years })
    }

    /// Doubles the paths of the sensors that are too noisy. It gives each one's number of paths, and its estimate.
    async fn trace(
        &self,
        gpu: &Gpu,
        pass: &mut YearPass,
        judge: &mut Judge,
        sensors: Range<usize>,
        progress: impl Progress,
    ) -> Result<(Vec<u32>, Vec<Estimate>), StudyError> {
        let count = sensors.len();
        let most = ((MOST_GROWTH * PATHS_FOR_AN_HOUR / self.noise.powi(2)) as u32)
            .clamp(1 << 19, YearPass::MOST_PATHS);
        let (mut open, mut paths, mut path_counts) =
            (Vec::from_iter(0..count), 0..YearPass::LEAST_PATHS, vec![0; count]);
        loop {
            let step = (SUBMITTED_PATHS / open.len().next_power_of_two() as u32).min(paths.len() as u32);
            for start in paths.clone().step_by(step as usize) {
                submit(gpu, |encoder| pass.trace(encoder, &open, start..start + step)).await?;
                progress.tell(
                    1.0 - open.len() as f32 / count as f32 * (1.0 - (start + step) as f32 / paths.end as f32),
                )?;
            }
            open.iter().for_each(|&slot| path_counts[slot] = paths.end);
            let judgements = read_judgements(gpu, pass, &path_counts).await?;
            judge.note(sensors.start, judgements.iter().map(|own| f64::from(own.light)));
            let estimates = |noise: fn(&Judgement) -> f64| {
                Vec::from_iter(
                    judgements.iter().map(|own| Estimate { lux: own.light.into(), noise: noise(own) }),
                )
            };
            let by_hour =
                estimates(|own| (PATHS_FOR_AN_HOUR * f64::from(own.squares)).sqrt().max(own.noise.into()));
            // The darkest are judged by the others' mean, so one that was done can need more after all.
            let noisy: Vec<_> = judge.too_noisy(&by_hour).map(|(slot, _)| slot).collect();
            let fewest = noisy.iter().map(|&slot| path_counts[slot]).min();
            let Some(fewest) = fewest.filter(|&fewest| fewest < most) else {
                return Ok((path_counts, estimates(|own| own.noise.into())));
            };
            (open, paths) =
                (noisy.into_iter().filter(|&slot| path_counts[slot] == fewest).collect(), fewest..2 * fewest);
        }
    }
}

/// For each sensor of the batch, which has had so many paths.
async fn read_judgements(
    gpu: &Gpu,
    pass: &mut YearPass,
    path_counts: &[u32],
) -> Result<Vec<Judgement>, StudyError> {
    let judgements = submit(gpu, |encoder| pass.judge(encoder, path_counts)).await?;
    Ok(readback::buffer::<Judgement>(gpu, &judgements).await?)
}
