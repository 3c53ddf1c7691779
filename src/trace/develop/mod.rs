//! Develops a picture on the CPU, as the renderer's meter and display passes do.

mod meter;
mod negative;
mod optics;
mod print;

pub use negative::{Negative, Pixel};
pub use print::develop_all_around;
