//! The part of the window that shows the scene: its tools and overlays.

mod dial;
mod gizmo;
mod grips;
mod labels;
pub mod legend;
mod light_marks;
pub mod navigation;
pub mod nodes;
pub mod overlays;
pub mod pixel_cones;
mod pointer;
pub mod readings;
pub mod sculptor;

pub use pointer::{FrameInput, Viewport};
