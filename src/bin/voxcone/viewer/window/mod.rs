//! The system's window and its events.

mod events;
mod open;

pub use events::run;
