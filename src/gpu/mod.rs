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
#[cfg(all(test, feature = "app"))]
mod record;
mod recorder;
pub mod resources;
mod shaders;
#[cfg(test)]
pub mod testing;
mod timer;

pub use binder::{Binder, Named};
pub use context::{Gpu, GpuError};
pub use lazy::LazyKernel;
#[cfg(feature = "app")]
pub use loss::silence_device_panics;
pub use program::{Kernel, Program, group_layout, render_pipeline};
#[cfg(all(test, feature = "app"))]
pub use record::{Recording, Stage};
pub use recorder::{Groups, Recorder};
pub use shaders::Library;
pub use timer::Timer;
