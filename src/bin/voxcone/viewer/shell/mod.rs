//! What a window and a page share: the start, the frames, and the device that draws them.

pub mod compositor;
mod error;
pub mod fingers;
pub mod input;
mod launch;
mod running;
mod screen;

pub use error::ViewerError;
pub use launch::Launch;
#[cfg(not(target_family = "wasm"))]
pub use launch::picture_aspect;
pub use running::{Next, RETRY, Running};
pub use screen::{Canvas, Screen};
