//! What every pass needs from wgpu: a device, shaders, the frame graph, timers and readback.

mod binder;
mod context;
#[cfg(all(test, feature = "app"))]
mod describe;
pub mod graph;
mod loss;
mod padding;
mod program;
pub mod readback;
mod recorder;
#[cfg(all(test, feature = "app"))]
mod recording;
pub mod resources;
mod shaders;
#[cfg(test)]
pub mod testing;
mod timer;

pub use binder::{Binder, Named, Resource};
pub use context::{Gpu, GpuError};
#[cfg(feature = "app")]
pub use loss::silence_device_panics;
pub use padding::{Padding, tiled_depth, tiled_side};
use program::Slot;
pub use program::{Offsets, Program, compute_pipeline, render_pipeline};
pub use recorder::Recorder;
#[cfg(all(test, feature = "app"))]
pub use recording::{Recording, Stage};
pub use shaders::Library;
pub use timer::{FrameCost, Timer};
