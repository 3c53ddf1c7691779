//! The sun and sky of a place and a moment, or of each hour of a weather file. `docs/daylight.md` gives the models.

mod climate;
pub mod patches;
mod perez;
mod site;
mod sky;
mod weather_file;

pub use climate::Climate;
pub use site::{Moment, Site};
pub use sky::{Day, Weather};
pub use weather_file::read_climate;
#[cfg(test)]
pub use weather_file::tests::steady_wea;
