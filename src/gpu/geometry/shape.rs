//! One mesh's vertex and index buffers.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3, Vec4};
use wgpu::BufferUsages;

use super::{
    Detail,
    chunks::{Chunk, Cut},
    frustum::Extent,
};
use crate::{
    gpu::resources,
    math::color::encode_unorm,
    scene::{Mesh, UvSet},
};

/// Every stream has this stride, so the positions can stand in for one that a mesh lacks.
pub const VERTEX_BYTES: u64 = 12;

/// A vertex of the second or third stream: coordinates, and a colour or a normal.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Attributes {
    uv: Vec2,
    packed: u32,
}

/// The coordinates in the paint and in the shading stream, where the mesh needs that stream.
fn streams(mesh: &Mesh, detail: Detail, paint: Option<UvSet>) -> [Option<UvSet>; 2] {
    let other = if paint == Some(UvSet::First) { UvSet::Second } else { UvSet::First };
    [
        paint.filter(|&set| !mesh.uvs(set).is_empty() || !mesh.colors().is_empty()),
        (detail == Detail::Full && !(mesh.uvs(other).is_empty() && mesh.normals().is_empty()))
            .then_some(other),
    ]
}

pub struct Piece {
    cut: Arc<Cut>,
    pub indices: wgpu::Buffer,
    /// Positions, paint and shading.
    pub streams: [Option<wgpu::Buffer>; 3],
    pub chunks: Vec<Chunk>,
}

pub struct Shape {
    /// The point of the mesh that positions are measured from.
    pub origin: DVec3,
    pub extent: Extent,
    /// Bit 0 is set if there is a paint stream, and bit 1 if there is a shading stream.
    pub stream_bits: u32,
    pub pieces: Vec<Piece>,
}

impl Shape {
    /// A mesh that has only deformed takes over the order and the buffers of the `earlier` one.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        mesh: &Mesh,
        detail: Detail,
        paint: Option<UvSet>,
        earlier: Option<(&Self, &Mesh)>,
    ) -> Self {
        let earlier = earlier.filter(|(_, old)| {
            old.positions().len() == mesh.positions().len() && old.triangles() == mesh.triangles()
        });
        let upload = |bytes: &[u8], usage, reusable: Option<&wgpu::Buffer>| {
            let buffer = reusable
                .cloned()
                .unwrap_or_else(|| resources::buffer(device, "mesh", bytes.len() as u64, usage));
            queue.write_buffer(&buffer, 0, bytes);
            buffer
        };
        let origin = origin(mesh);
        let positions = |cut: &Cut| cut.gather(mesh, |vertex| mesh.positions()[vertex] - origin);
        let [paint, shading] = streams(mesh, detail, paint);
        let piece = |cut: Arc<Cut>, indices, positions: Vec<Vec3>, old: &[Option<wgpu::Buffer>; 3]| {
            let attributes = |set: Option<UvSet>, stream: usize, pack: fn(&Mesh, usize) -> u32| {
                let uvs = mesh.uvs(set?);
                let uv = |vertex: usize| uvs.get(vertex).copied().unwrap_or_default();
                let vertices =
                    cut.gather(mesh, |vertex| Attributes { uv: uv(vertex), packed: pack(mesh, vertex) });
                Some(upload(bytemuck::cast_slice(&vertices), BufferUsages::VERTEX, old[stream].as_ref()))
            };
            let streams = [
                Some(upload(bytemuck::cast_slice(&positions), BufferUsages::VERTEX, old[0].as_ref())),
                attributes(paint, 1, pack_color),
                attributes(shading, 2, pack_normal),
            ];
            Piece { chunks: cut.chunks(&positions), cut, indices, streams }
        };
        let deformed =
            |old: &Piece| piece(old.cut.clone(), old.indices.clone(), positions(&old.cut), &old.streams);
        let fresh = |mut cut: Cut| {
            let positions = positions(&cut);
            cut.sort(&positions);
            let indices = upload(bytemuck::cast_slice(&cut.triangles), BufferUsages::INDEX, None);
            piece(Arc::new(cut), indices, positions, &Default::default())
        };
        let pieces: Vec<_> = match earlier {
            Some((shape, _)) => shape.pieces.iter().map(deformed).collect(),
            None => Cut::all(mesh).map(fresh).collect(),
        };
        let chunks = pieces.iter().flat_map(|piece| &piece.chunks);
        Self {
            origin: origin.as_dvec3(),
            extent: chunks.map(|chunk| chunk.extent).fold(Extent::EMPTY, Extent::union),
            stream_bits: u32::from(paint.is_some()) | u32::from(shading.is_some()) << 1,
            pieces,
        }
    }

    pub fn is_one_chunk(&self) -> bool {
        self.pieces[0].chunks.len() == 1
    }

    pub fn bytes(&self) -> u64 {
        let buffers =
            self.pieces.iter().flat_map(|piece| piece.streams.iter().flatten().chain([&piece.indices]));
        buffers.map(wgpu::Buffer::size).sum()
    }

    pub fn bytes_for(mesh: &Mesh, detail: Detail, paint: Option<UvSet>) -> u64 {
        let streams = 1 + streams(mesh, detail, paint).iter().flatten().count() as u64;
        let vertices: usize = Cut::all(mesh).map(|cut| cut.vertex_count(mesh)).sum();
        vertices as u64 * streams * VERTEX_BYTES + size_of_val(mesh.triangles()) as u64
    }
}

/// The mesh's centre, rounded coarsely. It is zero unless the mesh lies far from its own origin,
/// and subtracting it is exact, so meshes that share an edge still do.
fn origin(mesh: &Mesh) -> Vec3 {
    let step = (mesh.bounds().size().max_element() * 64.0).log2().ceil().exp2();
    Some(((mesh.bounds().center() / step).round() * step).as_vec3())
        .filter(|p| p.is_finite())
        .unwrap_or_default()
}

/// Square roots, so that eight bits are enough for dark colours.
fn pack_color(mesh: &Mesh, vertex: usize) -> u32 {
    let color = mesh.colors().get(vertex).copied().unwrap_or(Vec4::ONE);
    u32::from_le_bytes(color.to_array().map(|channel| encode_unorm(channel.sqrt())))
}

/// Ten bits a component, with zero at 511.
fn pack_normal(mesh: &Mesh, vertex: usize) -> u32 {
    let bits = (mesh.normals().get(vertex).copied().unwrap_or_default() * 511.0 + 511.5).as_uvec3();
    bits.x | bits.y << 10 | bits.z << 20
}
