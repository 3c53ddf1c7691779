//! The plugin of the traced light.
//!
//! A frame has four steps. `mirror` copies what has changed in the ECS into a voxcone scene, `volume`
//! brings the octree up to that, `view` traces cones from each camera's prepass, and `shading` has
//! Bevy's materials reflect the result.

use bevy::{pbr::PbrPlugin, prelude::*, render::RenderApp};

use crate::{
    camera, mirror,
    settings::VoxconeSettings,
    shading,
    status::{self, VoxconeStatus},
    view, volume,
};

/// Lights the cameras that have [`Voxcone`](crate::Voxcone). Add it after `DefaultPlugins`.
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
