//! The part of the window that shows the scene: its tools and overlays.

mod handles;
pub mod legend;
pub mod navigation;
pub mod nodes;
mod pointer;
pub mod probe;
pub mod sculptor;

pub use pointer::{FrameInput, Viewport};
