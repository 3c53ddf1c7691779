//! Turns a scene into octree regions, and later only those that its changes or its cameras call for.
//!
//! [`Detail`](detail::Detail) says how fine each place is wanted, `tasks` what that leaves to build,
//! and `build` builds it. A [`Stream`] spreads this over frames.

mod build;
mod detail;
mod fit;
mod focus;
mod fragments;
mod index;
mod job;
mod layers;
mod leaf;
mod nodes;
mod paint;
mod partitions;
mod place;
mod probes;
mod reuse;
mod speeds;
mod stream;
mod surfel;
mod tasks;
#[cfg(test)]
mod tests;
mod voxelizer;

pub use build::Progress;
pub use detail::Viewpoint;
pub use fit::{Coverage, focus, lattice};
pub use index::CopyId;
pub use stream::{Allowance, Stream};
pub use voxelizer::Voxelizer;
