//! Geometry, colour and random numbers that every other layer shares.

mod bounds;
pub(crate) mod color;
mod random;

pub use bounds::Bounds;
pub(crate) use random::Random;
