//! Turns a scene into octree regions, and later only those that its changes or its cameras call for.
//!
//! [`Detail`](detail::Detail) says how fine each place is wanted, and `misfits` where it is otherwise. The `backlog`
//! holds the scene's changes. Both become `tasks`, which `build` carries out. A [`Stream`] spreads this over frames.
//!
//! A region is built in four steps: `fragments`, their `grouping` into `leaves`, `nodes`, and `probes`.

mod backlog;
mod build;
mod cells;
mod detail;
mod fit;
mod focus;
mod fragments;
mod grouping;
mod index;
mod islands;
mod job;
mod lag;
mod layers;
mod leaves;
mod look;
mod misfits;
mod nodes;
mod paint;
mod partitions;
mod place;
mod probes;
mod reuse;
mod sight;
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
pub use lag::Lag;
pub use stream::{Allowance, Stream};
pub use voxelizer::Voxelizer;
