//! Orders a mesh's triangles into compact runs that can be culled.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use super::frustum::Extent;
use crate::scene::Mesh;

/// Triangles or vertices above which a mesh is cut into pieces. A piece has at most three times as
/// many vertices, which keeps each buffer inside WebGPU's 256 MiB.
const PIECE_TRIANGLES: usize = 1 << 22;
/// Fewer triangles than this cost less than the call that draws them.
const CHUNK_TRIANGLES: usize = 512;
const MAX_CHUNKS: usize = 1024;

/// A part of a mesh that fits one set of buffers.
pub struct Cut {
    /// The mesh's number for each of its vertices. `None` when they are the mesh's own.
    pub vertices: Option<Vec<u32>>,
    pub triangles: Vec<[u32; 3]>,
}

impl Cut {
    pub fn all(mesh: &Mesh) -> impl Iterator<Item = Self> {
        let is_whole = mesh.triangles().len().max(mesh.positions().len()) <= PIECE_TRIANGLES;
        mesh.triangles().chunks(PIECE_TRIANGLES).map(move |triangles| {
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

    fn chunk_length(&self) -> usize {
        CHUNK_TRIANGLES.max(self.triangles.len().div_ceil(MAX_CHUNKS))
    }

    pub fn sort(&mut self, positions: &[Vec3]) {
        let center = |triangle: &[u32; 3]| triangle.iter().map(|&i| positions[i as usize] / 3.0).sum();
        let mut centers: Vec<(Vec3, u32)> = self.triangles.iter().map(center).zip(0..).collect();
        split(&mut centers, self.chunk_length());
        self.triangles = centers.iter().map(|&(_, number)| self.triangles[number as usize]).collect();
    }

    pub fn chunks(&self, positions: &[Vec3]) -> Vec<Chunk> {
        let length = self.chunk_length();
        let chunks = self.triangles.chunks(length).enumerate().map(|(number, triangles)| Chunk {
            indices: (3 * number * length) as u32..(3 * (number * length + triangles.len())) as u32,
            extent: Extent::around(triangles.as_flattened().iter().map(|&i| positions[i as usize].into())),
        });
        chunks.collect()
    }
}

pub struct Chunk {
    pub indices: Range<u32>,
    pub extent: Extent,
}

/// Halves along the longest side until runs of `length` remain.
fn split(centers: &mut [(Vec3, u32)], length: usize) {
    if centers.len() <= length {
        // The file's order is usually the one that reuses vertices best.
        return centers.sort_unstable_by_key(|&(_, number)| number);
    }
    let axis = Extent::around(centers.iter().map(|&(center, _)| center.into())).reach().max_position();
    let middle = centers.len().div_ceil(length) / 2 * length;
    centers.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = centers.split_at_mut(middle);
    rayon::join(|| split(low, length), || split(high, length));
}
