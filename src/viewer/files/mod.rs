//! Choosing files, loading them in the background, and noticing when they change.

pub mod chooser;
pub mod loader;
pub mod tasks;
mod watch;
