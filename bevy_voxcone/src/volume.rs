//! The one octree that all cameras share.

use std::ops::ControlFlow;

use bevy::{
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderSystems,
        renderer::{RenderDevice, RenderQueue},
        view::ExtractedView,
    },
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use voxcone::{
    gi::{Pace, Tracer, ViewRequest, Volume, VolumeError, VoxelSettings, Voxels},
    scene::Bounds,
    wgpu,
};

use crate::{
    convert,
    mirror::{Mirror, MirrorSystems, Observer},
};

/// A little less than a half, so that what bounds a scene is outside its cube whatever the rounding.
const ROUNDED_HALF: f64 = 0.499;

/// What the newest build was asked for with.
struct Basis {
    settings: VoxelSettings,
    /// The cube around the scene, when that was last found to suit the build. What comes or goes within it leaves the
    /// scene's longest side as it is, so the other objects need no look.
    cube: Bounds,
}

impl Basis {
    fn holds(&self, bounds: Bounds) -> bool {
        self.cube.min.cmplt(bounds.min).all() && bounds.max.cmplt(self.cube.max).all()
    }
}

#[derive(Resource)]
pub struct Lighting {
    pub tracer: Tracer,
    volume: Option<Volume>,
    basis: Option<Basis>,
    build: Option<Task<Result<Voxels, VolumeError>>>,
    build_error: Option<VolumeError>,
    update_error: Option<VolumeError>,
}

impl FromWorld for Lighting {
    fn from_world(world: &mut World) -> Self {
        let queue: &wgpu::Queue = world.resource::<RenderQueue>();
        let tracer = Tracer::new(world.resource::<RenderDevice>().wgpu_device(), queue);
        Self { tracer, volume: None, basis: None, build: None, build_error: None, update_error: None }
    }
}

impl Lighting {
    pub fn volume(&self) -> Option<&Volume> {
        self.volume.as_ref()
    }

    pub fn is_building(&self) -> bool {
        self.build.is_some()
    }

    pub fn error(&self) -> Option<&VolumeError> {
        self.build_error.as_ref().or(self.update_error.as_ref())
    }

    /// Starts a build in the background, if the newest octree does not suit the scene or the settings.
    fn start_build(&mut self, mirror: &mut Mirror, settings: &VoxelSettings) {
        let basis = self.basis.as_mut().filter(|basis| basis.settings == *settings);
        let turnover = mirror.turnover.take();
        let is_answered = |basis: &&mut Basis| match self.build_error {
            // Lights are not objects.
            Some(VolumeError::TooManyLights { found, .. }) if mirror.scene.lights.len() < found => false,
            Some(_) => turnover.is_none(),
            None => turnover.is_none_or(|turnover| basis.holds(turnover)),
        };
        if basis.as_ref().is_some_and(is_answered) {
            return;
        }
        let bounds = mirror.scene.bounds();
        if bounds.is_empty() {
            basis.into_iter().for_each(|basis| basis.cube = bounds);
            return;
        }
        let cube = Bounds::at(bounds.center()).padded(ROUNDED_HALF * bounds.size().max_element());
        if let Some((basis, volume)) = basis.zip(self.volume.as_ref()).filter(|_| self.build_error.is_none())
        {
            basis.cube = cube;
            if volume.voxels().suits(&mirror.scene) {
                return;
            }
        }
        self.basis = Some(Basis { settings: settings.clone(), cube });
        let (scene, settings, limits) =
            (mirror.scene.clone(), settings.clone(), self.tracer.device().limits());
        let build =
            async move { Voxels::build_for(&scene, &settings, Some(&limits), |_| ControlFlow::Continue(())) };
        self.build = Some(AsyncComputeTaskPool::get().spawn(build));
    }

    fn finish_build(&mut self) {
        let Some(voxels) = self.build.as_mut().and_then(check_ready) else { return };
        self.build = None;
        let volume = voxels.and_then(|voxels| Volume::new(&self.tracer, voxels));
        note(&mut self.build_error, volume.map(|volume| self.volume = Some(volume)));
    }
}

/// Keeps an error, and logs it unless the last attempt met one of its kind too.
fn note(last: &mut Option<VolumeError>, outcome: Result<(), VolumeError>) {
    if let Err(error) = &outcome
        && last.as_ref().map(std::mem::discriminant) != Some(std::mem::discriminant(error))
    {
        error!("the bounced light cannot follow the scene: {error}");
    }
    *last = outcome.err();
}

pub fn add_to(app: &mut SubApp) {
    app.init_gpu_resource::<Lighting>()
        .add_systems(Render, update.after(MirrorSystems).in_set(RenderSystems::PrepareResources));
}

fn update(
    mut lighting: ResMut<Lighting>,
    mut mirror: ResMut<Mirror>,
    observer: Res<Observer>,
    views: Query<&ExtractedView>,
) {
    let request = |view: &ExtractedView| {
        let position = convert::vector(view.world_from_view.translation()).as_dvec3();
        ViewRequest::new(position, convert::size(view.viewport.zw()))
    };
    let requests =
        Vec::from_iter(observer.cameras.iter().filter_map(|&camera| views.get(camera).ok()).map(request));
    if requests.is_empty() {
        return;
    }
    lighting.finish_build();
    if !lighting.is_building() {
        lighting.start_build(&mut mirror, &observer.settings.voxels);
    }
    let Lighting { tracer, volume: Some(volume), update_error, .. } = &mut *lighting else { return };
    let mut pace = Pace::default();
    (pace.frame_time, pace.waits) = (observer.frame_time, false);
    volume.set_pace(pace);
    volume.set_views(&requests);
    let mut encoder =
        tracer.device().create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("voxcone") });
    note(update_error, volume.update(&mut encoder, &mirror.scene, &observer.settings.cones));
    tracer.queue().submit([encoder.finish()]);
}
