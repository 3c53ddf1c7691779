//! The sun and sky of a place and a moment. `docs/daylight.md` gives the models.

mod site;
mod sky;

pub use site::{Moment, Site};
pub use sky::{Day, Weather};
