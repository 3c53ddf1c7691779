//! The sparse voxel octree on the CPU: its records, their pools, and edits by region.
//!
//! A leaf holds up to three *surfels*, each a nearly flat piece of surface with two *faces*.
//! Sub-trees are replaced one *region* at a time. Regions of one level of detail lie in *pages*,
//! whose dense indices lead straight to them. `docs/method.md` has the glossary.

mod contour;
mod pages;
mod pools;
mod records;
mod region;
mod shape;
mod skipping;
mod store;
mod tree;
pub mod walk;

pub use contour::{CONTOUR_PAD, Contour, Slab};
pub use pages::PAGE_HEADER;
pub use records::*;
pub use region::{Counts, Ranges, Region};
pub use shape::{LODS, Lattice, Levels, PageKey, RegionKey, leaf_size};
pub use store::{Allocator, Store};
pub use tree::{Applied, Content, Octree, Replacement, Succession};
