//! A volume, as hosts and views see it.

use glam::DAffine3;

use super::{passes, resident::Resident};
use crate::{
    gi::{
        error::VolumeError,
        request::{Pace, ViewRequest},
        settings::Cones,
        stages::{Stages, Work},
        tracer::Tracer,
        voxels::{Statistics, Voxels},
    },
    gpu::{
        Binder, Named, Recorder,
        graph::{Executor, Graph},
    },
    scene::Scene,
};

/// A scene's octree and light on the GPU. Any number of [`View`](crate::gi::View)s can share one.
pub struct Volume {
    tracer: Tracer,
    stages: Stages,
    resident: Resident,
    executor: Executor,
    host_binder: Binder,
    host_group: wgpu::BindGroup,
}

/// An update that has been planned. It must be recorded before the next is.
#[derive(Debug)]
pub struct Update {
    pub graph: Graph,
    work: Work,
}

impl std::fmt::Debug for Volume {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Volume").field(&self.statistics()).finish()
    }
}

impl Volume {
    /// Allocates for `voxels`. The first [`Self::update`] uploads and lights them.
    pub fn new(tracer: &Tracer, voxels: Voxels) -> Result<Self, VolumeError> {
        let (device, queue) = (tracer.device(), tracer.queue());
        let mut stages = Stages::new(voxels, device.limits(), device.features())?;
        let (resident, mut host_binder) = (Resident::new(device, queue, &mut stages), Binder::new(device));
        let host_group = host_binder.group(tracer.host(), &resident.named());
        Ok(Self {
            tracer: tracer.clone(),
            stages,
            resident,
            executor: tracer.executor(),
            host_binder,
            host_group,
        })
    }

    /// Names the views that the next updates serve, the most important first. With
    /// [`Coverage::Auto`](crate::gi::Coverage::Auto), the octree then follows their cameras.
    pub fn set_views(&mut self, views: &[ViewRequest]) {
        self.stages.set_views(views);
    }

    /// Tells how the next updates follow one another.
    pub fn set_pace(&mut self, pace: Pace) {
        self.stages.pace = pace;
    }

    /// Brings the octree and its light up to `scene`, at a cost that follows what has changed.
    ///
    /// Call it once a frame, before any view is traced, and submit the commands before the next
    /// call. After an error the volume stays as it last was, and a later call can succeed.
    pub fn update<'a>(
        &mut self,
        recorder: impl Into<Recorder<'a>>,
        scene: &Scene,
        cones: &Cones,
    ) -> Result<(), VolumeError> {
        let update = self.plan(scene, cones)?;
        self.record(&mut recorder.into(), update);
        Ok(())
    }

    /// The first half of [`Self::update`], which records nothing. `None` when there is nothing to do.
    pub(crate) fn plan(&mut self, scene: &Scene, cones: &Cones) -> Result<Option<Update>, VolumeError> {
        self.stages.measured.extend(self.resident.afterglow.take(self.stages.pace.waits));
        Ok(self
            .stages
            .advance(scene, cones)?
            .map(|work| Update { graph: passes::plan(&self.stages, &work), work }))
    }

    /// The second half.
    pub(crate) fn record(&mut self, recorder: &mut Recorder, update: Option<Update>) {
        let Some(Update { graph, work }) = update else { return };
        self.resident.sync(recorder.encoder, &mut self.stages, &work);
        let named = self.resident.named();
        self.executor.record(recorder, &graph, &named);
        self.host_group = self.host_binder.group(self.tracer.host(), &named);
        self.host_binder.end_frame();
    }

    /// The resources that shaders read of it, by their names in WGSL.
    pub(crate) fn named(&self) -> Vec<Named<'_>> {
        self.resident.named()
    }

    #[cfg(feature = "io")]
    pub(crate) fn tracer(&self) -> &Tracer {
        &self.tracer
    }

    /// All that the CPU knows of it.
    pub(crate) fn stages(&self) -> &Stages {
        &self.stages
    }

    /// Whether the light has converged. Until something changes, [`Self::update`] records nothing.
    pub fn is_settled(&self) -> bool {
        self.stages.is_settled
    }

    /// Grows whenever [`Self::update`] meets a change of geometry, lights, sky or cones.
    pub fn revision(&self) -> u64 {
        self.stages.revisions[1].into()
    }

    /// Grows whenever the octree changes.
    pub fn octree_revision(&self) -> u64 {
        self.stages.octree_revision
    }

    /// The octree as it is now.
    pub fn voxels(&self) -> &Voxels {
        &self.stages.voxels
    }

    /// How large it is now.
    pub fn statistics(&self) -> Statistics {
        Statistics { gpu_bytes: self.gpu_bytes(), ..self.voxels().statistics() }
    }

    /// As in [`Self::statistics`], without counting anything.
    pub(crate) fn gpu_bytes(&self) -> u64 {
        self.stages.demand.bytes(self.stages.capacity)
    }

    /// World space to the grid space of [`Tracer::wgsl`]. Its origin moves when the first camera has
    /// gone far from it; its unit stays.
    pub fn grid_from_world(&self) -> DAffine3 {
        self.stages.grid_from_world()
    }

    /// The resources of [`Tracer::wgsl`]. Ask again after each [`Self::update`].
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.host_group
    }
}
