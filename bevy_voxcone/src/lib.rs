//! Bounced light for Bevy, by voxcone's cone tracing. It needs no ray-tracing hardware.
//!
//! With the feature `live`, add `VoxconePlugin` after `DefaultPlugins`, and put `Voxcone` on a 3D camera. The traced
//! light takes the place of Bevy's ambient and environment light, and Bevy keeps drawing the direct light.
//!
//! With the feature `baked`, add `BakedLightPlugin`, and load a file of `voxcone bake` as any other glTF file.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

#[cfg(feature = "baked")]
mod baked;
#[cfg(feature = "baked")]
mod baked_reflections;
#[cfg(feature = "live")]
mod camera;
#[cfg(feature = "live")]
mod components;
#[cfg(feature = "live")]
mod convert;
#[cfg(feature = "live")]
mod fullscreen;
#[cfg(feature = "live")]
mod live;
#[cfg(feature = "live")]
mod mirror;
#[cfg(feature = "live")]
mod readback;
#[cfg(feature = "live")]
mod settings;
#[cfg(feature = "live")]
mod shading;
#[cfg(feature = "live")]
mod status;
#[cfg(feature = "live")]
mod view;
#[cfg(feature = "live")]
mod volume;

#[cfg(feature = "baked")]
pub use baked::BakedLightPlugin;
#[cfg(feature = "live")]
pub use {
    camera::Voxcone,
    components::{NotVoxelized, VoxelMaterial},
    live::VoxconePlugin,
    settings::VoxconeSettings,
    status::VoxconeStatus,
    voxcone,
};
