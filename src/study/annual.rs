//! A year's lux at each sensor, and what the standards make of them.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;

use crate::daylight::Climate;

/// The hours of each day for which IES LM-83 counts, and its levels.
pub const OCCUPIED: Range<usize> = 8..18;
pub const AUTONOMY_LUX: f32 = 300.0;
pub const EXPOSURE_LUX: f32 = 1000.0;
pub const EXPOSURE_HOURS: f64 = 250.0;
/// Of useful daylight illuminance.
pub const USEFUL_LUX: std::ops::RangeInclusive<f32> = 100.0..=3000.0;
/// EN 17037 counts this many hours, those with the most light from the sky.
const DAYLIGHT_HOURS: usize = 4380;
/// Its three levels, each with the lux that half the plane needs and those that 95% of it needs.
pub const LEVELS: [(&str, [f32; 2]); 3] =
    [("minimum", [300.0, 100.0]), ("medium", [500.0, 300.0]), ("high", [750.0, 500.0])];
const PLANE_SHARES: [f64; 2] = [0.5, 0.95];

/// An hour in which the sun is up or the sky is lit.
#[derive(Clone, Copy, Debug)]
pub struct LitHour {
    /// Its place in the year.
    pub number: usize,
    /// From the sky, on open level ground.
    pub sky_lux: f32,
}

/// One sensor's year.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SensorYear {
    /// The mean over the occupied hours.
    pub lux: f64,
    /// The per cent of them that have 300 lx.
    pub autonomy: f64,
    /// The per cent of them that have from 100 to 3,000 lx.
    pub useful: f64,
    /// The occupied hours with more than 1,000 lx straight from the sun.
    pub exposed_hours: f64,
    /// The hours in which nothing opaque hides the sun, whatever the clouds.
    pub sun_hours: f64,
    /// In per cent, under the CIE overcast sky.
    pub daylight_factor: f64,
    /// The standard error of its mean light, as a share.
    pub noise: f64,
}

/// Every sensor's year.
#[derive(Clone, Debug)]
pub struct Annual {
    /// The weather.
    pub climate: Arc<Climate>,
    /// Those that have any light.
    pub hours: Vec<LitHour>,
    /// A row for each sensor, with a column for each of `hours`.
    pub lux: Vec<f32>,
    /// In order.
    pub sensors: Vec<SensorYear>,
}

/// EN 17037's daylight provision, by its second method.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Provision {
    /// For each of [`LEVELS`], the per cent of the daylight hours in which each of its two levels is met.
    pub met: [[f64; 2]; 3],
}

impl Provision {
    /// The highest level that is met for half of the hours.
    pub fn level(&self) -> Option<&'static str> {
        LEVELS
            .iter()
            .zip(self.met)
            .rev()
            .find(|(_, met)| met.iter().all(|&share| share >= 50.0))
            .map(|(level, _)| level.0)
    }
}

impl SensorYear {
    /// `light` has each lit hour's lux, those of them that come straight from the sun, and whether the sun is in sight.
    pub fn of(climate: &Climate, hours: &[LitHour], light: impl Iterator<Item = (f32, f32, bool)>) -> Self {
        let mut year = Self::default();
        for (hour, (lux, sun_lux, sees_sun)) in hours.iter().zip(light) {
            year.sun_hours += f64::from(sees_sun);
            if OCCUPIED.contains(&(hour.number % 24)) {
                year.lux += f64::from(lux);
                year.autonomy += f64::from(lux >= AUTONOMY_LUX);
                year.useful += f64::from(USEFUL_LUX.contains(&lux));
                year.exposed_hours += f64::from(sun_lux > EXPOSURE_LUX);
            }
        }
        let occupied = (climate.hour_count() / 24 * OCCUPIED.len()) as f64;
        Self {
            lux: year.lux / occupied,
            autonomy: 100.0 * year.autonomy / occupied,
            useful: 100.0 * year.useful / occupied,
            ..year
        }
    }
}

impl Annual {
    fn row(&self, sensor: usize) -> &[f32] {
        &self.lux[sensor * self.hours.len()..][..self.hours.len()]
    }

    /// For each hour of the year, a value of each lit one.
    fn whole_year<T: Copy + Default>(&self, lit: &[T]) -> Vec<T> {
        let mut year = vec![T::default(); self.climate.hour_count()];
        self.hours.iter().zip(lit).for_each(|(hour, &value)| year[hour.number] = value);
        year
    }

    /// A sensor's lux in each hour of the year.
    pub fn hourly(&self, sensor: usize) -> Vec<f32> {
        self.whole_year(self.row(sensor))
    }

    /// For each hour of the year, the share of these sensors' `areas` that has this many lux.
    pub fn share_with(&self, lux: f32, sensors: Range<usize>, areas: &[f64]) -> Vec<f64> {
        let none = || vec![0.0; self.hours.len()];
        let add = |mut sums: Vec<f64>, sensor: usize| {
            sums.iter_mut()
                .zip(self.row(sensor))
                .for_each(|(sum, &own)| *sum += f64::from(own >= lux) * areas[sensor]);
            sums
        };
        let join = |sums: Vec<f64>, more: Vec<f64>| sums.into_iter().zip(more).map(|(a, b)| a + b).collect();
        let whole: f64 = areas[sensors.clone()].iter().sum();
        let sums = sensors.into_par_iter().with_min_len(256).fold(none, add).reduce(none, join);
        self.whole_year(&sums).into_iter().map(|sum| sum / whole).collect()
    }

    pub(crate) fn provision(&self, sensors: Range<usize>, areas: &[f64]) -> Provision {
        let mut brightest = self.hours.clone();
        brightest.sort_by(|a, b| b.sky_lux.total_cmp(&a.sky_lux));
        brightest.truncate(DAYLIGHT_HOURS);
        let met = LEVELS.map(|(_, levels)| {
            [0, 1].map(|kind| {
                let shares = self.share_with(levels[kind], sensors.clone(), areas);
                // Exactly half of the sensors must count as half, however their areas add up.
                let hours = brightest.iter().filter(|hour| shares[hour.number] >= PLANE_SHARES[kind] - 1e-9);
                100.0 * hours.count() as f64 / DAYLIGHT_HOURS as f64
            })
        });
        Provision { met }
    }
}

#[test]
fn the_standards_count_their_own_hours_and_areas() {
    let climate = Arc::new(crate::daylight::steady_wea(0, 100));
    // Thirteen hours a day, of which the last is the dimmest outside.
    let numbers = (0..8760).filter(|number| (6..19).contains(&(number % 24)));
    let hours: Vec<_> = numbers
        .map(|number| LitHour { number, sky_lux: if number % 24 == 18 { 1.0 } else { 2.0 } })
        .collect();
    let row = |before_noon: f32, later: f32| {
        Vec::from_iter(hours.iter().map(|hour| if hour.number % 24 < 12 { before_noon } else { later }))
    };
    let light = row(4000.0, 200.0).into_iter().map(|lux| (lux, lux - 100.0, lux > 300.0));
    let year = SensorYear::of(&climate, &hours, light);
    assert_eq!(
        [year.lux, year.autonomy, year.useful, year.exposed_hours, year.sun_hours],
        [1720.0, 40.0, 60.0, 1460.0, 2190.0]
    );

    let annual =
        Annual { lux: [row(600.0, 200.0), row(350.0, 50.0)].concat(), climate, hours, sensors: Vec::new() };
    assert_eq!(annual.provision(0..2, &[1.0, 1.0]).met, [[50.0, 50.0], [50.0, 50.0], [0.0, 0.0]]);
    assert_eq!(
        [[1.0, 1.0], [1.0, 2.0]].map(|areas| annual.provision(0..2, &areas).level()),
        [Some("medium"), Some("minimum")]
    );
    assert_eq!(annual.hourly(1)[29..32], [0.0, 350.0, 350.0]);
}
