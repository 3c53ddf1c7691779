//! A plain path tracer on the CPU: the judge of the cones.
//!
//! It has the renderer's materials, units and layers, and shares none of its ways of moving light.
//! Nothing is clamped or filtered, and only the caustics of lamps are blurred, so its error is noise.

mod brdf;
mod develop;
mod distribution;
mod emitters;
mod enclosure;
mod glass;
mod lamps;
mod path;
mod shot;
mod sky;
mod surface;
#[cfg(test)]
mod tests;

use crate::scene::world;
pub use crate::{
    math::bvh::Ray,
    scene::world::{Hit, Spot, World, corners},
};
pub use develop::{Negative, Pixel, tone_mapped};
pub use enclosure::shut_in_lamps;
pub use lamps::Lamps;
pub use path::PathTracer;
pub use shot::{Outlook, Shot, TraceError};
pub use surface::Surface;
