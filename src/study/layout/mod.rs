//! Where sensors go: the rooms of a model, and a grid in each. Lengths are in metres.

mod conventions;
mod faces;
mod floor_plan;
mod grid;
mod lattice;
mod plane;
#[cfg(test)]
mod tests;

pub use conventions::{Declared, Misfit};
pub use faces::Cut;
pub use grid::Grid;
pub use lattice::touching;
pub use plane::{Layout, PlaneError, WorkPlane};
