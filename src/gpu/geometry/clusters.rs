//! Orders a mesh's triangles into compact clusters that can be culled.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use super::{aabb::Aabb, bvh};
use crate::scene::Mesh;

/// Triangles or vertices above which a mesh is cut into parts. A part has at most three times as
/// many vertices, which keeps each buffer inside WebGPU's 256 MiB.
const PART_TRIANGLES: usize = 1 << 22;
/// Fewer triangles than this cost less than the call that draws them.
pub const CLUSTER_TRIANGLES: usize = 512;
const MAX_CLUSTERS: usize = 1024;

/// The triangles of a part of a mesh that fits one set of buffers.
pub struct Topology {
    /// The mesh's number for each of its vertices. `None` when they are the mesh's own.
    pub vertices: Option<Vec<u32>>,
    pub triangles: Vec<[u32; 3]>,
}

impl Topology {
    pub fn of_parts(mesh: &Mesh) -> impl Iterator<Item = Self> {
        let is_whole = mesh.triangles().len().max(mesh.positions().len()) <= PART_TRIANGLES;
        mesh.triangles().chunks(PART_TRIANGLES).map(move |triangles| {
            if is_whole {
                return Self { vertices: None, triangles: triangles.to_vec() };
            }
            let (mut numbers, mut vertices) = (vec![u32::MAX; mesh.positions().len()], Vec::new());
            let mut renumber = |vertex: u32| {
                if numbers[vertex as usize] == u32::MAX {
                    numbers[vertex as usize] = vertices.len() as u32;
                    vertices.push(vertex);
                }
                numbers[vertex as usize]
            };
            let triangles = triangles.iter().map(|triangle| triangle.map(&mut renumber)).collect();
            Self { vertices: Some(vertices), triangles }
        })
    }

    pub fn vertex_count(&self, mesh: &Mesh) -> usize {
        self.vertices.as_ref().map_or(mesh.positions().len(), Vec::len)
    }

    /// A value for each vertex, from its number in the mesh.
    pub fn gather<T: Send>(&self, mesh: &Mesh, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let source =
            |vertex: usize| self.vertices.as_ref().map_or(vertex, |numbers| numbers[vertex] as usize);
        (0..self.vertex_count(mesh))
            .into_par_iter()
            .with_min_len(1 << 14)
            .map(|vertex| value(source(vertex)))
            .collect()
    }

    fn cluster_length(&self) -> usize {
        CLUSTER_TRIANGLES.max(self.triangles.len().div_ceil(MAX_CLUSTERS))
    }

    pub fn sort(&mut self, positions: &[Vec3]) {
        let center = |triangle: &[u32; 3]| triangle.iter().map(|&i| positions[i as usize] / 3.0).sum();
        let mut centers: Vec<(Vec3, u32)> = self.triangles.iter().map(center).zip(0..).collect();
        bvh::sort(&mut centers, 0, self.cluster_length());
        // The file's order is usually the one that reuses vertices best.
        for cluster in centers.chunks_mut(self.cluster_length()) {
            cluster.sort_unstable_by_key(|&(_, number)| number);
        }
        self.triangles = centers.iter().map(|&(_, number)| self.triangles[number as usize]).collect();
    }

    pub fn clusters(&self, positions: &[Vec3]) -> Vec<Cluster> {
        let length = self.cluster_length();
        let clusters = self.triangles.chunks(length).enumerate().map(|(number, triangles)| Cluster {
            indices: (3 * number * length) as u32..(3 * (number * length + triangles.len())) as u32,
            aabb: Aabb::around(triangles.as_flattened().iter().map(|&i| positions[i as usize].into())),
        });
        clusters.collect()
    }
}

pub struct Cluster {
    pub indices: Range<u32>,
    pub aabb: Aabb,
}
