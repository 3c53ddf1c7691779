//! Real-time bounced light for wgpu, by cone tracing a sparse voxel octree.
//!
//! # From a file to a picture
//!
//! ```
//! # #[cfg(feature = "io")] {
//! use voxcone::{gi::VoxelSettings, glam::UVec2, io, render::Headless};
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # std::fs::write("house.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
//!
//! let mut scene = io::load("house.obj")?.scene;
//! scene.light_if_dark();
//! let camera = scene.default_camera(16.0 / 9.0);
//! let mut headless = Headless::new(&scene, UVec2::new(160, 90), &VoxelSettings::default())?;
//! headless.render(&scene, &camera, 32)?.save_png("house.png")?;
//! # assert!(std::fs::exists("house.png")?);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to start
//!
//! | To | Use | Example |
//! |---|---|---|
//! | Render pictures with no window | [`render::Headless`] | `headless`, `moving_objects` |
//! | Add bounced light to a renderer of yours | [`gi`] | `embed` |
//! | Draw whole frames on a device of yours | [`render::Renderer`] | |
//! | Give that renderer exact mirrors and glass | [`render::Mirrors`] | `embed` |
//! | Path-trace a reference, or pick a surface | [`trace`] | |
//! | Measure daylight | `daylight`, `study` | |
//! | Bake lightmaps and probes for an engine | `bake` | |
//! | Build or change what is lit | [`scene`] | `moving_objects` |
//! | Find visible surfaces with no GPU | [`warnock`] | `warnock` |
//! | Sculpt heaps of small things | [`sculpt`] | `sculpt` |
//!
//! Units are glTF's: lux for suns, candela for lamps, and cd/m² for everything that is seen. +Y is
//! up. Settings are `#[non_exhaustive]`: start from their default, and assign to fields.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `io` | The `io` module: glTF, OBJ, PLY, STL and MagicaVoxel files in, with their animations, and pictures and GLB files out. The `bake`, `daylight` and `study` modules. |
//! | `fbx` (default) | FBX files too, through a library in C, and `io`. |
//! | `clap` | `clap::ValueEnum` for the enums of the settings. |
//! | `app` (default) | The `voxcone` program with its window, and `io` and `clap`. |
//!
//! A library that only embeds the light wants `default-features = false`. The versions of [`wgpu`]
//! and [`glam`] that appear in signatures are re-exported.

#![deny(missing_docs, unnameable_types)]
#![forbid(unsafe_code)]

pub use glam;
pub use math::color;
pub use wgpu;

#[cfg(feature = "io")]
pub mod bake;
#[cfg(all(test, feature = "io"))]
mod conformance;
#[cfg(feature = "io")]
pub mod daylight;
pub mod gi;
pub mod gpu;
#[cfg(feature = "io")]
pub mod io;
mod math;
mod octree;
mod raster;
pub mod render;
pub mod scene;
pub mod sculpt;
#[cfg(feature = "io")]
mod sensing;
#[cfg(feature = "io")]
pub mod study;
pub mod trace;
mod voxelize;
pub mod warnock;

/// The manual's code is compiled with the tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Embedding;
