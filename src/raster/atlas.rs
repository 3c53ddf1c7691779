//! Packs the mip levels of many textures into the layers of one, so that a kernel can read any material
//! within WebGPU's sixteen textures. The shader wraps coordinates and blends levels itself.

use std::{cmp::Reverse, ops::Range, sync::Arc};

use glam::{UVec2, UVec3};
use rustc_hash::FxHashMap;
use wgpu::TextureFormat;

use crate::scene::{Encoding, Id, Texture};

/// Those of the largest texture that a [`Corner`] can place.
pub const MAX_LEVELS: usize = 15;
const MAX_SIDE: u32 = 1 << (MAX_LEVELS - 1);
/// WebGPU's default limit.
const MAX_LAYERS: u32 = 256;
/// Levels lie on a grid of this many texels, which is the side of a compressed block.
pub const CELL: u32 = 4;
/// Layers are made large enough that about this many hold everything. The last one is partly empty.
const USUAL_LAYERS: u64 = 32;
/// Every driver has textures of up to this size, whatever its limit for buffers.
const SAFE_BYTES: u64 = (2 << 30) - 1;

/// What a device allows.
#[derive(Clone, Copy, Debug)]
pub struct AtlasLimits {
    pub side: u32,
    pub bytes: u64,
    pub has_blocks: bool,
}

impl AtlasLimits {
    pub fn new(limits: &wgpu::Limits, features: wgpu::Features) -> Self {
        Self {
            side: limits.max_texture_dimension_2d.min(MAX_SIDE),
            bytes: limits.max_buffer_size.max(SAFE_BYTES),
            has_blocks: features.contains(wgpu::Features::TEXTURE_COMPRESSION_BC),
        }
    }
}

/// There is an atlas for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Srgb,
    Linear,
    SrgbBlocks,
    LinearBlocks,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Srgb, Self::Linear, Self::SrgbBlocks, Self::LinearBlocks];

    pub fn of(texture: &Texture, limits: AtlasLimits) -> Self {
        match (texture.encoding(), limits.has_blocks && !texture.blocks().is_empty()) {
            (Encoding::Srgb, false) => Self::Srgb,
            (Encoding::Linear, false) => Self::Linear,
            (Encoding::Srgb, true) => Self::SrgbBlocks,
            (Encoding::Linear, true) => Self::LinearBlocks,
        }
    }

    pub fn texture_format(self) -> TextureFormat {
        match self {
            Self::Srgb => TextureFormat::Rgba8UnormSrgb,
            Self::Linear => TextureFormat::Rgba8Unorm,
            Self::SrgbBlocks => TextureFormat::Bc7RgbaUnormSrgb,
            Self::LinearBlocks => TextureFormat::Bc7RgbaUnorm,
        }
    }

    fn bytes(self, size: UVec3) -> u64 {
        let extent = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z };
        self.texture_format().theoretical_memory_footprint(extent)
    }
}

/// The first texel of a level, and its layer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Corner(pub UVec3);

impl Corner {
    pub fn packed(self) -> u32 {
        (self.0.x / CELL) | (self.0.y / CELL) << 12 | self.0.z << 24
    }
}

#[derive(Debug)]
pub struct Placement {
    pub source: Arc<Texture>,
    /// Those of the source's levels that are kept, and the size of the first.
    pub levels: Range<usize>,
    pub size: UVec2,
    pub corners: Vec<Corner>,
}

/// Rows of rectangles. The room of one that is no longer needed comes back when all are packed again.
#[derive(Debug, Default)]
struct Shelves {
    layer_size: UVec2,
    most_layers: u32,
    /// For each layer, the rows that are taken.
    heights: Vec<u32>,
    /// By its height, where the last shelf has room.
    open: FxHashMap<u32, UVec3>,
}

impl Shelves {
    fn place(&mut self, size: UVec2) -> Option<Corner> {
        // Heights are rounded up by at most an eighth, so that there are few kinds of shelf.
        let step = (size.y.next_power_of_two() / 16).max(CELL);
        let (width, height) =
            (size.x.next_multiple_of(CELL), size.y.next_multiple_of(step).min(self.layer_size.y));
        if size.cmpgt(self.layer_size).any() {
            return None;
        }
        let open = self.open.get(&height).copied().filter(|open| open.x + width <= self.layer_size.x);
        let corner = open.or_else(|| {
            let roomy = self.heights.iter().position(|taken| taken + height <= self.layer_size.y);
            let layer = Some(roomy.unwrap_or(self.heights.len()))
                .filter(|&layer| layer < self.most_layers as usize)?;
            self.heights.resize(self.heights.len().max(layer + 1), 0);
            self.heights[layer] += height;
            Some(UVec3::new(0, self.heights[layer] - height, layer as u32))
        })?;
        self.open.insert(height, corner + UVec3::X * width);
        Some(Corner(corner))
    }
}

#[derive(Debug)]
pub struct Atlas {
    pub format: Format,
    /// It has no layers while it holds nothing.
    pub size: UVec3,
    pub placements: FxHashMap<Id<Texture>, Placement>,
    /// The textures that the GPU has not seen.
    pub unseen: Vec<Id<Texture>>,
    shelves: Shelves,
    /// Larger levels are left out.
    largest_level: u32,
    has_mips: bool,
}

impl Atlas {
    pub fn new(format: Format, has_mips: bool) -> Self {
        let (placements, unseen, shelves) = Default::default();
        Self { format, size: UVec3::ZERO, placements, unseen, shelves, largest_level: 0, has_mips }
    }

    pub fn bytes(&self) -> u64 {
        self.format.bytes(self.size)
    }

    /// Holds `wanted` and nothing else. Tells whether any texture that it had has moved.
    pub fn update(&mut self, wanted: &FxHashMap<Id<Texture>, &Arc<Texture>>, limits: AtlasLimits) -> bool {
        self.placements.retain(|id, old| wanted.get(id).is_some_and(|new| new.size() == old.source.size()));
        for (&id, &texture) in wanted {
            if let Some(placement) = self.placements.get_mut(&id) {
                if !Arc::ptr_eq(&std::mem::replace(&mut placement.source, texture.clone()), texture) {
                    self.unseen.push(id);
                }
                continue;
            }
            let mut placement = self.unplaced(texture);
            let levels = texture.levels()[placement.levels.clone()].iter();
            let Some(corners) = levels.map(|level| self.shelves.place(level.size)).collect() else {
                self.pack(wanted, limits);
                return true;
            };
            placement.corners = corners;
            self.placements.insert(id, placement);
            self.unseen.push(id);
        }
        if wanted.is_empty() {
            *self = Self::new(self.format, self.has_mips);
        }
        false
    }

    fn unplaced(&self, texture: &Arc<Texture>) -> Placement {
        let all = texture.levels();
        let first = all.partition_point(|level| level.size.max_element() > self.largest_level.max(1));
        let levels = first..if self.has_mips { all.len() } else { first + 1 };
        Placement { source: texture.clone(), levels, size: all[first].size, corners: Vec::new() }
    }

    /// Places everything afresh. If the device cannot hold it all, the largest textures lose their top levels.
    fn pack(&mut self, wanted: &FxHashMap<Id<Texture>, &Arc<Texture>>, limits: AtlasLimits) {
        let has_grown = self.size.z > 0;
        self.largest_level = limits.side;
        while !(self.try_pack(wanted, limits.side, has_grown) && self.bytes() <= limits.bytes)
            && self.largest_level > 1
        {
            self.largest_level /= 2;
        }
        self.unseen = wanted.keys().copied().collect();
    }

    fn try_pack(
        &mut self,
        wanted: &FxHashMap<Id<Texture>, &Arc<Texture>>,
        most_side: u32,
        has_grown: bool,
    ) -> bool {
        let mut placements: Vec<_> =
            wanted.iter().map(|(&id, texture)| (id, self.unplaced(texture))).collect();
        placements.sort_by_key(|(id, _)| id.index());
        let mut levels = Vec::new();
        for (number, (_, Placement { source, levels: kept, corners, .. })) in
            placements.iter_mut().enumerate()
        {
            corners.resize(kept.len(), Corner::default());
            levels.extend(
                source.levels()[kept.clone()]
                    .iter()
                    .enumerate()
                    .map(|(index, level)| (level.size, number, index)),
            );
        }
        levels.sort_by_key(|(size, ..)| Reverse(size.y));
        let cells = levels.iter().map(|(size, ..)| size.map(|side| side.next_multiple_of(CELL)));
        let area: u64 = cells.clone().map(|size| u64::from(size.x) * u64::from(size.y)).sum();
        let side = ((area / USUAL_LAYERS).isqrt() as u32).next_power_of_two().clamp(CELL, most_side);
        let layer_size = cells.fold(UVec2::splat(side), UVec2::max);
        self.shelves = Shelves { layer_size, most_layers: MAX_LAYERS, ..Shelves::default() };
        for (size, number, index) in levels {
            let Some(corner) = self.shelves.place(size) else { return false };
            placements[number].1.corners[index] = corner;
        }
        // What has grown once is likely to again.
        let layers = self.shelves.heights.len() as u32;
        self.shelves.most_layers = (layers + if has_grown { layers.div_ceil(4) } else { 0 }).min(MAX_LAYERS);
        (self.size, self.placements) =
            (layer_size.extend(self.shelves.most_layers), placements.into_iter().collect());
        true
    }
}
