//! The octree and its light on the GPU: the last stage of an update, which encodes what the others
//! have planned.

mod bounce;
mod filter;
mod grid;
mod handle;
mod inject;
mod passes;
mod resident;
mod shadow_pass;
mod shadows;
mod sky;
mod storage;
#[cfg(test)]
mod tests;

pub use handle::Volume;
pub use passes::VolumePasses;
