//! What the main world is told of the light.

use bevy::{prelude::*, render::MainWorld};
use voxcone::gi::VolumeError;

use crate::{
    mirror::{MirrorSystems, Observer, Sky, Textures},
    volume::Lighting,
};

/// How far the bounced light has come, for a loading screen or a screenshot. It is a frame or two old.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum VoxconeStatus {
    /// No active camera has [`Voxcone`](crate::Voxcone), or nothing has been there to light.
    #[default]
    Idle,
    /// Textures are being read, or an octree is being built. Until the first, Bevy's own light is shown.
    Building,
    /// The light is following a change.
    Converging,
    /// The octree's light has converged.
    Settled,
    /// The light stays as it last was. This has been logged.
    Failed(VolumeError),
}

pub fn add_to(app: &mut SubApp) {
    app.add_systems(ExtractSchedule, report.after(MirrorSystems));
}

fn report(
    mut main_world: ResMut<MainWorld>,
    observer: Res<Observer>,
    lighting: Res<Lighting>,
    textures: Res<Textures>,
    sky: Res<Sky>,
) {
    let status = match (lighting.error(), lighting.volume()) {
        _ if observer.cameras.is_empty() => VoxconeStatus::Idle,
        (Some(error), _) => VoxconeStatus::Failed(error.clone()),
        _ if lighting.is_building() || textures.is_reading() || sky.is_reading() => VoxconeStatus::Building,
        (None, Some(volume)) if volume.is_settled() => VoxconeStatus::Settled,
        (None, Some(_)) => VoxconeStatus::Converging,
        (None, None) => VoxconeStatus::Idle,
    };
    if let Some(mut reported) = main_world.get_resource_mut::<VoxconeStatus>() {
        reported.set_if_neq(status);
    }
}
