//! The fourth stage of an update: what the GPU is to do in this frame, as plain data.

mod bounce;
mod cubes;
mod disturbances;
mod moving_lights;
mod plan;
mod planner;

pub use bounce::{AVERAGING_GAIN, Budget};
pub use disturbances::MAX_DISTURBANCES;
#[cfg(test)]
pub use plan::ProbeRun;
pub use plan::{BLOCK_SURFELS, Bounce, Filling, Injection, Plan, Sum};
pub use planner::{Frame, Schedule};
