//! What every pass needs from wgpu: a device, shaders, bindings by name, timers and readback.

mod binder;
mod context;
#[cfg(all(test, feature = "app"))]
mod describe;
pub mod geometry;
mod lazy;
mod loss;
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
pub use lazy::LazyKernel;
#[cfg(feature = "app")]
pub use loss::silence_device_panics;
pub use program::{Kernel, Program, group_layout, render_pipeline};
pub use recorder::{Groups, Recorder, Workgroups};
#[cfg(all(test, feature = "app"))]
pub use recording::{Recording, Stage};
pub use shaders::Library;
pub use timer::Timer;
