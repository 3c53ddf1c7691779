//! A volume, as hosts and views see it.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::DAffine3;

use super::{grid::Grid, inject, resident::Resident};
use crate::{
    gi::{
        dispatch::{Bindings, Dispatcher},
        error::VolumeError,
        request::{Pace, ViewRequest},
        settings::Cones,
        stages::{Stages, Work},
        tracer::Tracer,
        voxels::{Statistics, Voxels},
    },
    gpu::{Named, Recorder, geometry::Geometry},
    scene::Scene,
};

/// Revisions are unique among all volumes, so whoever is handed another volume sees that it differs.
static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);

/// A scene's octree and light on the GPU. Any number of [`View`](crate::gi::View)s can share one.
pub struct Volume {
    tracer: Tracer,
    pub(in crate::gi) stages: Stages,
    resident: Resident,
    bindings: Bindings,
    host_group: wgpu::BindGroup,
    /// Before the last update, and after it.
    pub(in crate::gi) revisions: [u64; 2],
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
        let mut stages = Stages::new(voxels, device.limits())?;
        let resident = Resident::new(device, queue, &tracer.volume.shadows.geometry, &mut stages);
        let mut bindings = Bindings::new(device, queue);
        let host_group = bindings.binder.group(&tracer.volume.host, &[&resident.named()]);
        Ok(Self { tracer: tracer.clone(), stages, resident, bindings, host_group, revisions: [0; 2] })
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
        let revision = self.stages.revision;
        let work = self.stages.advance(scene, cones, |scene| self.resident.geometry.bytes_after(scene));
        self.revisions[0] = self.revisions[1];
        if self.stages.revision != revision {
            self.revisions[1] = NEXT_REVISION.fetch_add(1, Ordering::Relaxed);
        }
        if let Some(work) = work? {
            let mut recorder = recorder.into();
            self.resident.sync(recorder.encoder, &mut self.stages, scene, &work);
            self.encode(&mut recorder, &work);
        }
        Ok(())
    }

    fn encode(&mut self, recorder: &mut Recorder, Work { patches, plan, .. }: &Work) {
        let Self { tracer, stages, resident, bindings, .. } = self;
        let (passes, octree, storage) = (&tracer.volume, stages.octree(), &resident.storage);
        resident.shadows.encode(
            &passes.shadows,
            recorder,
            bindings,
            &resident.geometry,
            patches,
            octree.pages.origin(),
        );

        let shared = resident.named();
        let mut owned = Dispatcher::new(recorder.into(), &tracer.library, bindings, &shared);
        let dispatcher = &mut owned;
        plan.injections
            .iter()
            .for_each(|injection| inject::encode(&passes.inject, dispatcher, storage, injection));
        passes.bounce.inherit(dispatcher, storage, &plan.successions);
        passes.bounce.encode(dispatcher, storage, &resident.grid, &stages.cones, &plan.bounce);
        passes.filter.encode(dispatcher, storage, octree, stages.filling(), &plan.tiles);
        drop(owned);

        self.host_group = bindings.binder.group(&passes.host, &[&shared]);
        bindings.end_frame();
    }

    /// The resources that shaders read of it, by their names in WGSL.
    pub(crate) fn named(&self) -> Vec<Named<'_>> {
        self.resident.named()
    }

    pub(in crate::gi) fn grid(&self) -> &Grid {
        &self.resident.grid
    }

    /// Whether the light has converged. Until something changes, [`Self::update`] records nothing.
    pub fn is_settled(&self) -> bool {
        self.stages.is_settled
    }

    /// Whether any light that has a shadow map has a size.
    pub(crate) fn has_penumbras(&self) -> bool {
        self.stages.lights.records.iter().any(|light| light.size > 0.0)
    }

    /// Whether light that is gone may still outshine what there is now.
    pub(crate) fn is_fading(&self) -> bool {
        self.stages.schedule.disturbances.outshine()
    }

    /// Grows whenever [`Self::update`] meets a change of geometry, lights, sky or cones.
    pub fn revision(&self) -> u64 {
        self.revisions[1]
    }

    /// Grows whenever the octree changes.
    #[cfg(feature = "app")]
    pub(crate) fn octree_revision(&self) -> u64 {
        self.stages.octree_revision
    }

    /// The time that the last update stood for.
    pub(crate) fn frame_seconds(&self) -> f32 {
        self.stages.pace.seconds()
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
        self.resident.grid_from_world
    }

    /// The scene's triangles, as of the last [`Self::update`].
    pub(crate) fn geometry(&self) -> &Geometry {
        &self.resident.geometry
    }

    /// The resources of [`Tracer::wgsl`]. Ask again after each [`Self::update`].
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.host_group
    }
}
