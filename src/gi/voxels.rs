//! A scene's octree on the CPU.

use std::{ops::ControlFlow, time::Duration};

use glam::DVec3;
use web_time::Instant;

use super::{
    error::{Shortage, VolumeError},
    lights::{Atlas, Cascades, SkyLight},
    memory::Demand,
    schedule::Filling,
    settings::VoxelSettings,
};
use crate::{
    octree::{Levels, Octree, PageKey, leaf_size},
    raster::{Appearances, AtlasLimits, Detail, Geometry},
    scene::{Bounds, Census, Scene},
    voxelize::{self, Coverage, Progress, Voxelizer},
};

/// A build is refused early once this share of what its first regions foretell is too much.
const FORECAST_TRUST: f64 = 0.6;

/// A scene has outgrown its octree, or shrunk from it, when its extent has changed by this factor.
const OUTGROWN: f64 = 4.0;

/// The size of an octree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Leaves that a surface touches.
    pub voxels: u64,
    /// Nodes above the leaves, empty ones in a tile included.
    pub nodes: u64,
    /// Bricks, of which there is one for each tile of nodes.
    pub bricks: u64,
    /// Every buffer and texture that the octree and its lighting allocate. Views are not counted. Before a
    /// [`Volume`](crate::gi::Volume) is updated, it is for views that trace no voxels and no wide cones.
    pub gpu_bytes: u64,
    /// The finest leaves' side, in scene units.
    pub voxel_size: f64,
    /// The cube that [`VoxelSettings::resolution`] leaves span. Nearer to a camera they may be finer.
    pub bounds: Bounds,
    /// From triangles in memory to an octree ready to upload.
    pub build_time: Duration,
    /// Whether detail has been given up to fit the memory budget or the device.
    pub is_reduced: bool,
}

impl Statistics {
    /// What people are told of [`Self::is_reduced`].
    pub const REDUCED: &str =
        "far voxels are coarser than the resolution asks, so that they fit in the GPU's memory budget";
}

/// An octree on the CPU. Building one needs no GPU, and can be done on any thread.
#[derive(Clone, Debug)]
pub struct Voxels {
    pub(super) voxelizer: Voxelizer,
    /// Of the scene that it was last offered, which the octree may not have yet.
    pub(crate) census: Census,
    /// Whether sensors are to read it, which takes rays whatever the preset.
    pub(crate) serves_sensors: bool,
    settings: VoxelSettings,
    /// The longest side of the scene that it was built from.
    extent: f64,
    /// What the views take of the memory budget, once they are known.
    pub(super) view_bytes: u64,
    gpu_bytes: u64,
    build_time: Duration,
}

impl Voxels {
    /// Voxelizes `scene` on all cores.
    pub fn build(scene: &Scene, settings: &VoxelSettings) -> Result<Self, VolumeError> {
        Self::build_for(scene, settings, None, |_| ControlFlow::Continue(()))
    }

    /// Like [`Self::build`], but gives up early on what a device with these `limits` would not hold.
    /// `progress` is told the share that is done, and can cancel.
    pub fn build_for(
        scene: &Scene,
        settings: &VoxelSettings,
        limits: Option<&wgpu::Limits>,
        progress: impl FnMut(f32) -> ControlFlow<()>,
    ) -> Result<Self, VolumeError> {
        Self::build_around(scene, settings, limits, &[], progress)
    }

    /// Like [`Self::build_for`], but with the detail that `cameras` want at once, so that no region is built twice.
    pub(crate) fn build_around(
        scene: &Scene,
        settings: &VoxelSettings,
        limits: Option<&wgpu::Limits>,
        cameras: &[DVec3],
        mut progress: impl FnMut(f32) -> ControlFlow<()>,
    ) -> Result<Self, VolumeError> {
        let resolution = settings.resolution;
        if !resolution.is_power_of_two() || !VoxelSettings::RESOLUTIONS.contains(&resolution) {
            return Err(VolumeError::Resolution(resolution));
        }
        let began = Instant::now();
        let levels = Levels::new(resolution, settings.min_level, settings.quality.pick([4, 5, 5, 6]));
        let voxelizer = Voxelizer::new(scene, levels, voxelize::lattice(scene, settings.coverage, levels));
        let mut voxels = Self {
            voxelizer,
            census: Census::of(scene),
            serves_sensors: false,
            settings: settings.clone(),
            extent: scene.bounds().size().max_element(),
            view_bytes: 0,
            gpu_bytes: 0,
            build_time: Duration::ZERO,
        };
        voxels.look_from(cameras);
        if voxels.voxelizer.detail.viewpoints.is_empty() || voxels.try_fill(limits, &mut progress).is_err() {
            // Detail gives way to a device's limits only if the resolution itself is within them.
            voxels.look_from(&[]);
            voxels.fill(limits, &mut progress)?;
        }
        voxels.build_time = began.elapsed();
        Ok(voxels)
    }

    /// Builds all of the octree, with less detail for as long as it does not fit and can have less.
    fn fill(
        &mut self,
        limits: Option<&wgpu::Limits>,
        progress: &mut dyn FnMut(f32) -> ControlFlow<()>,
    ) -> Result<(), VolumeError> {
        loop {
            match self.try_fill(limits, progress) {
                Err(error) if self.gives_way(&error) => {}
                result => return result,
            }
        }
    }

    fn try_fill(
        &mut self,
        limits: Option<&wgpu::Limits>,
        progress: &mut dyn FnMut(f32) -> ControlFlow<()>,
    ) -> Result<(), VolumeError> {
        let Voxelizer { octree, .. } = &mut self.voxelizer;
        *octree = Octree::new(octree.levels, octree.lattice);
        self.grow(limits, progress, |voxelizer, watch| voxelizer.fill(watch).map(drop))
    }

    /// Builds it again with less detail, if that can answer `error`.
    pub(super) fn give_way(
        &mut self,
        error: VolumeError,
        limits: Option<&wgpu::Limits>,
    ) -> Result<(), VolumeError> {
        if self.gives_way(&error) {
            self.fill(limits, &mut |_| ControlFlow::Continue(()))
        } else {
            Err(error)
        }
    }

    /// Whether detail has been given up for the sake of this error.
    fn gives_way(&mut self, error: &VolumeError) -> bool {
        let detail = &mut self.voxelizer.detail;
        let VolumeError::TooLarge { shortage, .. } = error else { return false };
        // A resolution that the device cannot hold at all is a mistake, and is reported.
        let is_optional = matches!(shortage, Shortage::Budget { .. }) || !detail.viewpoints.is_empty();
        self.settings.coverage == Coverage::Auto && is_optional && detail.coarsen()
    }

    /// Adds to the octree by `build`, which is ended as soon as it is seen not to fit.
    fn grow(
        &mut self,
        limits: Option<&wgpu::Limits>,
        progress: &mut dyn FnMut(f32) -> ControlFlow<()>,
        build: impl FnOnce(
            &mut Voxelizer,
            &mut dyn FnMut(Progress) -> ControlFlow<VolumeError>,
        ) -> Result<(), VolumeError>,
    ) -> Result<(), VolumeError> {
        let (_, demand) = self.demand(&SkyLight::new(&self.census.scene().sky))?;
        let settings = &self.settings;
        build(&mut self.voxelizer, &mut |so_far| {
            let check = |share: f64| {
                demand.check(
                    so_far.counts.map(|count| (count as f64 * share / so_far.done) as u64),
                    settings,
                    limits,
                )
            };
            if let Err(early) = check(FORECAST_TRUST.max(so_far.done)) {
                return ControlFlow::Break(check(1.0).err().unwrap_or(early));
            }
            progress(so_far.done as f32).map_break(|()| VolumeError::Cancelled)
        })?;
        let octree = &self.voxelizer.octree;
        demand.check(octree.counts(), settings, limits)?;
        self.gpu_bytes = demand.bytes(demand.capacity(octree, settings, limits, false)?);
        Ok(())
    }

    /// What its scene needs on the GPU besides the octree.
    pub(super) fn demand(&self, sky: &SkyLight) -> Result<(Atlas, Demand), VolumeError> {
        let Voxelizer { octree, index, detail, .. } = &self.voxelizer;
        let mut cascades = Cascades::default();
        cascades.follow(octree.levels, index.bounds(), &detail.viewpoints);
        let (census, cascades) = (&self.census, cascades.list.len() as u32);
        let scene = census.scene();
        let atlas = Atlas::new(scene, &sky.suns, self.settings.quality, cascades, census.has_transparency)?;
        let limits = AtlasLimits::new(&wgpu::Limits::default(), wgpu::Features::empty());
        let mut appearances = Appearances::new(Detail::Shadow, limits);
        appearances.store(scene, census.materials().map(|(id, _)| id), false);
        let demand = Demand {
            geometry: Geometry::new(self.needs_rays()).footprint_after(scene),
            appearance_bytes: appearances.bytes(),
            light_bytes: atlas.bytes() + sky.bytes(),
            keeps_resting_light: atlas.keeps_resting_light(),
            bounce_layers: 1,
            filling: Filling::Planar,
            view_bytes: self.view_bytes,
            page_stride: octree.pages.stride(),
        };
        Ok((atlas, demand))
    }

    /// Whether its cones begin as rays through the triangles.
    pub(super) fn is_exact(&self) -> bool {
        self.serves_sensors || self.settings.quality.pick([false, false, true, true])
    }

    pub(super) fn needs_rays(&self) -> bool {
        self.is_exact() || self.census.has_sharp_surfaces
    }

    /// Builds all the detail that cameras at these places get, as the first update of a volume that waits would.
    pub fn build_seen_from(
        scene: &Scene,
        settings: &VoxelSettings,
        cameras: &[DVec3],
    ) -> Result<Self, VolumeError> {
        let mut voxels = Self::build_around(scene, settings, None, cameras, |_| ControlFlow::Continue(()))?;
        voxels.look_from(cameras);
        voxels.refine(None).map(|_| voxels)
    }

    /// Tells where the cameras are, if the detail follows them. Nothing is built.
    pub(crate) fn look_from(&mut self, cameras: &[DVec3]) {
        if self.settings.coverage == Coverage::Auto {
            self.voxelizer.look_from(cameras);
        }
    }

    /// The same, for cameras that have come there in this many `seconds`.
    pub(super) fn follow(&mut self, cameras: &[DVec3], seconds: f32) {
        if self.settings.coverage == Coverage::Auto {
            self.voxelizer.follow(cameras, seconds.into());
        }
    }

    /// Builds all the detail that the cameras want.
    pub(crate) fn refine(&mut self, limits: Option<&wgpu::Limits>) -> Result<(), VolumeError> {
        if self.voxelizer.detail.viewpoints.is_empty() {
            return Ok(());
        }
        let (began, unwatched) = (Instant::now(), &mut |_| ControlFlow::Continue(()));
        let refined = self.grow(limits, unwatched, |voxelizer, watch| voxelizer.refine(watch).map(drop));
        refined.or_else(|error| self.give_way(error, limits))?;
        self.build_time += began.elapsed();
        Ok(())
    }

    /// How large it is.
    pub fn statistics(&self) -> Statistics {
        let octree = &self.voxelizer.octree;
        let (first, tiles) = (octree.levels.page_bounds(PageKey::FIRST), octree.tile_count());
        Statistics {
            voxels: octree.leaf_count(),
            nodes: tiles * 8 + octree.pages.iter().count() as u64,
            bricks: tiles,
            gpu_bytes: self.gpu_bytes,
            voxel_size: octree.lattice.voxel * leaf_size(octree.finest_lod()),
            bounds: Bounds {
                min: octree.lattice.to_world(first.min),
                max: octree.lattice.to_world(first.max),
            },
            build_time: self.build_time,
            is_reduced: self.voxelizer.detail.coarsening > 0,
        }
    }

    /// Whether its leaves are still of a size for `scene`. An octree follows any change, but away from
    /// the cameras its leaves are sized for the scene that it was built from. Build another when a world
    /// has been loaded around a first few objects, or unloaded again.
    pub fn suits(&self, scene: &Scene) -> bool {
        let (bounds, is_fixed) = (scene.bounds(), matches!(self.settings.coverage, Coverage::Box(_)));
        let extent = bounds.size().max_element();
        is_fixed || bounds.is_empty() || extent.max(self.extent) <= OUTGROWN * extent.min(self.extent)
    }

    /// What it was built with.
    pub fn settings(&self) -> &VoxelSettings {
        &self.settings
    }
}
