//! A complete renderer on top of [`gi`](crate::gi): surfaces, direct light, sky and exposure.
//!
//! [`Headless`] goes from a scene to a picture. [`Renderer`] draws on a device of yours.
//!
//! ```
//! use voxcone::{gi::VoxelSettings, glam::UVec2, render::Headless, scene::builtin};
//!
//! let scene = builtin::cornell_box();
//! let mut voxels = VoxelSettings::default();
//! voxels.resolution = 32;
//! let mut headless = Headless::new(&scene, UVec2::new(64, 48), &voxels)?;
//! let picture = headless.render(&scene, &scene.cameras[0], 4)?;
//! assert!(picture.linear[16 * 64 + 36].min_element() > 0.0, "the back wall is lit");
//! # Ok::<(), voxcone::render::RenderError>(())
//! ```

mod director;
mod error;
mod headless;
mod history;
pub(crate) mod legend;
mod lens;
pub(crate) mod look;
mod mirrors;
mod passes;
mod picture;
mod renderer;
mod resident;
mod settings;
mod shaders;
mod staging;
#[cfg(test)]
mod tests;
mod tone;
mod uniform;
pub(crate) mod white;

pub use crate::{gpu::GpuError, raster::TextureFilter};
pub use error::RenderError;
pub use headless::Headless;
pub use mirrors::Mirrors;
pub use picture::Picture;
pub use renderer::{PlannedFrame, Renderer, Shot, SpotReading};
pub(crate) use settings::{Coding, heat_color};
pub use settings::{Exposure, Layer, Metering, RenderSettings, ToneMap, WhiteBalance};
