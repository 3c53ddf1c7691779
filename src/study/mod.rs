//! Illuminance at sensors and on work planes. `docs/daylight.md` is its manual.

mod plan;
mod plane;
mod points;
mod report;
mod survey;
mod table;
#[cfg(test)]
mod tests;

pub use plan::draw_plan;
pub use plane::{Grid, PlaneError, WorkPlane};
pub use points::read_points;
pub use report::Report;
pub use survey::Survey;
