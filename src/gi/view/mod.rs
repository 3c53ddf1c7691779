//! One camera's cones, and their history.

mod constants;
mod eye;
mod handle;
mod hosted;
mod screen;
mod signals;
mod squares;
mod surfaces;
#[cfg(test)]
mod tests;
mod tracing;

pub use constants::{
    Age, DRIFT_CELL, Extent, IMPORTANCE_CELLS, IMPORTANCE_SIDE, SHARED_DRIFT_CELL, SMALLEST_BEAM,
};
pub use eye::EyeFrame;
pub(crate) use handle::RayCaster;
pub use handle::View;
pub use screen::{Eye, MAX_LAGS};
pub use signals::Rays;
pub use squares::{GuideSource, ScreenLight, Squares};
pub use surfaces::Surfaces;
pub use tracing::{ConeFrame, ConeVariant, Stratum, Tracing};
