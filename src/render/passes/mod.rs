//! The passes of a camera's frame. `frame.rs` has their order.

mod develop;
mod frame;
mod lighting;
mod optics;
mod see_through;
mod setup;
mod surfaces;

pub(super) use develop::{DISPLAY_IMAGE, MEAN_IMAGE, output_shapes};
pub(super) use frame::{plan_display, plan_frame, rehearse};
pub(super) use lighting::plan_spot_meter;
pub(super) use setup::{Setup, Variant};
pub(super) use surfaces::DEPTH_IMAGE;
#[cfg(test)]
pub(super) use surfaces::MOTION_IMAGE;
