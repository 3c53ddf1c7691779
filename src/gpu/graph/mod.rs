//! The frame graph: a frame's passes as plain data, and what turns them into wgpu's commands.
//!
//! A [`Graph`] is planned with no device. Each pass names what it reads and writes, so the graph knows
//! how long each image lives, and which can share a texture. An [`Executor`] owns those textures, carries
//! histories from one graph to the next, and records the passes.

mod aliasing;
mod cache;
mod executor;
mod handles;
mod pipelines;
mod plan;
mod pool;
mod step;
#[cfg(test)]
mod tests;

pub use cache::{Compilation, Pipelines};
pub use executor::Executor;
pub use handles::{Buffer, Handle, Image, ImageShape};
pub use pipelines::{Kernel, Raster, Shader};
pub use plan::Graph;
pub use step::{Bindings, Count, Draw, Groups, Load, Targets};
