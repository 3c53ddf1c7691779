//! The textures and buffers that graphs take turns to use.

use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use super::{
    aliasing::Aliasing,
    handles::{ImageShape, Origin},
    plan::Graph,
};
use crate::gpu::{Padding, resources};

/// More than any one item of a shader's array, which a binding must have room for even if it is not read.
const LEAST_BUFFER_BYTES: u64 = 1024;

#[derive(Debug, Default)]
pub(super) struct Pool {
    kept: FxHashMap<&'static str, wgpu::TextureView>,
    idle: Vec<wgpu::TextureView>,
    buffers: FxHashMap<(&'static str, usize), wgpu::Buffer>,
}

impl Pool {
    /// A texture for each image that `graph` uses. Afterwards the pool is as the graph leaves it.
    pub fn textures(
        &mut self,
        device: &wgpu::Device,
        graph: &Graph,
        given: impl Fn(&str) -> wgpu::TextureView,
    ) -> Vec<Option<wgpu::TextureView>> {
        let Aliasing { textures, of_image } = Aliasing::of(graph);
        let mut chosen: Vec<_> = (textures.iter())
            .map(|texture| match texture.origin {
                Origin::Given(name) => Some(given(name)),
                Origin::Previous(name) => {
                    self.kept.remove(name).filter(|old| ImageShape::of(old) == texture.shape)
                }
                Origin::Transient => None,
            })
            .collect();
        // What is replaced or given up without being read is free from the start.
        for image in &graph.images {
            let read = if let Origin::Previous(name) = image.origin { Some(name) } else { None };
            self.idle.extend(read.into_iter().chain(image.kept_as).filter_map(|name| self.kept.remove(name)));
        }
        let mut has_grown = false;
        for (texture, chosen) in textures.iter().zip(&mut chosen).filter(|(_, chosen)| chosen.is_none()) {
            // A history that begins now must be zeros, as only a new texture is.
            let is_fit =
                |idle: &_| texture.origin == Origin::Transient && ImageShape::of(idle) == texture.shape;
            *chosen = Some(
                self.idle.iter().position(is_fit).map(|idle| self.idle.remove(idle)).unwrap_or_else(|| {
                    has_grown = true;
                    texture.shape.create(device, "frame graph")
                }),
            );
        }
        // The pool never holds more than the last graph that made it grow.
        if has_grown {
            self.idle.clear();
        }

        let views: Vec<_> = of_image.iter().map(|texture| chosen[(*texture)?].clone()).collect();
        for (image, texture) in graph.images.iter().zip(of_image) {
            self.kept.extend(image.kept_as.and_then(|name| Some((name, chosen[texture?].take()?))));
        }
        let owned = chosen
            .into_iter()
            .zip(&textures)
            .filter(|(_, texture)| !matches!(texture.origin, Origin::Given(_)));
        self.idle.extend(owned.filter_map(|(view, _)| view));
        views
    }

    /// The graph's buffers, with their uploads queued.
    pub fn buffers(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        graph: &Graph,
    ) -> Vec<wgpu::Buffer> {
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC;
        let largest = resources::largest_storage(&device.limits());
        let each = graph.buffers.iter().map(|entry| {
            let new = |bytes: u64| {
                resources::buffer(device, entry.key.0, bytes.clamp(LEAST_BUFFER_BYTES, largest), usage)
            };
            let buffer = self.buffers.entry(entry.key).or_insert_with(|| new(entry.bytes));
            if buffer.size() < entry.bytes.min(largest) {
                // What has grown once is likely to again.
                *buffer = new((entry.bytes + entry.bytes / 4).next_multiple_of(LEAST_BUFFER_BYTES));
            }
            if !entry.content.is_empty() {
                queue.write_buffer(buffer, 0, &entry.content);
            }
            buffer.clone()
        });
        each.collect()
    }

    pub fn kept(&self, name: &str) -> Option<&wgpu::TextureView> {
        self.kept.get(name)
    }

    #[cfg(test)]
    pub fn buffer(&self, name: &'static str) -> Option<&wgpu::Buffer> {
        self.buffers.get(&(name, 0))
    }

    pub fn bytes(&self, padding: Padding) -> u64 {
        self.kept.values().chain(&self.idle).map(|view| ImageShape::of(view).bytes(padding)).sum::<u64>()
            + self.buffers.values().map(wgpu::Buffer::size).sum::<u64>()
    }
}
