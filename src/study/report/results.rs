//! What a study has found, and for which sensors.

use std::ops::Range;

use glam::DAffine3;

use crate::{
    gi::Sensor,
    scene::Optics,
    study::{
        annual::Annual,
        layout::{Grid, Layout},
        survey::Reading,
    },
};

/// What the sensors have read.
#[derive(Clone, Debug)]
pub enum Results {
    /// With each sensor's daylight factor in per cent, if the sky is the overcast one.
    Moment(Vec<Reading>, Option<Vec<f64>>),
    /// Through a year.
    Year(Annual),
}

/// A finished study. It holds all that its files show, so they stay true whatever is changed afterwards.
#[derive(Clone, Debug)]
pub struct Report {
    /// Of the model or the settings file.
    pub name: String,
    /// In world space.
    pub sensors: Vec<Sensor>,
    /// Files give places in the model's own coordinates.
    pub world_from_model: DAffine3,
    /// The rooms and their grids, if the sensors lie on a work plane.
    pub layout: Option<Layout>,
    /// For each sensor.
    pub results: Results,
    /// Degrees clockwise from −Z.
    pub north: f32,
    /// Each with its heading.
    pub assumptions: Vec<(&'static str, String)>,
    /// Each with its name.
    pub materials: Vec<(String, Optics)>,
}

/// To five significant digits, which is more than is known of any result.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}

impl Report {
    /// Every sensor, for [`Self::figures`].
    pub fn all(&self) -> Range<usize> {
        0..self.sensors.len()
    }

    /// Each grid, with its sensors.
    pub fn rooms(&self) -> impl Iterator<Item = (&Grid, Range<usize>)> {
        self.layout.iter().flat_map(|layout| &layout.grids).scan(0, |end, grid| {
            *end += grid.cells.len();
            Some((grid, *end - grid.cells.len()..*end))
        })
    }

    /// The square metres that each sensor stands for. Those of a file count alike.
    pub fn areas(&self) -> Vec<f64> {
        let mut areas = vec![1.0; self.sensors.len()];
        self.rooms().for_each(|(grid, sensors)| areas[sensors].fill(grid.lattice.cell.element_product()));
        areas
    }

    /// Each sensor's lux, or in a year, their mean over the occupied hours.
    pub fn lux(&self) -> Vec<f64> {
        self.all().map(|sensor| self.lux_at(sensor)).collect()
    }

    pub(super) fn lux_at(&self, sensor: usize) -> f64 {
        rounded(match &self.results {
            Results::Moment(readings, _) => readings[sensor].lux(),
            Results::Year(annual) => annual.sensors[sensor].lux,
        })
    }

    /// In per cent.
    pub fn daylight_factors(&self) -> Option<Vec<f64>> {
        match &self.results {
            Results::Moment(_, factors) => factors.clone(),
            Results::Year(annual) => Some(annual.sensors.iter().map(|year| year.daylight_factor).collect()),
        }
    }
}
