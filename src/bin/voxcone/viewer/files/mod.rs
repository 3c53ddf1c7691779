//! Choosing files, loading them in the background, noticing when they change, and keeping unsaved work. Also
//! the long tasks whose results are saved: measuring, baking and rendering.

pub mod chooser;
pub mod loader;
pub mod measured;
pub mod recovery;
pub mod tasks;
mod watch;
