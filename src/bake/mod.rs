//! Bakes a scene's light for engines: lightmaps, a grid of probes, and reflection cubemaps.
//!
//! ```
//! use voxcone::{bake, io::Model, scene::builtin};
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//!
//! let mut model = Model::default();
//! model.scene = builtin::cornell_box();
//! let mut settings = bake::BakeSettings::default();
//! settings.maps.density = Some(4.0);
//! # (settings.voxels.resolution, settings.cones.bounces) = (16, Some(0));
//! let baked = bake::bake(&model, &settings, |_share| std::ops::ControlFlow::Continue(()))?;
//! baked.save("box.glb")?;
//! # assert!(std::fs::exists("box.lightmap-0.exr")?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/bake.md` describes the files, and how they are made.

mod baked;
mod cuts;
mod denoise;
mod error;
mod extent;
mod finish;
mod gather;
mod geometry;
mod job;
mod ktx2;
mod layout;
mod links;
mod obstacles;
mod own_uvs;
mod preview;
mod probes;
mod progress;
mod raster;
mod reflections;
mod seams;
mod settings;
mod sides;
#[cfg(test)]
mod tests;
mod texels;

pub use baked::Baked;
pub use error::BakeError;
pub use finish::Lightmap;
pub use job::{bake, bake_on};
pub use preview::Preview;
pub use settings::{BakeSettings, MapSettings};
