//! The octree's pools on the GPU, and the light that is kept beside them.

use std::ops::Range;

use bytemuck::Pod;
use wgpu::TextureFormat;

use crate::{
    gi::{
        memory::{self, Demand, MEAN_BYTES, PROBE_LIGHT_BYTES},
        schedule::Filling,
    },
    gpu::{Named, resources},
    octree::{Contour, Counts, Node, Octree, Probe, Store, Tile, TileOwner},
};

/// Each write has a staging buffer of its own, which costs about as much as copying this many unchanged bytes.
const BRIDGE_BYTES: usize = 16 << 10;

pub struct Storage {
    pub capacity: Counts,
    pub bounce_layers: u32,
    pub filling: Filling,
    pub emitter_count: u32,
    pub emitter_weight: f32,
    /// The tiles, then the pages.
    nodes: wgpu::Buffer,
    owners: wgpu::Buffer,
    contours: wgpu::Buffer,
    probe_sites: wgpu::Buffer,
    faces: wgpu::TextureView,
    sites: wgpu::TextureView,
    emitters: wgpu::TextureView,

    direct: wgpu::TextureView,
    resting: Option<wgpu::TextureView>,
    probe_light: wgpu::Buffer,
    means: wgpu::Buffer,
    bricks: wgpu::TextureView,

    gathered: wgpu::Buffer,
}

/// A texture that holds `count` items.
fn array(device: &wgpu::Device, label: &str, count: u64, format: TextureFormat) -> wgpu::TextureView {
    resources::image(device, label, memory::array_size(count), format)
}

impl Storage {
    pub fn new(device: &wgpu::Device, capacity: Counts, demand: &Demand) -> Self {
        let buffer = |label, count: u64, item_bytes: usize| {
            resources::storage(device, label, count * item_bytes as u64)
        };
        let probe_light = capacity.probes * u64::from(demand.bounce_layers);
        Self {
            capacity,
            bounce_layers: demand.bounce_layers,
            filling: demand.filling,
            emitter_count: 0,
            emitter_weight: 0.0,
            nodes: buffer("nodes", 8 * capacity.tiles + capacity.index, size_of::<Node>()),
            owners: buffer("owners", capacity.tiles, size_of::<TileOwner>()),
            contours: buffer("contours", capacity.surfels, size_of::<Contour>()),
            probe_sites: buffer("probe sites", capacity.probes, size_of::<Probe>()),
            faces: array(device, "faces", capacity.surfels, TextureFormat::Rgba32Uint),
            sites: array(device, "sites", capacity.surfels, TextureFormat::Rgba32Uint),
            emitters: array(device, "emitters", capacity.emitters, TextureFormat::Rgba32Uint),
            direct: array(device, "direct", capacity.surfels, TextureFormat::Rg32Uint),
            resting: demand
                .keeps_resting_light
                .then(|| array(device, "resting", capacity.surfels, TextureFormat::Rg32Uint)),
            probe_light: buffer("probe light", probe_light, PROBE_LIGHT_BYTES as usize),
            means: buffer(
                "means",
                capacity.tiles * u64::from(demand.filling.directions()),
                MEAN_BYTES as usize,
            ),
            bricks: resources::texture(
                device,
                "bricks",
                memory::brick_texture_size(capacity.tiles, demand.filling),
                wgpu::TextureViewDimension::D3,
                TextureFormat::Rgba16Float,
                wgpu::TextureUsages::STORAGE_BINDING,
            ),
            gathered: buffer("gathered", capacity.probes, PROBE_LIGHT_BYTES as usize),
        }
    }

    pub fn suits(&self, capacity: Counts, demand: &Demand) -> bool {
        (self.capacity, self.bounce_layers, self.resting.is_some(), self.filling)
            == (capacity, demand.bounce_layers, demand.keeps_resting_light, demand.filling)
    }

    /// Takes over the light of `old`, which only the GPU has.
    pub fn continue_from(&self, old: &Self, encoder: &mut wgpu::CommandEncoder) {
        let resting = old.resting.as_ref().zip(self.resting.as_ref());
        // Bricks of another shape are all filled again.
        let bricks = (old.filling == self.filling).then_some((&old.bricks, &self.bricks));
        for (from, to) in [(&old.direct, &self.direct)].into_iter().chain(bricks).chain(resting) {
            let (from, to) = (from.texture(), to.texture());
            let shared = wgpu::Extent3d {
                height: from.height().min(to.height()),
                depth_or_array_layers: from.depth_or_array_layers().min(to.depth_or_array_layers()),
                ..from.size()
            };
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), shared);
        }
        encoder.copy_buffer_to_buffer(&old.means, 0, &self.means, 0, old.means.size().min(self.means.size()));
        for layer in 0..old.bounce_layers.min(self.bounce_layers) {
            let [from, to] = [old, self]
                .map(|storage| u64::from(memory::layer_start(storage.capacity, layer)) * PROBE_LIGHT_BYTES);
            let bytes = old.capacity.probes.min(self.capacity.probes) * PROBE_LIGHT_BYTES;
            encoder.copy_buffer_to_buffer(&old.probe_light, from, &self.probe_light, to, bytes);
        }
    }

    /// Where the pages start among the nodes.
    pub fn first_page(&self) -> u32 {
        8 * self.capacity.tiles as u32
    }

    /// Sends what has changed since the last call.
    pub fn upload(&self, queue: &wgpu::Queue, Octree { pools, pages, .. }: &mut Octree) {
        let Counts { tiles, surfels, probes, index, .. } = self.capacity;
        upload_buffer(queue, &self.nodes, 0, &mut pools.tiles, tiles);
        upload_buffer(queue, &self.nodes, tiles * size_of::<Tile>() as u64, &mut pages.index, index);
        upload_buffer(queue, &self.owners, 0, &mut pools.owners, tiles);
        upload_buffer(queue, &self.contours, 0, &mut pools.contours, surfels);
        upload_buffer(queue, &self.probe_sites, 0, &mut pools.probes, probes);
        for range in dirty(&mut pools.faces, surfels) {
            resources::write_items(queue, &self.faces, pools.faces.items(), range);
        }
        for range in dirty(&mut pools.sites, surfels) {
            resources::write_items(queue, &self.sites, pools.sites.items(), range);
        }
    }

    /// Writes the table from which `pick_emitter` in WGSL picks a glowing face.
    pub fn upload_emitters(&mut self, queue: &wgpu::Queue, octree: &Octree) {
        let total: f64 = octree.emitters().map(|emitter| f64::from(emitter.weight)).sum();
        let mut sum = 0.0;
        let entries = octree.emitters().map(|emitter| {
            sum += f64::from(emitter.weight);
            [
                ((sum / total) as f32).to_bits(),
                emitter.face,
                emitter.leaf.x | emitter.leaf.y << 16,
                emitter.leaf.z,
            ]
        });
        let entries: Vec<_> = entries.collect();
        resources::write_items(queue, &self.emitters, &entries, 0..entries.len());
        (self.emitter_count, self.emitter_weight) = (entries.len() as u32, total as f32);
    }

    pub fn named(&self) -> impl Iterator<Item = Named<'_>> {
        let always: [Named; _] = [
            ("nodes", &self.nodes),
            ("owners", &self.owners),
            ("contours", &self.contours),
            ("probe_sites", &self.probe_sites),
            ("means", &self.means),
            ("faces", &self.faces),
            ("sites", &self.sites),
            ("emitters", &self.emitters),
            ("direct", &self.direct),
            ("bricks", &self.bricks),
            ("probe_light", &self.probe_light),
            ("next_light", &self.probe_light),
            ("gathered", &self.gathered),
        ];
        always.into_iter().chain(self.resting.as_ref().map(|resting| ("resting", resting as _)))
    }
}

/// What has been written of a pool. Past its `capacity` is only what has been released again.
fn dirty<T: Pod + Default + PartialEq>(store: &mut Store<T>, capacity: u64) -> Vec<Range<usize>> {
    let within = store.take_dirty().into_iter().map(|range| range.start..range.end.min(capacity as usize));
    let mut ranges = Vec::from_iter(within.filter(|range| !range.is_empty()));
    ranges.dedup_by(|next, last| {
        let is_near = (next.start - last.end) * size_of::<T>() <= BRIDGE_BYTES;
        last.end = if is_near { next.end } else { last.end };
        is_near
    });
    ranges
}

fn upload_buffer<T: Pod + Default + PartialEq>(
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
    offset: u64,
    store: &mut Store<T>,
    capacity: u64,
) {
    for range in dirty(store, capacity) {
        queue.write_buffer(
            buffer,
            offset + (range.start * size_of::<T>()) as u64,
            bytemuck::cast_slice(&store.items()[range]),
        );
    }
}
