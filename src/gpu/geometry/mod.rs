//! A scene's triangles on the GPU, in grid space, for shadow maps and cameras to rasterize.
//!
//! [`Geometry`] holds the only positions, indices and instances. A camera adds [`Appearances`] of its
//! own. `shaders/lib/mesh.wgsl` is the shaders' side of both.

mod aabb;
mod appearances;
mod batch;
mod bvh;
mod clusters;
mod cull;
mod draw;
mod frustum;
mod instances;
mod layout;
mod materials;
mod mesh;
mod moves;
mod occlusion;
mod store;
mod streams;
#[cfg(test)]
mod tests;
mod textures;
mod uniform;

pub use appearances::Appearances;
pub use draw::{DrawList, PipelineKey};
pub use frustum::Frustum;
pub use layout::GeometryLayout;
pub use materials::Opacity;
pub use moves::{MovedInstance, Moves, Snapshot};
pub use occlusion::{Capacity, CullPlan, Culling, CullingPass, Phase, Viewport};
pub use store::Geometry;
pub use textures::TextureFilter;
