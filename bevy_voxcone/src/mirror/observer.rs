//! What the cameras decide about the one scene that they share.

use std::time::Duration;

use bevy::{
    camera::{Exposure, visibility::RenderLayers},
    prelude::*,
    render::{Extract, sync_world::RenderEntity},
};

use crate::{camera::Voxcone, settings::VoxconeSettings};

/// With no camera, all but `cameras` stays as it was, so switching the light back on costs nothing.
#[derive(Resource)]
pub struct Observer {
    /// The active cameras in the render world, the leading one first.
    pub cameras: Vec<Entity>,
    /// The camera that is drawn last, in the main world. It gives the sky and the exposure.
    pub leader: Option<Entity>,
    pub exposure: f32,
    pub has_new_exposure: bool,
    /// The layers that any of the cameras sees.
    layers: RenderLayers,
    pub has_new_layers: bool,
    pub frame_time: Duration,
    pub settings: VoxconeSettings,
}

impl Default for Observer {
    fn default() -> Self {
        Self {
            cameras: Vec::new(),
            leader: None,
            exposure: Exposure::default().exposure(),
            has_new_exposure: false,
            layers: RenderLayers::none(),
            has_new_layers: false,
            frame_time: Duration::ZERO,
            settings: VoxconeSettings::default(),
        }
    }
}

impl Observer {
    /// Frustum culling is ignored, since what is out of a camera's view still lights its picture.
    pub fn sees(&self, visibility: &InheritedVisibility, layers: Option<&RenderLayers>) -> bool {
        visibility.get() && self.layers.intersects(layers.unwrap_or_default())
    }
}

type CameraData<'a> = (Entity, RenderEntity, &'a Camera, Option<&'a Exposure>, Option<&'a RenderLayers>);
type Traced = (With<Voxcone>, With<Camera3d>);

pub fn extract(
    mut observer: ResMut<Observer>,
    cameras: Extract<Query<CameraData, Traced>>,
    time: Extract<Res<Time<Real>>>,
    settings: Extract<Res<VoxconeSettings>>,
) {
    let mut active = Vec::from_iter(cameras.iter().filter(|(_, _, camera, ..)| camera.is_active));
    active.sort_by_key(|&(entity, _, camera, ..)| (std::cmp::Reverse(camera.order), entity));
    observer.cameras = active.iter().map(|&(_, entity, ..)| entity).collect();
    observer.leader = active.first().map(|&(entity, ..)| entity);
    observer.frame_time = time.delta();
    observer.settings.clone_from(&settings);
    (observer.has_new_exposure, observer.has_new_layers) = (false, false);
    let Some(&(.., exposure, _)) = active.first() else { return };

    let exposure = exposure.copied().unwrap_or_default().exposure();
    if exposure.is_normal() {
        observer.has_new_exposure = exposure != observer.exposure;
        observer.exposure = exposure;
    }
    let layers =
        active.iter().fold(RenderLayers::none(), |all, (.., own)| all.union(own.unwrap_or_default()));
    observer.has_new_layers = layers != observer.layers;
    observer.layers = layers;
}
