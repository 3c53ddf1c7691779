//! How much a volume allocates, worked out before it does.

use glam::UVec3;

use super::{Shortage, VolumeError, VoxelSettings, volume};
use crate::{
    gpu::geometry::Geometry,
    octree::{Counts, Face, Hull, Probe, Succession, Tile, TileOwner},
    scene::Scene,
};

/// Texels in a row of a texture that is used as an array. Buffers end at 128 MiB; these do not.
pub const ARRAY_WIDTH: u32 = 4096;
/// The brick texture holds rows of bricks, and layers of rows. A brick is 2³ texels for each of six
/// directions, side by side.
pub const BRICKS_IN_ROW: u32 = 128;
pub const BRICK_ROWS: u32 = 32;
/// Six directions of four half floats.
pub const MEAN_BYTES: u64 = 48;
pub const PROBE_LIGHT_BYTES: u64 = 16;
/// Sheets that one workgroup lights.
pub const BLOCK_SHEETS: u32 = 64;
const ARRAY_TEXEL_BYTES: u64 = 16;
const BRICK_BYTES: u64 = 8 * MEAN_BYTES;
/// The most sheets in any octree, which keeps the CPU's copy to about 8 GB.
const MAX_SHEETS: u64 = 64 << 20;
/// Halving the resolution divides a surface's voxels by at least this.
const SHRINK: f64 = 3.8;

/// What is allocated for an octree of these counts: an eighth more, so that things can move.
pub fn capacity(counts: Counts) -> Counts {
    let roomy = counts.map(|count| count + count / 8 + 1024);
    Counts {
        tiles: roomy.tiles.next_multiple_of((BRICKS_IN_ROW * BRICK_ROWS).into()),
        sheets: roomy.sheets.next_multiple_of(ARRAY_WIDTH.into()),
        probes: roomy.probes,
        emitters: roomy.emitters.next_multiple_of(ARRAY_WIDTH.into()),
    }
}

pub fn brick_texture_size(tiles: u64) -> UVec3 {
    UVec3::new(BRICKS_IN_ROW * 6, BRICK_ROWS, tiles.div_ceil((BRICKS_IN_ROW * BRICK_ROWS).into()) as u32) * 2
}

/// What a volume needs apart from the octree's own size.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// Shadow maps, their triangles, and the sky.
    pub fixed_bytes: u64,
    pub keeps_resting_light: bool,
    /// Bounces that are kept apart.
    pub bounce_layers: u32,
}

impl Demand {
    pub fn of(scene: &Scene, settings: &VoxelSettings, has_outer_cascade: bool) -> Result<Self, VolumeError> {
        let sky = volume::SkyLight::new(&scene.sky);
        let atlas = volume::Atlas::new(scene, &sky.suns, settings.quality, has_outer_cascade)?;
        Ok(Self {
            fixed_bytes: atlas.bytes() + sky.bytes() + Geometry::bytes_for(scene),
            keeps_resting_light: atlas.keeps_resting_light(),
            bounce_layers: 1,
        })
    }

    /// Every buffer and texture, at this capacity.
    pub fn bytes(&self, room: Counts) -> u64 {
        let size = |bytes: usize| bytes as u64;
        let tile = size(size_of::<Tile>() + size_of::<TileOwner>()) + MEAN_BYTES + BRICK_BYTES;
        let sheet = size(size_of::<Hull>()) + ARRAY_TEXEL_BYTES * (3 + u64::from(self.keeps_resting_light));
        let probe = size(size_of::<Probe>() + size_of::<Succession>())
            + PROBE_LIGHT_BYTES * u64::from(self.bounce_layers + 1);
        let worklists = 4 * (2 * room.sheets / u64::from(BLOCK_SHEETS) + room.tiles);
        let octree =
            room.tiles * tile + room.sheets * sheet + room.probes * probe + room.emitters * ARRAY_TEXEL_BYTES;
        octree + worklists + self.fixed_bytes + volume::UNIFORM_BYTES
    }

    fn shortage(&self, room: Counts, budget: Option<u64>, limits: Option<&wgpu::Limits>) -> Option<Shortage> {
        let over = |(needed, limit): (u64, u64)| needed > limit;
        let budget = budget.map(|limit| (self.bytes(room), limit)).filter(|&pair| over(pair));
        let pieces = limits.into_iter().flat_map(|limits| {
            let buffer = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size);
            let array =
                u64::from(ARRAY_WIDTH) * u64::from(limits.max_texture_dimension_2d) * ARRAY_TEXEL_BYTES;
            let bricks =
                u64::from(BRICKS_IN_ROW * BRICK_ROWS) * u64::from(limits.max_texture_dimension_3d / 2);
            [
                (room.tiles * size_of::<Tile>() as u64, buffer),
                (room.sheets * size_of::<Hull>() as u64, buffer),
                (room.probes * size_of::<Probe>() as u64, buffer),
                (room.probes * PROBE_LIGHT_BYTES * u64::from(self.bounce_layers), buffer),
                (room.sheets.max(room.emitters) * ARRAY_TEXEL_BYTES, array),
                (room.tiles * BRICK_BYTES, bricks * BRICK_BYTES),
            ]
        });
        let is_too_many = room.sheets > MAX_SHEETS || room.probes > Face::PROBE_MASK.into();
        budget
            .map(|(needed, limit)| Shortage::Budget { needed, limit })
            .or(pieces
                .filter(|&pair| over(pair))
                .max()
                .map(|(needed, limit)| Shortage::Device { needed, limit }))
            .or(is_too_many.then_some(Shortage::Voxels { limit: MAX_SHEETS }))
    }

    /// Refuses an octree of these counts if it would not fit.
    pub fn check(
        &self,
        counts: Counts,
        settings: &VoxelSettings,
        limits: Option<&wgpu::Limits>,
    ) -> Result<(), VolumeError> {
        let shortage_of = |counts| self.shortage(capacity(counts), settings.memory_budget, limits);
        let Some(shortage) = shortage_of(counts) else { return Ok(()) };
        let resolution = settings.resolution;
        let halvings = 1..=(resolution / VoxelSettings::RESOLUTIONS.start()).ilog2();
        let fitting = halvings.into_iter().find(|&halvings| {
            let smaller = counts.map(|count| (count as f64 / SHRINK.powi(halvings as i32)) as u64);
            // Neither the probes nor the top index shrink with the leaves.
            let index = counts.tiles.min(u64::from((resolution >> halvings).min(256) / 8).pow(3) / 4);
            shortage_of(Counts {
                probes: counts.probes.min(2 * smaller.sheets),
                tiles: smaller.tiles + index,
                ..smaller
            })
            .is_none()
        });
        Err(VolumeError::TooLarge {
            resolution,
            shortage,
            fitting: fitting.map(|halvings| resolution >> halvings),
        })
    }
}
