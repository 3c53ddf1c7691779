//! The octree's arrays on the GPU, and the light that is kept beside them.

use bytemuck::Pod;
use glam::UVec2;
use wgpu::TextureFormat;

use crate::{
    gi::memory::{self, ARRAY_WIDTH, MEAN_BYTES},
    gpu::{Named, resources},
    octree::{Counts, Hull, Octree, Probe, Store, Tile, TileOwner},
};

pub struct Storage {
    pub capacity: Counts,
    pub nodes: wgpu::Buffer,
    owners: wgpu::Buffer,
    hulls: wgpu::Buffer,
    probe_sites: wgpu::Buffer,
    means: wgpu::Buffer,
    faces: wgpu::TextureView,
    sites: wgpu::TextureView,
    pub emitters: wgpu::TextureView,
    pub direct: wgpu::TextureView,
    pub bricks: wgpu::TextureView,
}

/// A texture that holds `count` items of 16 bytes.
pub fn array(device: &wgpu::Device, label: &str, count: u64) -> wgpu::TextureView {
    let size = UVec2::new(ARRAY_WIDTH, count.div_ceil(ARRAY_WIDTH.into()) as u32);
    resources::image(device, label, size, TextureFormat::Rgba32Uint)
}

/// Writes `items` from the start of a row, with the last row filled up.
pub fn write_array<T: Pod>(queue: &wgpu::Queue, array: &wgpu::TextureView, first_row: usize, items: &[T]) {
    let (rows, rest) = items.split_at(items.len() - items.len() % ARRAY_WIDTH as usize);
    if !rows.is_empty() {
        resources::write_rows(queue, array, first_row as u32, rows);
    }
    if !rest.is_empty() {
        let mut row = rest.to_vec();
        row.resize(ARRAY_WIDTH as usize, T::zeroed());
        resources::write_rows(queue, array, (first_row + rows.len() / ARRAY_WIDTH as usize) as u32, &row);
    }
}

impl Storage {
    /// Makes room for `octree`, all of which the next [`Self::upload`] sends.
    pub fn new(device: &wgpu::Device, octree: &mut Octree) -> Self {
        let capacity = memory::capacity(octree.counts());
        octree.mark_unseen();
        let buffer = |label, count: u64, item_bytes: usize| {
            resources::storage(device, label, count * item_bytes as u64)
        };
        Self {
            capacity,
            nodes: buffer("nodes", capacity.tiles, size_of::<Tile>()),
            owners: buffer("owners", capacity.tiles, size_of::<TileOwner>()),
            hulls: buffer("hulls", capacity.sheets, size_of::<Hull>()),
            probe_sites: buffer("probe sites", capacity.probes, size_of::<Probe>()),
            means: buffer("means", capacity.tiles, MEAN_BYTES as usize),
            faces: array(device, "faces", capacity.sheets),
            sites: array(device, "sites", capacity.sheets),
            emitters: array(device, "emitters", capacity.emitters),
            direct: array(device, "direct", capacity.sheets),
            bricks: resources::texture(
                device,
                "bricks",
                memory::brick_texture_size(capacity.tiles),
                wgpu::TextureViewDimension::D3,
                TextureFormat::Rgba16Float,
                wgpu::TextureUsages::STORAGE_BINDING,
            ),
        }
    }

    pub fn holds(&self, counts: Counts) -> bool {
        let room = self.capacity;
        counts.tiles <= room.tiles
            && counts.sheets <= room.sheets
            && counts.probes <= room.probes
            && counts.emitters <= room.emitters
    }

    /// Sends what has changed since the last call.
    pub fn upload(&self, queue: &wgpu::Queue, octree: &mut Octree) {
        upload_buffer(queue, &self.nodes, &mut octree.tiles);
        upload_buffer(queue, &self.owners, &mut octree.owners);
        upload_buffer(queue, &self.hulls, &mut octree.hulls);
        upload_buffer(queue, &self.probe_sites, &mut octree.probes);
        upload_array(queue, &self.faces, &mut octree.faces);
        upload_array(queue, &self.sites, &mut octree.sites);
    }

    pub fn named(&self) -> [Named<'_>; 10] {
        [
            ("nodes", &self.nodes),
            ("owners", &self.owners),
            ("hulls", &self.hulls),
            ("probe_sites", &self.probe_sites),
            ("means", &self.means),
            ("faces", &self.faces),
            ("sites", &self.sites),
            ("emitters", &self.emitters),
            ("direct", &self.direct),
            ("bricks", &self.bricks),
        ]
    }
}

fn upload_buffer<T: Pod + Default + PartialEq>(
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
    store: &mut Store<T>,
) {
    for range in store.take_dirty() {
        queue.write_buffer(
            buffer,
            (range.start * size_of::<T>()) as u64,
            bytemuck::cast_slice(&store.items()[range]),
        );
    }
}

fn upload_array<T: Pod + Default + PartialEq>(
    queue: &wgpu::Queue,
    array: &wgpu::TextureView,
    store: &mut Store<T>,
) {
    let (width, mut next_row) = (ARRAY_WIDTH as usize, 0);
    for range in store.take_dirty() {
        let rows = (range.start / width).max(next_row)..range.end.div_ceil(width);
        if !rows.is_empty() {
            write_array(
                queue,
                array,
                rows.start,
                &store.items()[rows.start * width..(rows.end * width).min(store.items().len())],
            );
            next_row = rows.end;
        }
    }
}
