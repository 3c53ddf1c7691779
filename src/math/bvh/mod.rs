//! The bounding volume hierarchy that the voxelizer, the rasterizer, picking and all rays share.

mod build;
mod moving;
mod ray;
#[cfg(test)]
mod tests;
mod tree;

pub use moving::{MovingBvh, Rewritten};
pub use ray::Ray;
pub use ray::invertible;
pub use tree::{Bvh, Content};
