//! A device for programs that bring none, reading back from it, and what a frame costs on it.

// The rest is the crate's own: shaders and the frame graph. None of it knows a scene.

mod binder;
mod context;
#[cfg(all(test, feature = "io"))]
mod describe;
pub(crate) mod graph;
mod loss;
mod padding;
mod program;
pub mod readback;
mod recorder;
#[cfg(all(test, feature = "io"))]
mod recording;
pub(crate) mod resources;
mod shaders;
#[cfg(test)]
pub(crate) mod testing;
mod timer;

pub(crate) use binder::{Binder, Named, Resource};
pub use context::{Gpu, GpuError};
pub use loss::silence_device_panics;
pub(crate) use padding::{Padding, tiled_depth, tiled_side};
use program::Slot;
pub(crate) use program::{Offsets, Program, compute_pipeline, render_pipeline};
pub use recorder::Recorder;
#[cfg(all(test, feature = "io"))]
pub(crate) use recording::{Recording, Stage};
pub(crate) use shaders::Library;
pub use timer::{FrameCost, Timer};
