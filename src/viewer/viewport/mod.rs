//! The part of the window that shows the scene: its tools and overlays.

mod dial;
mod gizmo;
mod grips;
mod handles;
pub mod legend;
pub mod navigation;
pub mod nodes;
pub mod overlays;
mod pointer;
pub mod probe;
pub mod sculptor;

pub use pointer::{FrameInput, Viewport};
