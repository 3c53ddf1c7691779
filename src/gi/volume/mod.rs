//! The octree and its light on the GPU, kept in step with a scene.

mod atlas;
mod bounce;
mod change;
mod emitters;
mod filter;
mod grid;
mod inject;
mod lights;
mod resident;
mod shadows;
mod sky;
mod storage;
mod sweeping;
#[cfg(test)]
mod tests;
mod touched;
mod worklist;

use std::sync::{
    OnceLock,
    atomic::{AtomicBool, AtomicU32, Ordering},
};

use glam::{DAffine3, UVec2};

pub use atlas::{Atlas, MAX_LIGHTS, MapKind};
pub use bounce::UNREFLECTED;
use bounce::{BouncePass, Budget};
pub use change::{Revisions, Upheaval};
use filter::{Filling, FilterPass};
use inject::Relight;
use resident::Resident;
pub use resident::UNIFORM_BYTES;
use shadows::ShadowPass;
pub use sky::SkyLight;
use touched::Touched;
use worklist::Urgency;

use super::{ConeMode, Cones, Statistics, Tracer, VolumeError, Voxels, dispatch::Dispatcher, library};
use crate::{
    gpu::{Binder, Kernel, Library, Named, Program, Recorder, geometry::Geometry},
    octree::RegionKey,
    scene::{Bounds, Change, Scene},
};

/// Cones wider than this, in degrees, read the bricks of clutter too.
pub const CLUTTER_APERTURE: f32 = 20.0;
/// While the probes are only being averaged, the bricks follow once their shares add up to this.
const REFILTER_BLEND: f32 = 0.5;
/// An edit of more than this share of the regions leaves none of the old light worth keeping.
const MOTION_SHARE: f32 = 0.5;

pub struct VolumePasses {
    shadows: ShadowPass,
    inject: Kernel,
    bounce: BouncePass,
    filter_plain: FilterPass,
    filter_all: OnceLock<FilterPass>,
    pub forward: Program,
}

impl VolumePasses {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let entries = ["every_resource", "every_resource_of_fragments"];
        Self {
            shadows: ShadowPass::new(device, library),
            inject: Kernel::new(device, library, "gi/inject", "main"),
            bounce: BouncePass::new(device, library),
            filter_plain: FilterPass::new(device, library, Filling::Plain),
            filter_all: OnceLock::new(),
            forward: Program::new(device, "gi/forward", &library.source("gi/forward"), &entries, &[]),
        }
    }

    fn filter(&self, device: &wgpu::Device, filling: Filling) -> &FilterPass {
        match filling {
            Filling::Plain => &self.filter_plain,
            Filling::All => {
                self.filter_all.get_or_init(|| FilterPass::new(device, &library::library(), filling))
            }
        }
    }
}

/// Edits that the octree has had and the GPU has not.
#[derive(Default)]
struct Edits {
    /// `None` for all of them.
    regions: Option<Vec<RegionKey>>,
    /// Around what changed, before and after, in grid space.
    boxes: Vec<Bounds>,
}

/// A scene's octree and light on the GPU. Any number of [`View`](super::View)s can share one.
pub struct Volume {
    tracer: Tracer,
    voxels: Voxels,
    resident: Resident,
    binder: Binder,
    forward_group: wgpu::BindGroup,
    pub(super) cones: Cones,
    pub(super) revisions: Revisions,
    /// Whether nothing has been lit yet, or an update has failed since.
    is_stale: bool,
    /// The probes' shares since the bricks were last filled.
    unfiltered: f32,
    has_all_bricks: AtomicBool,
    /// Pixels that views have traced since the last update, and in the last frame that had any.
    viewing_pixels: AtomicU32,
    viewed_pixels: u32,
}

impl std::fmt::Debug for Volume {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Volume").field(&self.statistics()).finish()
    }
}

impl Volume {
    /// Allocates for `voxels`. The first [`Self::update`] uploads and lights them.
    pub fn new(tracer: &Tracer, mut voxels: Voxels) -> Result<Self, VolumeError> {
        let resident = Resident::new(tracer, &mut voxels)?;
        let mut binder = Binder::new(tracer.device());
        Ok(Self {
            forward_group: binder.group(&tracer.volume.forward, &[&resident.named()]),
            tracer: tracer.clone(),
            voxels,
            resident,
            binder,
            cones: Cones::default(),
            revisions: Revisions::default(),
            is_stale: true,
            unfiltered: 0.0,
            has_all_bricks: AtomicBool::new(false),
            viewing_pixels: AtomicU32::new(0),
            viewed_pixels: 0,
        })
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
        let mut recorder = recorder.into();
        let (tracer, passes) = (self.tracer.clone(), self.tracer.volume.clone());
        if let pixels @ 1.. = std::mem::take(self.viewing_pixels.get_mut()) {
            self.viewed_pixels = pixels;
        }
        let edits = self.voxelize_changes(scene);
        let was_stale = std::mem::replace(&mut self.is_stale, true);
        let is_new_grid = edits.regions.is_none();
        let synced = self.resident.sync(
            &tracer,
            recorder.encoder,
            &mut self.voxels,
            scene,
            cones,
            was_stale || is_new_grid,
        )?;
        self.is_stale = false;

        let octree = &mut self.voxels.voxelizer.octree;
        let rebuilt = edits.regions.as_deref().unwrap_or_default();
        let is_large = rebuilt.len() as f32 > MOTION_SHARE * octree.region_sheets().len() as f32;
        let upheaval = [
            synced.upheaval,
            (!edits.boxes.is_empty()).then_some(if is_large { Upheaval::Reset } else { Upheaval::Motion }),
            (*cones != self.cones).then_some(Upheaval::Reset),
        ];
        let upheaval = upheaval.into_iter().max().flatten();
        self.cones = cones.clone();
        if let Some(upheaval) = upheaval {
            self.revisions.note(upheaval);
            self.resident.probes.disturb(upheaval);
        } else if self.is_settled() {
            return Ok(());
        }

        let octree = &mut self.voxels.voxelizer.octree;
        let (counts, successions) = (octree.counts(), std::mem::take(&mut octree.successions));
        let budget = self.probe_budget();
        let shared = self.resident.shared();
        let shared: Vec<Named> = shared.iter().map(|(name, resource)| (*name, resource as _)).collect();
        let Resident { shadows, geometry, lights, keys, injector, storage, probes, sweeps, .. } =
            &mut self.resident;
        let patches =
            shadows.encode(&passes.shadows, &mut recorder, &mut self.binder, geometry, lights, &edits.boxes);
        let mut dispatcher =
            Dispatcher { recorder: (&mut recorder).into(), binder: &mut self.binder, shared: &shared };
        let Touched { blocks, tiles } = Touched::find(&self.voxels.voxelizer.octree, rebuilt, &patches);
        let relight = Relight {
            lights: keys,
            changed: &synced.changed_lights,
            is_gradual: synced.upheaval == Some(Upheaval::Drift),
            blocks: (!synced.is_unlit).then_some(blocks),
            sheet_count: counts.sheets as u32,
        };
        injector.encode(&passes.inject, &mut dispatcher, storage, relight);
        probes.begin_frame();
        if !successions.is_empty() {
            probes.inherit(&passes.bounce, &mut dispatcher, &successions);
        }
        if !probes.is_settled(budget) {
            self.unfiltered += probes.encode(&passes.bounce, &mut dispatcher, budget, cones.seed);
        }
        let is_wide = cones.aperture > CLUTTER_APERTURE || cones.mode == ConeMode::Classic;
        let is_due = upheaval.is_some() || self.unfiltered >= REFILTER_BLEND;
        // The nodes above the regions, which only wide cones read, are on no list of touched tiles.
        let is_urgent = synced.is_unfiltered || probes.is_travelling() || (is_wide && !rebuilt.is_empty());
        let urgency = match is_due {
            _ if is_urgent || probes.is_settled(budget) => Urgency::Now,
            true => Urgency::InTurns,
            false => Urgency::Never,
        };
        if urgency != Urgency::Never {
            self.unfiltered = 0.0;
        }
        let sweep = sweeps.due(&tiles, urgency);
        if !sweep.is_empty() {
            let filling = if is_wide { Filling::All } else { Filling::Plain };
            passes.filter(tracer.device(), filling).encode(&mut dispatcher, sweep, &storage.bricks);
            self.has_all_bricks.store(is_wide, Ordering::Relaxed);
        }
        self.forward_group = self.binder.group(&passes.forward, &[&shared]);
        self.binder.end_frame();
        Ok(())
    }

    fn voxelize_changes(&mut self, scene: &Scene) -> Edits {
        let voxelizer = &mut self.voxels.voxelizer;
        let changes = scene.changes_since(&voxelizer.scene);
        let grid_from_world = voxelizer.octree.cascades.inner.grid_from_world();
        let around = |change: &Change| {
            [&voxelizer.scene, scene].map(|scene| change.bounds_in(scene).transformed(&grid_from_world))
        };
        let boxes = changes.iter().flat_map(around).filter(|bounds| !bounds.is_empty()).collect();
        Edits { regions: voxelizer.update(scene, &changes), boxes }
    }

    fn probe_budget(&self) -> Budget {
        let probe_count = self.voxels.voxelizer.octree.probes.items().len() as u32;
        Budget::new(self.voxels.settings().quality, probe_count, self.viewed_pixels)
    }

    /// Tells the next update that a view of this size has been traced.
    pub(super) fn note_view(&self, size: UVec2) {
        self.viewing_pixels.fetch_add(size.element_product(), Ordering::Relaxed);
    }

    /// Fills the bricks that narrow cones leave out, unless they are up to date.
    pub(super) fn complete_bricks(&self, dispatcher: &mut Dispatcher) {
        if !self.has_all_bricks.swap(true, Ordering::Relaxed) {
            let pass = self.tracer.volume.filter(self.tracer.device(), Filling::All);
            pass.encode(dispatcher, self.resident.sweeps.all(), &self.resident.storage.bricks);
        }
    }

    /// The resources that cones read.
    pub(super) fn named(&self) -> Vec<Named<'_>> {
        self.resident.named()
    }

    /// Whether the light has converged. Until something changes, [`Self::update`] records nothing.
    pub fn is_settled(&self) -> bool {
        let Resident { probes, sweeping, injector, .. } = &self.resident;
        let is_lit = !self.is_stale && sweeping.is_at_rest() && injector.rota.is_done();
        is_lit && probes.is_settled(self.probe_budget())
    }

    /// Grows whenever [`Self::update`] meets a change of geometry, lights, sky or cones.
    pub fn revision(&self) -> u64 {
        self.revisions.latest()
    }

    /// The octree as it is now.
    pub fn voxels(&self) -> &Voxels {
        &self.voxels
    }

    /// How large it is now.
    pub fn statistics(&self) -> Statistics {
        Statistics { gpu_bytes: self.resident.bytes(), ..self.voxels.statistics() }
    }

    /// World space to the grid space of [`Tracer::wgsl`], whose unit is a leaf. It changes when
    /// something leaves the octree's bounds.
    pub fn grid_from_world(&self) -> DAffine3 {
        self.resident.grid_from_world
    }

    /// The scene's triangles, as of the last [`Self::update`].
    pub(crate) fn geometry(&self) -> &Geometry {
        &self.resident.geometry
    }

    /// The resources of [`Tracer::wgsl`]. Ask again after each [`Self::update`].
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.forward_group
    }
}
