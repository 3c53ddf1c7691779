//! How each batch looks: its material, and the vertex attributes other than position.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    batch::Batch,
    layout::GeometryLayout,
    materials::{Detail, GpuMaterial, Materials, Opacity},
    mesh::{self, GpuMesh},
    streams::Stream,
};
use crate::scene::{Id, Mesh, Scene};

/// A stream's buffer for each part of a mesh.
type Buffers = Arc<[wgpu::Buffer]>;

pub(super) struct Appearance {
    pub material: Arc<GpuMaterial>,
    pub streams: [Option<Buffers>; 3],
}

pub struct Appearances {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(super) materials: Materials,
    streams: FxHashMap<(Id<Mesh>, Stream), (Arc<GpuMesh>, Buffers)>,
    /// In the order of the batches.
    pub(super) batches: Vec<Appearance>,
    /// The geometry's revision and the detail that these were made for.
    pub(super) made_for: (u64, Detail),
}

impl Appearances {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, layout: &GeometryLayout) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            materials: Materials::new(device, queue, layout),
            streams: FxHashMap::default(),
            batches: Vec::new(),
            made_for: (0, Detail::Shadow),
        }
    }

    /// Uploads what `batches` need at this detail, but no stream that `shared` has for them.
    pub(super) fn update(
        &mut self,
        scene: &Scene,
        batches: &[Batch],
        made_for: (u64, Detail),
        shared: Option<&Self>,
    ) {
        if std::mem::replace(&mut self.made_for, made_for) == made_for {
            return;
        }
        let (_, detail) = made_for;
        self.materials.update(scene, batches.iter().map(|batch| batch.key.1), detail);
        let mut old_streams = std::mem::take(&mut self.streams);
        self.batches.clear();
        for batch in batches {
            let material = self.materials.bound[&batch.key.1].clone();
            let mut wanted = Stream::all(&batch.mesh.source, &material.source);
            if detail == Detail::Shadow {
                wanted = [wanted[0].filter(|_| batch.opacity != Opacity::Opaque), None, None];
            }
            let streams = wanted.map(|stream| {
                let key = (batch.key.0, stream?);
                if let Some((_, buffers)) = shared.and_then(|shared| shared.streams.get(&key)) {
                    return Some(buffers.clone());
                }
                let held = self.streams.entry(key).or_insert_with(|| match old_streams.remove(&key) {
                    Some(old) if Arc::ptr_eq(&old.0, &batch.mesh) => old,
                    old => {
                        let old = old.as_ref().map_or(&[][..], |(_, buffers)| buffers);
                        (batch.mesh.clone(), upload(&self.device, &self.queue, &batch.mesh, key.1, old))
                    }
                });
                Some(held.1.clone())
            });
            self.batches.push(Appearance { material, streams });
        }
    }

    #[cfg(test)]
    pub(super) fn bytes(&self) -> u64 {
        let buffers = self.streams.values().flat_map(|(_, buffers)| buffers.iter());
        self.materials.bytes() + buffers.map(wgpu::Buffer::size).sum::<u64>()
    }
}

fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    mesh: &GpuMesh,
    stream: Stream,
    old: &[wgpu::Buffer],
) -> Buffers {
    let buffers = mesh.parts.iter().enumerate().map(|(index, part)| {
        let vertices = stream.vertices(&mesh.source, &part.topology);
        mesh::upload(device, queue, &vertices, wgpu::BufferUsages::VERTEX, old.get(index).cloned())
    });
    buffers.collect()
}
