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

pub use error::StudyError;
pub use layout::{Declared, Layout, Misfit, WorkPlane};
pub use noise::Precision;
pub use points::read_points;
pub use report::{Figure, Map, Report, Scale, draw_plan, page};
pub use request::{Lighting, Places, Study};
#[cfg(test)]
pub use {survey::Survey, year::Year};
