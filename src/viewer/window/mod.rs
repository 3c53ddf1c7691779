//! The system's window: its events, its surface and its device.

pub mod compositor;
mod error;
mod events;
pub mod input;
mod launch;
mod open;
mod screen;

pub use error::ViewerError;
pub use events::run;
pub use launch::{Launch, picture_aspect};
