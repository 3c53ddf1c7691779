//! The octree and its light on the GPU: the last stage of an update, which encodes what the others
//! have planned.

mod afterglow;
mod bounce;
mod filter;
mod grid;
mod handle;
mod inject;
mod maps;
mod passes;
mod resident;
mod shadows;
mod sky;
mod storage;
#[cfg(test)]
mod tests;

pub use handle::Update;
pub use handle::Volume;
#[cfg(test)]
pub use passes::plan;
