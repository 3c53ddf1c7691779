//! One camera's cones, and their history.

mod eye;
mod handle;
mod screen;
mod signals;
mod squares;
mod surfaces;
#[cfg(test)]
mod tests;
mod tracing;

pub use eye::{EyeFrame, SMALLEST_BEAM};
pub use handle::View;
pub(super) use handle::usual_bytes;
pub use screen::Eye;
pub use signals::{Extras, IMPORTANCE_CELLS, IMPORTANCE_SIDE};
pub use squares::{Age, Extent, GuideSource, ScreenLight, Squares};
pub use surfaces::Surfaces;
pub use tracing::{ConeFrame, ConeVariant, Stratum, Tracing};
