//! Geometry, colour and random numbers that every other layer shares.

mod bounds;
mod box_tree;
pub(crate) mod clip;
pub(crate) mod color;
pub(crate) mod ggx;
pub(crate) mod morton;
#[cfg(feature = "io")]
pub mod primaries;
mod random;

pub use bounds::Bounds;
pub(crate) use box_tree::BoxTree;
pub(crate) use random::Random;
