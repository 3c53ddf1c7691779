//! One camera's cones, and their history.

mod eye;
mod handle;
mod passes;
mod screen;
mod surfaces;
mod targets;
#[cfg(test)]
mod tests;
mod trace;

pub use eye::SMALLEST_BEAM;
pub use handle::View;
pub use passes::ViewPasses;
pub use screen::Eye;
pub use surfaces::{Age, ScreenLight, Surfaces};
pub use targets::{IMPORTANCE_CELLS, IMPORTANCE_SIDE, LOBE_DISPATCHES};
