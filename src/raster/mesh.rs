//! One mesh in the heap: its vertices, and its triangles in compact clusters.

use std::{ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{
    heap::{Heap, Texel},
    order, rays, vast,
};
use crate::{
    math::{Aabb, color::encode_unorm},
    scene::{Mesh, UvSet},
};

/// Triangles that are culled as one.
pub const CLUSTER_TRIANGLES: u32 = 64;
/// Triangles that are listed as one. A mesh's last run is filled up with triangles of no area.
pub const RUN_TRIANGLES: u32 = 8;
/// A cluster is this header, and then a texel for each triangle.
pub const CLUSTER_HEADER: u32 = (size_of::<Cluster>() / size_of::<Texel>()) as u32;
const CLUSTER_TEXELS: u32 = CLUSTER_HEADER + CLUSTER_TRIANGLES;
/// Fewer vertices than this are packed sooner than another thread could start.
const PARALLEL_VERTICES: usize = 1 << 14;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cluster {
    center: Vec3,
    pub runs: u32,
    half_size: Vec3,
    unused: u32,
}

impl Cluster {
    fn around(triangles: &[Texel], position: impl Fn(u32) -> Vec3) -> Self {
        let aabb =
            Aabb::around(triangles.iter().flat_map(|triangle| &triangle[..3]).map(|&i| position(i).into()));
        let runs = (triangles.len() as u32).div_ceil(RUN_TRIANGLES);
        Self { center: aabb.center().into(), runs, half_size: aabb.half_size().into(), unused: 0 }
    }

    pub fn aabb(self) -> Aabb {
        Aabb {
            min: Vec3A::from(self.center - self.half_size),
            max: Vec3A::from(self.center + self.half_size),
        }
    }
}

#[derive(Debug)]
pub struct StoredMesh {
    pub source: Arc<Mesh>,
    /// From the mesh to grid space, for the copy that was stored first. It decides which triangles are too large.
    pub first_place: DAffine3,
    /// Whether the heap has smaller triangles than the source.
    is_subdivided: bool,
    /// The point of the mesh that positions are measured from.
    pub origin: Vec3,
    pub vertices: Range<u32>,
    pub clusters: Range<u32>,
    /// Its bounding volume hierarchy, if rays are wanted.
    pub tree: Option<Range<u32>>,
    /// How many are drawn, in all objects together.
    pub copies: usize,
}

impl StoredMesh {
    /// `first_place` takes the mesh to grid space, for one of its copies.
    pub fn new(heap: &mut Heap, source: &Arc<Mesh>, first_place: DAffine3, has_tree: bool) -> Self {
        let finer = vast::subdivided(source, &first_place);
        let mesh = finer.as_ref().unwrap_or(source);
        let origin = origin(mesh);
        let position = |vertex: u32| mesh.positions()[vertex as usize] - origin;
        let center = |triangle: &[u32; 3]| triangle.iter().map(|&vertex| position(vertex) / 3.0).sum();
        let mut sorted: Vec<(Vec3, u32)> = mesh.triangles().iter().map(center).zip(0..).collect();
        order::sort(&mut sorted, CLUSTER_TRIANGLES as usize);
        let mut texels = Vec::with_capacity(cluster_texels(mesh) as usize);
        for cluster in sorted.chunks_mut(CLUSTER_TRIANGLES as usize) {
            // Of two triangles in one place, the file's first is the one that shows.
            cluster.sort_unstable_by_key(|&(_, number)| number);
            let header = texels.len();
            texels.extend([[0; 4]; CLUSTER_HEADER as usize]);
            texels.extend(
                cluster
                    .iter()
                    .map(|&(_, number)| mesh.triangles()[number as usize])
                    .map(|[a, b, c]| [a, b, c, 0]),
            );
            let (front, triangles) = texels[header..].split_at_mut(CLUSTER_HEADER as usize);
            front.copy_from_slice(bytemuck::cast_slice(&[Cluster::around(triangles, position)]));
        }
        texels.resize(cluster_texels(mesh) as usize, [0; 4]);
        let (clusters, vertices) = (heap.add(&texels), heap.add(&vertices(mesh, origin)));
        let tree = has_tree.then(|| rays::add_mesh(heap, mesh, origin));
        Self {
            source: source.clone(),
            first_place,
            is_subdivided: finer.is_some(),
            origin,
            vertices,
            clusters,
            tree,
            copies: 0,
        }
    }

    /// Whether `mesh` has the same vertices and triangles, wherever those lie.
    pub fn can_deform_to(&self, mesh: &Mesh) -> bool {
        !self.is_subdivided
            && mesh.positions().len() == self.source.positions().len()
            && mesh.triangles() == self.source.triangles()
    }

    /// Takes the shape of such a `mesh`. Gives the vertices as they were.
    pub fn deform(&mut self, heap: &mut Heap, mesh: &Arc<Mesh>) -> Range<u32> {
        (self.source, self.origin) = (mesh.clone(), origin(mesh));
        let position = |vertex: u32| mesh.positions()[vertex as usize] - self.origin;
        let texels = heap.texels.edit(self.clusters.clone());
        let mut left = mesh.triangles().len();
        for cluster in texels.chunks_mut(CLUSTER_TEXELS as usize) {
            let (header, triangles) = cluster.split_at_mut(CLUSTER_HEADER as usize);
            let triangles = &triangles[..left.min(triangles.len())];
            header.copy_from_slice(bytemuck::cast_slice(&[Cluster::around(triangles, position)]));
            left -= triangles.len();
        }
        if let Some(tree) = self.tree.take() {
            heap.release(tree);
            self.tree = Some(rays::add_mesh(heap, mesh, self.origin));
        }
        std::mem::replace(&mut self.vertices, heap.add(&vertices(mesh, self.origin)))
    }

    /// All that it takes of the heap.
    pub fn into_ranges(self) -> impl Iterator<Item = Range<u32>> {
        [self.vertices, self.clusters].into_iter().chain(self.tree)
    }

    /// From its stored vertices, for a copy with this `transform`.
    pub fn grid_from_mesh(&self, transform: &DAffine3, grid_from_world: &DAffine3) -> DAffine3 {
        *grid_from_world * *transform * DAffine3::from_translation(self.origin.as_dvec3())
    }

    pub fn cluster_addresses(&self) -> impl ExactSizeIterator<Item = u32> + use<> {
        self.clusters.clone().step_by(CLUSTER_TEXELS as usize)
    }
}

pub fn cluster_count(mesh: &Mesh) -> u64 {
    (mesh.triangles().len() as u64).div_ceil(CLUSTER_TRIANGLES.into())
}

pub fn run_count(mesh: &Mesh) -> u64 {
    (mesh.triangles().len() as u64).div_ceil(RUN_TRIANGLES.into())
}

pub fn cluster_texels(mesh: &Mesh) -> u64 {
    cluster_count(mesh) * u64::from(CLUSTER_HEADER) + run_count(mesh) * u64::from(RUN_TRIANGLES)
}

pub fn vertex_texels(mesh: &Mesh) -> u64 {
    mesh.positions().len() as u64 * u64::from(vertex_stride(mesh))
}

/// A vertex has as many of its three texels as the mesh has a use for.
pub fn vertex_stride(mesh: &Mesh) -> u32 {
    let is_bare = mesh.uvs(UvSet::First).is_empty() && mesh.colors().is_empty() && mesh.tangents().is_empty();
    if mesh.uvs(UvSet::Second).is_empty() { 2 - u32::from(is_bare) } else { 3 }
}

fn vertices(mesh: &Mesh, origin: Vec3) -> Vec<Texel> {
    let stride = vertex_stride(mesh) as usize;
    let mut texels = vec![[0; 4]; vertex_texels(mesh) as usize];
    let each = texels.par_chunks_mut(stride).with_min_len(PARALLEL_VERTICES).enumerate();
    each.for_each(|(vertex, texels)| {
        let uv = |set| mesh.uvs(set).get(vertex).unwrap_or(&Vec2::ZERO).to_array().map(f32::to_bits);
        let [x, y, z] = (mesh.positions()[vertex] - origin).to_array().map(f32::to_bits);
        texels[0] = [x, y, z, pack_direction(mesh.normals().get(vertex).copied().unwrap_or_default())];
        if let Some(texel) = texels.get_mut(1) {
            let ([u, v], tangent) =
                (uv(UvSet::First), mesh.tangents().get(vertex).copied().unwrap_or_default());
            // Square roots, so that eight bits are enough for dark colours.
            let color =
                mesh.colors().get(vertex).unwrap_or(&Vec4::ONE).to_array().map(|c| encode_unorm(c.sqrt()));
            *texel = [
                u,
                v,
                u32::from_le_bytes(color),
                pack_direction(tangent.truncate()) | u32::from(tangent.w < 0.0) << 31,
            ];
        }
        if let Some(texel) = texels.get_mut(2) {
            texel[..2].copy_from_slice(&uv(UvSet::Second));
        }
    });
    texels
}

/// The octahedral map, in 15 bits an axis that are never both zero, or zero for no direction.
fn pack_direction(direction: Vec3) -> u32 {
    let on_octahedron = direction / direction.abs().element_sum();
    if !on_octahedron.is_finite() {
        return 0;
    }
    let upper = on_octahedron.truncate();
    let folded = (1.0 - Vec2::new(upper.y, upper.x).abs()).copysign(upper);
    let steps = ((if direction.z < 0.0 { folded } else { upper }) * 16383.0 + 16384.5).as_uvec2();
    steps.x | steps.y << 15
}

/// The mesh's centre, rounded coarsely. It is zero unless the mesh lies far from its own origin,
/// and subtracting it is exact, so meshes that share an edge still do.
fn origin(mesh: &Mesh) -> Vec3 {
    let step = (mesh.bounds().size().max_element() * 64.0).log2().ceil().exp2();
    Some(((mesh.bounds().center() / step).round() * step).as_vec3())
        .filter(|p| p.is_finite())
        .unwrap_or_default()
}
