//! Real-time bounced light for wgpu, by cone tracing a sparse voxel octree.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

pub use glam;
pub use wgpu;

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "app")]
mod document;
pub mod gi;
mod gpu;
#[cfg(feature = "io")]
pub mod io;
mod math;
mod octree;
pub mod render;
pub mod scene;
pub mod sculpt;
#[cfg(feature = "app")]
mod viewer;
mod voxelize;
pub mod warnock;
