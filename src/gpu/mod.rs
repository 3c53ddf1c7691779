//! What every pass needs from wgpu: a device, shaders, bindings by name, timers and readback.

mod binder;
mod context;
pub mod geometry;
mod program;
pub mod readback;
mod recorder;
pub mod resources;
mod shaders;
#[cfg(test)]
pub mod testing;
mod timer;

pub use binder::{Binder, Named};
pub use context::{Gpu, GpuError};
pub use program::{Kernel, Program};
pub use recorder::{Groups, Recorder};
pub use shaders::Library;
pub use timer::Timer;
