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
    DRIFT_CELL, Extent, IMPORTANCE_CELLS, IMPORTANCE_SIDE, LightAge, SHARED_DRIFT_CELL, SMALLEST_BEAM,
    SquareRule,
};
pub use eye::EyeFrame;
pub(crate) use handle::RayCaster;
pub use handle::View;
pub use screen::{Eye, MAX_LAGS};
pub use signals::Rays;
pub use squares::{GuideSource, ScreenLight, Squares};
pub use surfaces::Surfaces;
pub use tracing::{ConeFrame, ConeVariant, Stratum, Tracing};
