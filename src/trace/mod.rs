//! A plain path tracer on the CPU: the reference that the cones are measured against. Its rays also [`pick`] surfaces.
//!
//! It has the renderer's materials, units and layers, and shares none of its ways of moving light.
//! Nothing is clamped or filtered, and only the caustics of lamps are blurred, so its error is noise.

mod brdf;
mod develop;
mod distribution;
mod emitters;
mod enclosure;
mod glass;
mod interior;
mod lamps;
mod path;
mod pick;
mod shot;
mod sky;
mod surface;
#[cfg(test)]
mod tests;

pub use crate::math::bvh::Ray;
pub use develop::develop_all_around;
pub use enclosure::shut_in_lamps;
pub use interior::view_from_within;
pub use path::PathTracer;
pub use pick::{Pick, pick};
pub use shot::{Outlook, Shot, TraceError};
#[cfg(feature = "io")]
pub(crate) use {lamps::Lamps, surface::Surface};
