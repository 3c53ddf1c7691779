//! The exposure, the lights and the sky.

mod list;
mod new;
mod properties;
mod tab;

pub use list::list;
pub use tab::show;
