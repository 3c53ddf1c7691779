//! The tables on a device.

use bytemuck::Pod;
use glam::{UVec2, UVec3};
use wgpu::TextureFormat;

use super::{
    appearances::Appearances,
    atlas::{Atlas, CELL, Placement},
    geometry::{Footprint, Geometry},
    heap,
};
use crate::{
    gpu::{Named, resources},
    octree::Store,
};

/// Bytes in one write, which needs a staging buffer as large.
const WRITE_BYTES: usize = 64 << 20;
/// More than one record, which a binding must have room for even if it is not read.
const LEAST_TABLE_BYTES: u64 = 256;

fn layers(device: &wgpu::Device, label: &str, size: UVec3, format: TextureFormat) -> wgpu::TextureView {
    resources::texture(
        device,
        label,
        size,
        wgpu::TextureViewDimension::D2Array,
        format,
        wgpu::TextureUsages::empty(),
    )
}

fn size_of_layers(view: &wgpu::TextureView) -> UVec3 {
    let texture = view.texture();
    UVec3::new(texture.width(), texture.height(), texture.depth_or_array_layers())
}

/// Sends what has changed of `table`, to a buffer of `room` bytes if the old one is too small.
fn sync_table<T: Pod + Default + PartialEq>(
    (device, queue): (&wgpu::Device, &wgpu::Queue),
    buffer: &mut wgpu::Buffer,
    table: &mut Store<T>,
    room: u64,
) {
    if buffer.size() < size_of_val(table.items()) as u64 {
        *buffer = resources::storage(device, "raster table", room);
        table.restart(u32::MAX);
    }
    for range in table.take_dirty() {
        queue.write_buffer(
            buffer,
            (range.start * size_of::<T>()) as u64,
            bytemuck::cast_slice(&table.items()[range]),
        );
    }
}

pub struct GpuGeometry {
    heap: wgpu::TextureView,
    pieces: wgpu::Buffer,
}

impl GpuGeometry {
    pub fn new(device: &wgpu::Device) -> Self {
        let heap = layers(device, "heap", UVec3::ONE, TextureFormat::Rgba32Uint);
        Self { heap, pieces: resources::storage(device, "pieces", Footprint::default().piece_bytes()) }
    }

    pub fn sync(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, geometry: &mut Geometry) {
        let footprint = geometry.footprint();
        let size = heap::texture_size(footprint.texels);
        if size != size_of_layers(&self.heap) {
            self.heap = layers(device, "heap", size, TextureFormat::Rgba32Uint);
            geometry.heap.texels.restart(u32::MAX);
        }
        let (end, texels) = (geometry.heap.end() as usize, &mut geometry.heap.texels);
        for range in texels.take_dirty() {
            resources::write_items(queue, &self.heap, texels.items(), range.start..range.end.min(end));
        }
        let room = footprint.piece_bytes().max(size_of_val(geometry.pieces.table.items()) as u64);
        sync_table((device, queue), &mut self.pieces, &mut geometry.pieces.table, room);
    }

    pub fn named(&self) -> [Named<'_>; 2] {
        [("heap", &self.heap), ("pieces", &self.pieces)]
    }
}

pub struct GpuAppearances {
    materials: wgpu::Buffer,
    maps: wgpu::Buffer,
    /// For each format. One that holds nothing is a single plain texel.
    atlases: [wgpu::TextureView; 4],
    sampler: wgpu::Sampler,
}

impl GpuAppearances {
    pub fn new(device: &wgpu::Device) -> Self {
        let [materials, maps] =
            [(); 2].map(|()| resources::storage(device, "raster table", LEAST_TABLE_BYTES));
        let atlases = [(); 4].map(|()| layers(device, "atlas", UVec3::ONE, TextureFormat::Rgba8Unorm));
        Self { materials, maps, atlases, sampler: resources::linear_sampler(device) }
    }

    pub fn sync(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, appearances: &mut Appearances) {
        let Appearances { materials, maps, atlases, .. } = appearances;
        let [material_room, map_room] = [size_of_val(materials.items()), size_of_val(maps.items())]
            .map(|bytes| (bytes + bytes / 32 * 4) as u64);
        sync_table((device, queue), &mut self.materials, materials, material_room);
        sync_table((device, queue), &mut self.maps, maps, map_room);
        for (view, Atlas { format, size, placements, unseen, .. }) in self.atlases.iter_mut().zip(atlases) {
            if size.max(UVec3::ONE) != size_of_layers(view) {
                let format = if size.z == 0 { TextureFormat::Rgba8Unorm } else { format.texture_format() };
                *view = layers(device, "atlas", size.max(UVec3::ONE), format);
            }
            unseen
                .drain(..)
                .filter_map(|id| placements.get(&id))
                .for_each(|placed| upload(queue, view, placed));
        }
    }

    pub fn named(&self) -> [Named<'_>; 7] {
        let [srgb, linear, srgb_blocks, linear_blocks] = &self.atlases;
        [
            ("materials", &self.materials),
            ("maps", &self.maps),
            ("srgb_atlas", srgb),
            ("linear_atlas", linear),
            ("srgb_block_atlas", srgb_blocks),
            ("linear_block_atlas", linear_blocks),
            ("atlas_sampler", &self.sampler),
        ]
    }
}

fn upload(
    queue: &wgpu::Queue,
    atlas: &wgpu::TextureView,
    Placement { source, levels, corners, .. }: &Placement,
) {
    let format = atlas.texture().format();
    for (level, corner) in levels.clone().zip(corners) {
        let size = source.levels()[level].size;
        // An item is a texel, or a compressed block.
        let (bytes, side) = match format.is_compressed() {
            true => (source.blocks()[level].as_flattened(), CELL),
            false => (source.levels()[level].texels.as_flattened(), 1),
        };
        let items = UVec2::new(size.x.div_ceil(side), size.y.div_ceil(side));
        let row_bytes = bytes.len() / items.y as usize;
        let rows = WRITE_BYTES / row_bytes;
        for (band, row) in bytes.chunks(rows * row_bytes).zip((0..).step_by(rows)) {
            let origin = wgpu::Origin3d { x: corner.0.x, y: corner.0.y + row * side, z: corner.0.z };
            let height = (band.len() / row_bytes) as u32 * side;
            queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..atlas.texture().as_image_copy() },
                band,
                wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(row_bytes as u32),
                    rows_per_image: None,
                },
                wgpu::Extent3d { width: items.x * side, height, depth_or_array_layers: 1 },
            );
        }
    }
}
