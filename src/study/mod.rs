//! Illuminance at sensors and on work planes, at one moment or through a year. `docs/daylight.md` is its manual.

mod annual;
mod error;
mod layout;
mod noise;
mod points;
mod report;
mod request;
mod survey;
mod table;
#[cfg(test)]
mod tests;
mod year;

pub use crate::sensing::SensingError;
pub use annual::{Annual, LitHour, SensorYear};
pub use error::{Progress, StudyError};
pub use layout::{Cut, Declared, Grid, Layout, Misfit, PlaneError, WorkPlane};
pub use noise::Precision;
pub use points::read_points;
pub use report::{Figure, Figures, Map, Report, Results, Scale, draw_plan, page};
pub use request::{Lighting, Places, Study};
pub use survey::Reading;
#[cfg(test)]
pub(crate) use {survey::Survey, year::Year};
