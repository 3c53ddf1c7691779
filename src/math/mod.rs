//! Geometry, colour and random numbers that every other layer shares.

mod aabb;
mod bounds;
pub(crate) mod bvh;
pub(crate) mod clip;
pub mod color;
pub(crate) mod ggx;
pub(crate) mod lanes;
pub(crate) mod morton;
pub mod primaries;
mod random;

pub(crate) use aabb::Aabb;
pub use bounds::Bounds;
pub(crate) use random::Random;
