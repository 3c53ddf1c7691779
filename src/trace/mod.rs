//! A plain path tracer on the CPU: the judge of the cones.
//!
//! It has the renderer's materials, units and layers, and shares none of its ways of moving light.
//! Nothing is clamped or filtered, so its only error is noise.

mod brdf;
mod bvh;
mod develop;
mod distribution;
mod emitters;
mod glass;
mod lamps;
mod path;
mod shot;
mod sky;
mod surface;
#[cfg(test)]
mod tests;
mod world;

pub use bvh::Ray;
pub use develop::tone_mapped;
pub use path::PathTracer;
pub use shot::{Shot, TraceError};
pub use world::{Hit, Spot, World, corners};
