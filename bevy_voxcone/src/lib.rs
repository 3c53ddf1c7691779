//! Real-time bounced light for Bevy, by [`voxcone`]'s cone tracing. It needs no ray-tracing hardware.
//!
//! Add [`VoxconePlugin`] after `DefaultPlugins`, and put [`Voxcone`] on a 3D camera. The traced light
//! takes the place of Bevy's ambient and environment light, and Bevy keeps drawing the direct light.
//!
//! A frame has four steps. `mirror` copies what has changed in the ECS into a voxcone scene, `volume`
//! brings the octree up to that, `view` traces cones from each camera's prepass, and `shading` has
//! Bevy's materials reflect the result.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

mod camera;
mod components;
mod convert;
mod fullscreen;
mod mirror;
mod readback;
mod settings;
mod shading;
mod status;
mod view;
mod volume;

use bevy::{pbr::PbrPlugin, prelude::*, render::RenderApp};

pub use camera::Voxcone;
pub use components::{NotVoxelized, VoxelMaterial};
pub use settings::VoxconeSettings;
pub use status::VoxconeStatus;
pub use voxcone;

/// Lights the cameras that have [`Voxcone`]. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct VoxconePlugin;

impl Plugin for VoxconePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<VoxconeSettings>().init_resource::<VoxconeStatus>();
        if app.get_sub_app(RenderApp).is_none() || !app.is_plugin_added::<PbrPlugin>() {
            warn!(
                "there is no bounced light: VoxconePlugin must come after Bevy's RenderPlugin and PbrPlugin"
            );
            return;
        }
        app.add_plugins((camera::plugin, shading::plugin));
        let render_app = app.sub_app_mut(RenderApp);
        mirror::add_to(render_app);
        volume::add_to(render_app);
        view::add_to(render_app);
        status::add_to(render_app);
    }
}
