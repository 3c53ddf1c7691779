//! The stages of an update that need no GPU: changes, voxel jobs, upload and schedule. Each takes what
//! the one before gave, and the last gives the [`Work`] that is left to encode.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::{
    changes::{Changes, Disturbance},
    error::VolumeError,
    exactness::Exactness,
    lights::{
        Atlas, Cascades, Drawing, DrawnMaps, LampTurns, LightInputs, LightKey, Lights, Patch, Ration,
        SkyLight,
    },
    memory::{self, Demand},
    request::{Pace, ViewRequest},
    schedule::{Budget, Filling, Frame, Plan, Schedule},
    settings::{CLUTTER_APERTURE, ConeMode, Cones},
    voxels::Voxels,
};
use crate::{
    octree::{Counts, Octree, PageKey, leaf_size},
    raster::{Appearances, AtlasLimits, Detail, Geometry},
    scene::{Bounds, Light, Pool, Revision, Scene},
    voxelize::{Allowance, Lag, Stream},
};

/// The origin of grid space stays within this many of the finest leaves from the first camera, where
/// single precision still resolves a contour's padding.
const ORIGIN_REACH: f64 = 4096.0;

/// With more lights than this, finding those that reach a workgroup costs less than weighing them all.
const FEW_LIGHTS: usize = 4;

/// What an update leaves for the GPU.
#[derive(Debug, Default)]
pub struct Work {
    pub has_new_emitters: bool,
    /// The parts of shadow maps to draw.
    pub patches: Vec<Drawing>,
    pub plan: Plan,
}

pub struct Stages {
    pub voxels: Voxels,
    pub views: Vec<ViewRequest>,
    pub pace: Pace,
    pub cones: Cones,
    pub sky: Arc<SkyLight>,
    pub atlas: Atlas,
    pub lights: Lights,
    pub schedule: Schedule,
    /// What the pools on the GPU are to hold, and what is needed besides.
    pub capacity: Counts,
    pub demand: Demand,
    pub brick_scale: f32,
    /// The triangles that lights and cameras draw, and what shadows need of their materials.
    pub geometry: Geometry,
    pub appearances: Appearances,
    /// Whether the device can clip triangles to one of several rectangles in a draw.
    pub clips_casters: bool,
    /// Before the last update, and after it. It grows with each that meets a change of geometry, lights, sky or cones.
    pub revisions: [Revision; 2],
    /// Counts the updates that changed the octree.
    pub octree_revision: u64,
    /// The copies whose voxels are behind.
    pub lags: Vec<Lag>,
    /// What the views have measured, for the next update.
    pub measured: Vec<Disturbance>,
    pub is_settled: bool,
    limits: wgpu::Limits,
    /// As the last update saw it.
    scene: Scene,
    brightest_emitter: f32,
    lamp_turns: LampTurns,
    /// The lights that were last offered, before any were held back.
    offered_lights: Pool<Light>,
    stream: Stream,
    cascades: Cascades,
    drawn: DrawnMaps,
    /// What has been noted for the GPU, and stays so if an update fails.
    owed: Work,
    owed_boxes: Vec<Bounds>,
    owes_lights: bool,
    /// What the views took of the budget in the last update.
    last_view_bytes: u64,
    has_begun: bool,
    /// Whether the views are others than the last update had.
    has_new_views: bool,
}

impl Stages {
    pub fn new(voxels: Voxels, limits: wgpu::Limits, features: wgpu::Features) -> Result<Self, VolumeError> {
        let scene = voxels.voxelizer.index.scene.clone();
        let sky = Arc::new(SkyLight::new(&scene.sky));
        let (atlas, demand) = voxels.demand(&sky)?;
        let capacity = demand.capacity(&voxels.voxelizer.octree, voxels.settings(), Some(&limits), false)?;
        let mut stages = Self {
            geometry: Geometry::default(),
            appearances: Appearances::new(Detail::Shadow, AtlasLimits::new(&limits, features)),
            clips_casters: features.contains(wgpu::Features::CLIP_DISTANCES),
            brightest_emitter: voxels.census.brightest_emission,
            stream: Stream::new(&voxels.voxelizer.index),
            voxels,
            views: Vec::new(),
            pace: Pace::default(),
            cones: Cones::default(),
            sky,
            atlas,
            lights: Lights::default(),
            schedule: Schedule::default(),
            capacity,
            demand,
            brick_scale: 1.0,
            revisions: Default::default(),
            octree_revision: 0,
            lags: Vec::new(),
            measured: Vec::new(),
            is_settled: false,
            limits,
            lamp_turns: LampTurns::default(),
            offered_lights: scene.lights.clone(),
            scene,
            cascades: Cascades::default(),
            drawn: DrawnMaps::default(),
            owed: Work { has_new_emitters: true, ..Work::default() },
            owed_boxes: Vec::new(),
            owes_lights: true,
            last_view_bytes: 0,
            has_begun: false,
            has_new_views: false,
        };
        stages.update_geometry();
        Ok(stages)
    }

    fn update_geometry(&mut self) {
        if self.voxels.needs_rays() && !self.geometry.serves_rays() {
            self.geometry = Geometry::new(true);
            self.demand.geometry = self.geometry.footprint_after(self.voxels.census.scene());
        }
        self.geometry.reserve(self.demand.geometry);
        self.geometry.update(&self.voxels.census, self.grid_from_world());
        self.demand.geometry = self.geometry.footprint();
        self.appearances.update(&self.voxels.census);
        self.demand.appearance_bytes = self.appearances.bytes();
    }

    pub fn exactness(&self) -> Exactness {
        if self.voxels.is_exact() { Exactness::Triangles(self.appearances.traits) } else { Exactness::Voxels }
    }

    /// What the first page covers of the world.
    pub fn focus(&self) -> Bounds {
        let octree = self.octree();
        octree.levels.page_bounds(PageKey::FIRST).transformed(&octree.lattice.lattice_from_world().inverse())
    }

    pub fn has_emitters(&self) -> bool {
        self.octree().counts().emitters > 0
    }

    pub fn has_unmapped_lamps(&self) -> bool {
        self.lights.tree.leaves() > 0
    }

    /// Whether a workgroup first lists the lights that reach it.
    pub fn lists_lights(&self) -> bool {
        self.atlas.slots.len() > FEW_LIGHTS || self.atlas.samples_lamps()
    }

    /// Whether any light that has a shadow map may have a size.
    pub fn has_penumbras(&self) -> bool {
        self.lights.tree.has_sized_lamps || self.lights.records.iter().any(|light| light.size > 0.0)
    }

    /// Whether light that is gone may still outshine what there is now.
    pub fn is_fading(&self) -> bool {
        self.schedule.disturbances.outshine()
    }

    pub fn grid_from_world(&self) -> DAffine3 {
        self.octree().grid().lattice_from_world()
    }

    fn revise(&mut self) {
        self.revisions[1] = Revision::next();
    }

    pub fn octree(&self) -> &Octree {
        &self.voxels.voxelizer.octree
    }

    pub fn set_views(&mut self, views: &[ViewRequest]) {
        self.has_new_views |= self.views != views;
        views.clone_into(&mut self.views);
    }

    /// `None` when there is nothing to do.
    pub fn advance(&mut self, scene: &Scene, cones: &Cones) -> Result<Option<Work>, VolumeError> {
        self.revisions[0] = self.revisions[1];
        let cameras: Vec<_> = self.views.iter().map(|view| view.position).collect();
        let offered = std::mem::replace(&mut self.offered_lights, scene.lights.clone());
        let is_still = scene.lights.is_clone_of(&offered) && scene.has_geometry_of(&self.scene);
        let ration = if self.pace.waits && is_still { Ration::All } else { Ration::Budgeted };
        let scene = &self.pace_lamps(scene, &cameras, ration);
        self.voxels.census.update(scene);
        let changes =
            Changes::between(&self.scene, self.brightest_emitter, &self.voxels.census, self.octree());
        let is_same =
            changes.is_nothing() && *cones == self.cones && !std::mem::take(&mut self.has_new_views);
        if is_same && self.is_settled && self.measured.is_empty() {
            return Ok(None);
        }
        self.is_settled = false;
        self.voxels.view_bytes = self.views.iter().map(|view| view.bytes).sum();
        self.follow(&cameras)?;
        self.place_lights(scene, &changes)?;
        if changes.geometry {
            self.demand.geometry = self.geometry.footprint_after(scene);
        }
        self.note(scene, cones, &changes);
        self.voxelize();
        self.make_room()?;
        Ok(Some(self.plan(&cameras, ration)))
    }

    /// `scene`, but with the lamps whose maps cannot be drawn in this update still where they were.
    fn pace_lamps(&mut self, scene: &Scene, cameras: &[DVec3], ration: Ration) -> Scene {
        let mut paced = scene.clone();
        if !self.has_begun || self.atlas.samples_lamps() {
            self.lamp_turns = LampTurns::default();
        } else {
            let (geometry, grid_from_world) = (&self.geometry, self.grid_from_world());
            let runs_within = |reach: Bounds| geometry.runs_within(reach.transformed(&grid_from_world));
            self.lamp_turns.hold_back(&mut paced.lights, &self.scene.lights, cameras, ration, runs_within);
        }
        paced
    }

    /// Moves the detail's cameras. The first update that waits gets all the detail that they need.
    fn follow(&mut self, cameras: &[DVec3]) -> Result<(), VolumeError> {
        self.voxels.follow(cameras, self.pace.seconds());
        if !self.has_begun {
            if self.pace.waits {
                self.voxels.refine(Some(&self.limits))?;
            }
            (self.schedule, self.has_begun) = (Schedule::new(self.octree()), true);
            self.octree_revision = 1;
            self.revise();
        }
        Ok(())
    }

    /// Finds the sky's suns, and gives each light its tiles.
    fn place_lights(&mut self, scene: &Scene, changes: &Changes) -> Result<(), VolumeError> {
        let voxelizer = &self.voxels.voxelizer;
        let geometry = changes.boxes.iter().copied().fold(voxelizer.index.bounds(), Bounds::union);
        self.cascades.follow(voxelizer.octree.levels, geometry, &voxelizer.detail.viewpoints);
        let has_tint = self.voxels.census.has_transparency;
        let cascades = self.atlas.cascades.max(self.cascades.list.len() as u32);
        if changes.lights.is_empty()
            && !changes.sky
            && (cascades, has_tint) == (self.atlas.cascades, self.atlas.casts_tint)
        {
            return Ok(());
        }
        let sky = if changes.sky { Arc::new(SkyLight::new(&scene.sky)) } else { self.sky.clone() };
        let atlas = Atlas::new(scene, &sky.suns, self.voxels.settings().quality, cascades, has_tint)?;
        if (atlas.size, atlas.tint_size()) != (self.atlas.size, self.atlas.tint_size()) {
            self.drawn = DrawnMaps::default();
        }
        let ways = |atlas: &Atlas| (atlas.keeps_resting_light(), atlas.samples_lamps());
        if ways(&atlas) != ways(&self.atlas) || sky.suns != self.sky.suns {
            self.schedule.forget_direct_light();
        }
        self.owes_lights |= !changes.lights.is_empty() || ways(&atlas) != ways(&self.atlas);
        (self.demand.light_bytes, self.demand.keeps_resting_light) =
            (atlas.bytes() + sky.bytes(), atlas.keeps_resting_light());
        (self.sky, self.atlas) = (sky, atlas);
        Ok(())
    }

    /// Hands the changes to the stages that follow.
    fn note(&mut self, scene: &Scene, cones: &Cones, changes: &Changes) {
        self.schedule.begin_frame();
        let disturbances = changes.disturbances.iter().copied().chain(self.measured.drain(..));
        disturbances.for_each(|disturbance| self.schedule.disturb(disturbance));
        if (cones.bounces, cones.distance) != (self.cones.bounces, self.cones.distance) {
            self.schedule.disturb(Disturbance::everywhere(1.0));
            self.schedule.forget_bricks();
        }
        let is_injected = |id| {
            let is_sun = |scene: &Scene| scene.lights.get(id).is_some_and(|light| !light.is_lamp());
            !self.atlas.samples_lamps() || is_sun(scene) || is_sun(&self.scene)
        };
        let injected: Vec<_> =
            changes.lights.iter().copied().filter(|&id| is_injected(id)).map(LightKey::Scene).collect();
        self.schedule.change_lights(
            &injected,
            changes.light_amount,
            self.pace.seconds(),
            self.atlas.keeps_resting_light(),
        );
        if changes.geometry {
            self.stream.edit(scene, &changes.copies);
            self.owed_boxes.extend(&changes.boxes);
            self.brightest_emitter = self.voxels.census.brightest_emission;
        }
        if changes.shows() || *cones != self.cones {
            self.revise();
        }
        self.demand.bounce_layers = cones.bounce_layers();
        self.cones = cones.clone();
        (self.demand.filling, self.demand.view_bytes) = (self.filling(), self.voxels.view_bytes);
        if !changes.is_nothing() {
            self.scene = scene.clone();
        }
    }

    fn voxelize(&mut self) {
        let settings = self.voxels.settings().clone();
        let has_room = |counts| self.demand.check(counts, &settings, Some(&self.limits)).is_ok();
        let allowance =
            Allowance { seconds: self.pace.seconds().into(), waits: self.pace.waits, has_room: &has_room };
        let applied = self.stream.advance(&mut self.voxels.voxelizer, &allowance);
        self.lags = self.stream.lags(&self.voxels.voxelizer);
        self.schedule.replace(&self.voxels.voxelizer.octree, &applied);
        self.owed.has_new_emitters |= applied.iter().any(|applied| applied.changed_emitters);
        self.octree_revision += u64::from(!applied.is_empty());
    }

    /// The pools keep their size for as long as it serves. Those of a first update are sized for it.
    fn make_room(&mut self) -> Result<(), VolumeError> {
        let has_grown =
            self.demand.view_bytes > std::mem::replace(&mut self.last_view_bytes, self.demand.view_bytes);
        let (octree, settings) = (self.octree(), self.voxels.settings());
        let is_outgrown = !octree.counts().fits_in(self.capacity);
        if is_outgrown || !self.demand.allows(self.capacity, settings, &self.limits) {
            self.capacity = match self.demand.capacity(octree, settings, Some(&self.limits), is_outgrown) {
                Err(error) if has_grown => self.shrink(error)?,
                capacity => capacity?,
            };
            self.owed.has_new_emitters = true;
        }
        Ok(())
    }

    /// Builds the octree again with less detail, since pools that regions leave do not get shorter.
    fn shrink(&mut self, cause: VolumeError) -> Result<Counts, VolumeError> {
        let mut smaller = self.voxels.clone();
        smaller.voxelizer.replace_scene(&self.scene);
        smaller.give_way(cause, Some(&self.limits))?;
        let capacity =
            self.demand.capacity(&smaller.voxelizer.octree, smaller.settings(), Some(&self.limits), false)?;
        (self.schedule, self.stream) = (Schedule::new(&smaller.voxelizer.octree), Stream::default());
        (self.voxels, self.owes_lights) = (smaller, true);
        self.octree_revision += 1;
        Ok(capacity)
    }

    fn plan(&mut self, cameras: &[DVec3], ration: Ration) -> Work {
        self.move_origin();
        self.update_geometry();
        let (octree, seconds) = (&self.voxels.voxelizer.octree, self.pace.seconds());
        let inputs = LightInputs {
            scene: &self.scene,
            atlas: &self.atlas,
            cascades: &self.cascades,
            lattice: octree.lattice,
            origin: octree.pages.origin(),
            cameras,
            finest_lod: octree.finest_lod(),
            seconds,
        };
        self.lights.update(inputs, std::mem::take(&mut self.owes_lights));
        let origin = octree.pages.origin();
        let find_casters = |patch: &Patch| self.geometry.candidates(Some(&patch.viewport(origin)));
        let patches = self.drawn.refresh(
            &self.lights.views,
            &self.lights.urgencies,
            &std::mem::take(&mut self.owed_boxes),
            ration,
            find_casters,
        );
        self.schedule
            .change_shadows(&Vec::from_iter(patches.iter().filter_map(|drawing| drawing.changed)), origin);
        let least_lod = |point: Vec3| self.voxels.voxelizer.detail.least_lod_at(origin + point.as_dvec3());
        let brick_scale = memory::brick_scale(
            self.lights.brightest(least_lod).max(self.sky.brightest).max(self.brightest_emitter),
        );
        if std::mem::replace(&mut self.brick_scale, brick_scale) != brick_scale {
            self.schedule.forget_bricks();
        }

        let pixels = self
            .views
            .iter()
            .map(|view| view.size.x.saturating_mul(view.size.y))
            .fold(0, u32::saturating_add);
        let budget = Budget::new(self.voxels.settings().quality, self.schedule.probe_count(), pixels);
        let lights: Vec<_> =
            (0..).zip(self.lights.keys.iter().copied()).filter(|&(_, key)| key != LightKey::Ranked).collect();
        let (bounces, keeps_resting) = (self.cones.bounces, self.atlas.keeps_resting_light());
        let frame =
            Frame { seconds, budget, bounces, filling: self.filling(), lights: &lights, keeps_resting };
        let plan = self.schedule.plan(octree, frame);
        self.is_settled = self.stream.is_idle(&self.voxels.voxelizer)
            && self.voxels.voxelizer.speeds.are_zero()
            && self.lights.is_at_rest()
            && self.drawn.is_complete()
            && self.lamp_turns.is_idle()
            && self.schedule.is_settled(budget, bounces);
        Work { patches, plan, ..std::mem::take(&mut self.owed) }
    }

    fn move_origin(&mut self) {
        let voxelizer = &mut self.voxels.voxelizer;
        let Some(camera) = voxelizer.detail.viewpoints.first() else { return };
        let reach = ORIGIN_REACH * leaf_size(camera.served);
        if (camera.position - voxelizer.octree.pages.origin()).abs().max_element() > reach {
            // On a coarse lattice, so that pages keep exact corners.
            let step = reach / 16.0;
            voxelizer.octree.pages.move_origin((camera.position / step).round() * step);
        }
    }

    pub fn filling(&self) -> Filling {
        let shows_voxels = self.views.iter().any(|view| view.shows_voxels);
        let is_wide = self.cones.aperture > CLUTTER_APERTURE || self.cones.mode == ConeMode::Classic;
        if shows_voxels || is_wide { Filling::All } else { Filling::Planar }
    }
}
