//! The camera's component, and the set-ups that do not go with it.

use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass},
    prelude::*,
};

/// Gives a 3D camera traced light in place of ambient and environment light. Remove it to switch back.
///
/// It turns the prepasses on, and needs `Msaa::Off`. Any other `Msaa` is turned off, with a warning.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Clone)]
#[require(DepthPrepass, NormalPrepass, MotionVectorPrepass)]
pub struct Voxcone;

pub fn plugin(app: &mut App) {
    app.register_type::<Voxcone>().add_systems(PostUpdate, (turn_msaa_off, warn_of_other_cameras));
}

fn turn_msaa_off(mut cameras: Query<(NameOrEntity, &mut Msaa), With<Voxcone>>) {
    for (camera, mut msaa) in &mut cameras {
        if msaa.set_if_neq(Msaa::Off) {
            warn!("camera {camera} has Voxcone, which needs one sample a pixel, so its MSAA is turned off");
        }
    }
}

fn warn_of_other_cameras(others: Query<NameOrEntity, (Added<Voxcone>, Without<Camera3d>)>) {
    for entity in &others {
        warn!("Voxcone does nothing on {entity}, which has no Camera3d");
    }
}
