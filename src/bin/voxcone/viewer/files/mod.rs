//! Choosing files, loading them in the background, noticing when they change, and keeping unsaved work.

pub mod chooser;
pub mod loader;
pub mod measured;
pub mod recovery;
pub mod tasks;
mod watch;
