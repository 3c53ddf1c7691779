//! The sun and sky of a place and a moment, or of each hour of a weather file. `docs/daylight.md` gives the models.

mod climate;
pub(crate) mod patches;
mod perez;
mod site;
mod sky;
mod weather_file;

pub use climate::Climate;
pub use perez::PerezSky;
pub use site::{Moment, Site, SunPlace};
pub use sky::{Day, Weather};
pub use weather_file::read_climate;
#[cfg(test)]
pub(crate) use weather_file::tests::steady_wea;
