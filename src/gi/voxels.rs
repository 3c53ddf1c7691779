//! A scene's octree on the CPU.

use std::{
    ops::ControlFlow,
    time::{Duration, Instant},
};

use super::{
    VolumeError, VoxelSettings,
    memory::{self, Demand},
};
use crate::{
    octree::Levels,
    scene::{Bounds, Scene},
    voxelize::Voxelizer,
};

/// A build is refused early once this share of what its first regions foretell is too much.
const FORECAST_TRUST: f64 = 0.6;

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
    /// Every buffer and texture that the octree and its lighting allocate.
    pub gpu_bytes: u64,
    /// A leaf's side, in scene units.
    pub voxel_size: f64,
    /// The cube that the fine voxels cover.
    pub bounds: Bounds,
    /// From triangles in memory to an octree ready to upload.
    pub build_time: Duration,
}

/// An octree on the CPU. Building one needs no GPU, and can be done on any thread.
#[derive(Clone, Debug)]
pub struct Voxels {
    pub(super) voxelizer: Voxelizer,
    settings: VoxelSettings,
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
        mut progress: impl FnMut(f32) -> ControlFlow<()>,
    ) -> Result<Self, VolumeError> {
        let resolution = settings.resolution;
        if !resolution.is_power_of_two() || !VoxelSettings::RESOLUTIONS.contains(&resolution) {
            return Err(VolumeError::Resolution(resolution));
        }
        let least_demand = Demand::of(scene, settings, false)?;
        let began = Instant::now();
        let levels = Levels::new(resolution, settings.min_level, settings.quality.pick([4, 5, 5, 6]));
        let voxelizer = Voxelizer::build(scene, levels, settings.coverage, |so_far| {
            let check = |share: f64| {
                least_demand.check(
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
        let build_time = began.elapsed();
        let (counts, has_outer) = (voxelizer.octree.counts(), voxelizer.octree.cascades.outer.is_some());
        let demand = if has_outer { Demand::of(scene, settings, true)? } else { least_demand };
        demand.check(counts, settings, limits)?;
        Ok(Self {
            voxelizer,
            settings: settings.clone(),
            gpu_bytes: demand.bytes(memory::capacity(counts)),
            build_time,
        })
    }

    /// How large it is.
    pub fn statistics(&self) -> Statistics {
        let octree = &self.voxelizer.octree;
        let grid = octree.cascades.inner;
        Statistics {
            voxels: octree.leaf_count(),
            nodes: octree.tile_count() * 8 + octree.cascades.iter().count() as u64,
            bricks: octree.tile_count(),
            gpu_bytes: self.gpu_bytes,
            voxel_size: grid.voxel,
            bounds: Bounds {
                min: grid.origin,
                max: grid.origin + grid.voxel * f64::from(octree.levels.resolution()),
            },
            build_time: self.build_time,
        }
    }

    /// What it was built with.
    pub fn settings(&self) -> &VoxelSettings {
        &self.settings
    }
}

#[cfg(feature = "app")]
pub(crate) use explain::Cube;

/// What the viewer draws to explain the octree.
#[cfg(feature = "app")]
mod explain {
    use glam::{DVec3, Vec3};

    use super::{Bounds, Voxels};
    use crate::{gi::Cones, octree::walk::Cell};

    /// How far above its surface a cone is started, in leaves, to clear the surface's own hull.
    const LIFT: f32 = 0.3;

    /// A cube of the octree. Leaves are level 0.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Cube {
        pub level: u32,
        pub bounds: Bounds,
    }

    impl Voxels {
        fn cube(&self, cell: Cell) -> Cube {
            let grid = self.voxelizer.octree.cascades.inner;
            let [min, max] =
                [cell.corner, cell.corner + (1 << cell.level)].map(|p| grid.to_world(p.as_dvec3()));
            Cube { level: cell.level, bounds: Bounds { min, max } }
        }

        /// The occupied nodes of a level.
        pub(crate) fn nodes_at(&self, level: u32) -> Vec<Cube> {
            let mut cubes = Vec::new();
            self.voxelizer.octree.visit(0, &mut |cell| {
                if cell.level == level {
                    cubes.push(self.cube(cell));
                }
                cell.level > level
            });
            // A leaf is visited once for each of its sheets.
            cubes.dedup_by_key(|cube| cube.bounds);
            cubes
        }

        /// Where a cone from a surface ends, in scene units, and the node whose light it reads.
        pub(crate) fn follow_cone(
            &self,
            point: DVec3,
            normal: Vec3,
            direction: Vec3,
            aperture: f32,
        ) -> Option<(f64, Cube)> {
            let octree = &self.voxelizer.octree;
            let origin = octree.cascades.inner.to_grid(point).as_vec3() + normal * LIFT;
            let (distance, cell) = octree.trace(origin.into(), direction.into(), Cones::spread(aperture))?;
            Some((f64::from(distance) * octree.cascades.inner.voxel, self.cube(cell)))
        }
    }
}
