//! Develops a picture on the CPU, as the renderer's meter and display passes do.

mod meter;
mod negative;
mod optics;
mod print;
mod tone;

pub use negative::{Negative, Pixel};
pub use tone::tone_mapped;
