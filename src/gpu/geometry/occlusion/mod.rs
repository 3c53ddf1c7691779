//! Occlusion culling in two phases (Haar and Aaltonen 2015), for cameras and for lights.
//!
//! What is likely to show is drawn early. A depth pyramid is built from that, and the rest is tested
//! against it, and drawn late if it shows. Only this frame's depth ever rejects anything, so nothing pops.

mod culling;
mod pass;
mod plan;
mod pyramid;
mod viewport;

pub use culling::Culling;
pub use pass::{CullingPass, Phase};
pub use plan::{Capacity, CullPlan};
pub use viewport::Viewport;
