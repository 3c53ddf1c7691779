//! How much a volume allocates, worked out before it does.

use glam::{UVec2, UVec3};

use super::{
    error::{Shortage, VolumeError},
    lights::{Light, MAX_LIGHTS},
    schedule::{BLOCK_SURFELS, Filling},
    settings::VoxelSettings,
};
use crate::{
    gpu::{resources, tiled_depth, tiled_side},
    octree::{Contour, Counts, Face, Node, Octree, Probe, Site, Succession, Tile, TileOwner},
    raster::{Culling, Footprint},
};

/// Texels in a row of a texture that is used as an array. Buffers end at 128 MiB; these do not.
pub const ARRAY_WIDTH: u32 = 4096;
/// Drivers pad a texture to whole tiles of at least this many rows, so fewer would save no memory.
const LEAST_ROWS: u64 = 16;
/// The brick texture holds rows of bricks, and layers of rows. A brick is 2³ texels for each of its
/// directions, side by side.
pub const BRICKS_IN_ROW: u32 = 128;
pub const BRICK_ROWS: u32 = 32;
/// Four half floats, for each direction.
pub const MEAN_BYTES: u64 = 8;
pub const PROBE_LIGHT_BYTES: u64 = 16;
/// The lights, and an allowance for every other uniform buffer.
const UNIFORM_BYTES: u64 = (MAX_LIGHTS * size_of::<Light>()) as u64 + (32 << 10);
const ARRAY_TEXEL_BYTES: u64 = 16;
/// See `shaders/lib/direct.wgsl`.
const DIRECT_BYTES: u64 = 8;
/// Eight corners of four half floats.
const BRICK_DIRECTION_BYTES: u64 = 64;
/// The most surfels in any octree, which keeps the CPU's copy to about 8 GB.
const MAX_SURFELS: u64 = 64 << 20;
/// Halving the resolution divides a surface's voxels by at least this.
const SHRINK: f64 = 3.8;

/// Pools have room for this many 32nds more, so that things can move before they have to grow…
const MOVING_ROOM: u64 = 1;
/// …and, as far as the budget allows, for this many once they have had to, or this many if the detail follows cameras.
const GROWING_ROOM: u64 = 4;
const STREAMING_ROOM: u64 = 12;

/// What is allocated for an octree of these counts.
fn with_room(counts: Counts, room: u64) -> Counts {
    let roomy = counts.map(|count| count + count * room / 32 + 1024);
    Counts {
        tiles: roomy.tiles.next_multiple_of((BRICKS_IN_ROW * BRICK_ROWS).into()),
        surfels: roomy.surfels.next_multiple_of(ARRAY_WIDTH.into()),
        ..roomy
    }
}

/// Of a texture that holds `count` items.
pub fn array_size(count: u64) -> UVec2 {
    let rows = count.div_ceil(ARRAY_WIDTH.into()).clamp(LEAST_ROWS, i32::MAX as u64);
    UVec2::new(ARRAY_WIDTH, tiled_side(rows as u32))
}

fn texels(size: UVec3) -> u64 {
    size.to_array().map(u64::from).iter().product()
}

/// The power of two that brings `brightest` near the top of half precision, which leaves eight
/// decades below it.
pub fn brick_scale(brightest: f32) -> f32 {
    const HEADROOM: f32 = 8192.0;
    (HEADROOM / brightest.clamp(1e-20, 1e30)).log2().floor().exp2()
}

pub fn brick_texture_size(tiles: u64, filling: Filling) -> UVec3 {
    let layers = tiles.div_ceil((BRICKS_IN_ROW * BRICK_ROWS).into()).min(1 << 24) as u32;
    UVec3::new(2 * BRICKS_IN_ROW * filling.directions(), 2 * BRICK_ROWS, tiled_depth(2 * layers))
}

/// Where a bounce starts among the probes' light, in pools of this capacity.
pub fn layer_start(capacity: Counts, layer: u32) -> u32 {
    layer * capacity.probes as u32
}

/// The runs of triangles that shadow maps list at once: enough to draw everything a few times, within 32 MiB.
pub fn shadow_runs(geometry: Footprint) -> u64 {
    (4 * geometry.runs).clamp(1 << 14, 1 << 22)
}

/// What a volume needs apart from the octree's own size.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The triangles, and what shadows need of their materials.
    pub geometry: Footprint,
    pub appearance_bytes: u64,
    /// Shadow maps, lamps and the sky.
    pub light_bytes: u64,
    pub keeps_resting_light: bool,
    /// Bounces that are kept apart.
    pub bounce_layers: u32,
    pub filling: Filling,
    /// What its views take of the budget.
    pub view_bytes: u64,
    /// The nodes in one page's index.
    pub page_stride: u32,
}

impl Demand {
    fn brick_bytes(&self) -> u64 {
        BRICK_DIRECTION_BYTES * u64::from(self.filling.directions())
    }

    /// Every buffer and texture of the volume, at this capacity.
    pub fn bytes(&self, room: Counts) -> u64 {
        let size = |bytes: usize| bytes as u64;
        let tile = size(size_of::<Tile>() + size_of::<TileOwner>())
            + MEAN_BYTES * u64::from(self.filling.directions());
        let array = |count, item_bytes: u64| texels(array_size(count).extend(1)) * item_bytes;
        let textures = array(
            room.surfels,
            2 * ARRAY_TEXEL_BYTES + DIRECT_BYTES * (1 + u64::from(self.keeps_resting_light)),
        ) + array(room.emitters, ARRAY_TEXEL_BYTES)
            + texels(brick_texture_size(room.tiles, self.filling)) * BRICK_DIRECTION_BYTES / 8;
        let probe = size(size_of::<Probe>() + 2 * size_of::<Succession>())
            + PROBE_LIGHT_BYTES * u64::from(self.bounce_layers + 1);
        let worklists = 4 * (2 * room.surfels / u64::from(BLOCK_SURFELS) + room.tiles);
        let octree =
            room.tiles * tile + room.surfels * size(size_of::<Contour>()) + room.probes * probe + textures;
        octree
            + room.index * size(size_of::<Node>())
            + worklists
            + self.geometry.bytes()
            + Culling::list_bytes(shadow_runs(self.geometry))
            + self.appearance_bytes
            + self.light_bytes
            + UNIFORM_BYTES
    }

    fn shortage(&self, room: Counts, budget: Option<u64>, limits: Option<&wgpu::Limits>) -> Option<Shortage> {
        let over = |(needed, limit): (u64, u64)| needed > limit;
        let budget = budget
            .map(|limit| (self.bytes(room).saturating_add(self.view_bytes), limit))
            .filter(|&pair| over(pair));
        let pieces = limits.into_iter().flat_map(|limits| {
            let buffer = resources::largest_storage(limits);
            let array =
                u64::from(ARRAY_WIDTH) * u64::from(limits.max_texture_dimension_2d) * ARRAY_TEXEL_BYTES;
            let bricks =
                u64::from(BRICKS_IN_ROW * BRICK_ROWS) * u64::from(limits.max_texture_dimension_3d / 2);
            [
                ((8 * room.tiles + room.index) * size_of::<Node>() as u64, buffer),
                (self.geometry.piece_bytes(), buffer),
                (room.surfels * size_of::<Contour>() as u64, buffer),
                (room.probes * size_of::<Probe>() as u64, buffer),
                (room.probes * PROBE_LIGHT_BYTES * u64::from(self.bounce_layers), buffer),
                (room.surfels.max(room.emitters) * ARRAY_TEXEL_BYTES, array),
                (room.tiles * self.brick_bytes(), bricks * self.brick_bytes()),
            ]
        });
        let is_too_many = room.surfels > MAX_SURFELS
            || room.probes > Face::PROBE_MASK.into()
            || room.index > u64::from(self.page_stride) << Site::PAGE_BITS;
        budget
            .map(|(needed, limit)| Shortage::Budget { needed, limit })
            .or(pieces
                .filter(|&pair| over(pair))
                .max()
                .map(|(needed, limit)| Shortage::Device { needed, limit }))
            .or(is_too_many.then_some(Shortage::Voxels { limit: MAX_SURFELS }))
    }

    /// Whether pools of this capacity are within the budget and the device's limits.
    pub fn allows(&self, capacity: Counts, settings: &VoxelSettings, limits: &wgpu::Limits) -> bool {
        self.shortage(capacity, settings.memory_budget, Some(limits)).is_none()
    }

    /// What the pools are to hold for an octree. Within a tight budget they have less room to spare.
    pub fn capacity(
        &self,
        octree: &Octree,
        settings: &VoxelSettings,
        limits: Option<&wgpu::Limits>,
        is_outgrown: bool,
    ) -> Result<Counts, VolumeError> {
        let (counts, streams) = (octree.counts(), octree.finest_lod() < 0);
        let most = match (streams, is_outgrown) {
            (true, _) => STREAMING_ROOM,
            (false, true) => GROWING_ROOM,
            (false, false) => MOVING_ROOM,
        };
        let rooms = (0..=most).rev().map(|room| with_room(counts, room));
        let fitting =
            rooms.into_iter().find(|&room| self.shortage(room, settings.memory_budget, limits).is_none());
        fitting.map_or_else(|| self.check(counts, settings, limits).map(|()| counts), Ok)
    }

    /// Refuses an octree of these counts if it would not fit, with room to move.
    pub fn check(
        &self,
        counts: Counts,
        settings: &VoxelSettings,
        limits: Option<&wgpu::Limits>,
    ) -> Result<(), VolumeError> {
        let shortage_of =
            |counts| self.shortage(with_room(counts, MOVING_ROOM), settings.memory_budget, limits);
        let Some(shortage) = shortage_of(counts) else { return Ok(()) };
        let resolution = settings.resolution;
        let halvings = 1..=(resolution / VoxelSettings::RESOLUTIONS.start()).ilog2();
        let fitting = halvings.into_iter().find(|&halvings| {
            let smaller = counts.map(|count| (count as f64 / SHRINK.powi(halvings as i32)) as u64);
            // Neither the probes nor the indices shrink with the leaves, until regions are at their smallest.
            let shrink = (resolution.min(256) / (resolution >> halvings).min(256)).pow(3);
            let (probes, index) = (counts.probes.min(2 * smaller.surfels), counts.index / u64::from(shrink));
            shortage_of(Counts { probes, index, ..smaller }).is_none()
        });
        Err(VolumeError::TooLarge {
            resolution,
            shortage,
            fitting: fitting.map(|halvings| resolution >> halvings),
        })
    }
}
