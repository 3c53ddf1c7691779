//! A scene's triangles and materials as tables that shaders read, and the culling that lists what to draw.
//!
//! [`Geometry`] keeps every mesh and instance in one heap, and cuts them into *pieces*: one instance's copy of
//! one *cluster* of 64 triangles. The CPU only picks the *blocks* of 64 pieces that a view may see. The GPU
//! tests each piece, and lists those that pass in *runs* of 8 triangles. One draw then pulls the vertices of a
//! whole list, so the number of draws depends on neither the meshes nor the materials.
//!
//! If rays are wanted, the heap also has a bounding volume hierarchy for each mesh, and one over the instances.
//!
//! The tables need no device. [`GpuGeometry`] and [`GpuAppearances`] copy what has changed in them to one.

mod appearances;
mod atlas;
mod culling;
mod geometry;
mod gpu_tables;
mod heap;
mod instance_tree;
mod library;
mod mesh;
mod order;
mod pieces;
mod rays;
mod records;
#[cfg(test)]
mod tests;
mod vast;
mod viewport;

pub use appearances::{Appearances, Detail, TextureFilter, Traits};
pub use atlas::AtlasLimits;
pub use culling::{Culled, Culling, List, Phase, ViewNumber};
pub use geometry::{Footprint, Geometry};
pub use gpu_tables::{GpuAppearances, GpuGeometry};
pub use library::library;
pub use pieces::{Bin, Candidates};
pub use viewport::Viewport;
