//! One mesh's positions and indices.

use std::sync::Arc;

use glam::Vec3;
use wgpu::BufferUsages;

use super::{
    aabb::Aabb,
    clusters::{Cluster, Topology},
    layout::VERTEX_BYTES,
};
use crate::{gpu::resources, scene::Mesh};

/// As much of a mesh as fits one set of buffers.
pub struct Part {
    pub topology: Arc<Topology>,
    pub indices: wgpu::Buffer,
    pub positions: wgpu::Buffer,
    pub clusters: Vec<Cluster>,
}

impl Part {
    pub fn index_count(&self) -> u32 {
        3 * self.topology.triangles.len() as u32
    }
}

pub struct GpuMesh {
    pub source: Arc<Mesh>,
    /// The point of the mesh that positions are measured from.
    pub origin: Vec3,
    pub aabb: Aabb,
    pub parts: Vec<Part>,
}

impl GpuMesh {
    /// A mesh that has only deformed takes over the order and the buffers of the `earlier` one.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, mesh: &Arc<Mesh>, earlier: Option<&Self>) -> Self {
        let origin = origin(mesh);
        let gather = |topology: &Topology| topology.gather(mesh, |vertex| mesh.positions()[vertex] - origin);
        let part = |topology: Arc<Topology>, indices, positions: Vec<Vec3>, old| Part {
            clusters: topology.clusters(&positions),
            positions: upload(device, queue, &positions, BufferUsages::VERTEX, old),
            topology,
            indices,
        };
        let deformed = |old: &Part| {
            part(
                old.topology.clone(),
                old.indices.clone(),
                gather(&old.topology),
                Some(old.positions.clone()),
            )
        };
        let fresh = |mut topology: Topology| {
            let positions = gather(&topology);
            topology.sort(&positions);
            let indices = upload(device, queue, &topology.triangles, BufferUsages::INDEX, None);
            part(Arc::new(topology), indices, positions, None)
        };
        let parts: Vec<_> = match earlier.filter(|earlier| is_deformation(mesh, &earlier.source)) {
            Some(earlier) => earlier.parts.iter().map(deformed).collect(),
            None => Topology::of_parts(mesh).map(fresh).collect(),
        };
        let aabb = parts.iter().flat_map(|part| &part.clusters).map(|cluster| cluster.aabb).collect();
        Self { source: mesh.clone(), origin, aabb, parts }
    }

    /// The vertices in all its parts.
    pub fn vertex_count(&self) -> u64 {
        self.parts.iter().map(|part| part.positions.size() / VERTEX_BYTES).sum()
    }

    pub fn vertex_count_for(mesh: &Mesh) -> u64 {
        Topology::of_parts(mesh).map(|topology| topology.vertex_count(mesh) as u64).sum()
    }
}

/// Whether the two have the same vertices and triangles, wherever those lie.
pub fn is_deformation(mesh: &Mesh, of: &Mesh) -> bool {
    mesh.positions().len() == of.positions().len() && mesh.triangles() == of.triangles()
}

/// Puts `items` in the `old` buffer if that has their size, or else in a new one.
pub fn upload<T: bytemuck::Pod>(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    items: &[T],
    usage: BufferUsages,
    old: Option<wgpu::Buffer>,
) -> wgpu::Buffer {
    let bytes = size_of_val(items) as u64;
    let buffer = old
        .filter(|old| old.size() == bytes)
        .unwrap_or_else(|| resources::buffer(device, "mesh", bytes, usage));
    queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
    buffer
}

/// The mesh's centre, rounded coarsely. It is zero unless the mesh lies far from its own origin,
/// and subtracting it is exact, so meshes that share an edge still do.
fn origin(mesh: &Mesh) -> Vec3 {
    let step = (mesh.bounds().size().max_element() * 64.0).log2().ceil().exp2();
    Some(((mesh.bounds().center() / step).round() * step).as_vec3())
        .filter(|p| p.is_finite())
        .unwrap_or_default()
}
