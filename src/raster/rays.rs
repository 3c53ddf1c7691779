//! The bounding volume hierarchy of a mesh's triangles in the heap, as `shaders/raster/rays.wgsl` reads it.

use std::ops::Range;

use glam::{Vec3, Vec3A};

use super::heap::{Heap, Texel};
use crate::{
    math::{
        Aabb,
        bvh::{Bvh, Content},
    },
    scene::Mesh,
};

/// Two siblings: for each, its least corner and its link, and then its greatest corner.
pub const PAIR_TEXELS: u32 = 4;
/// Marks the link of a leaf. Addresses are below it.
pub const LEAF: u32 = 1 << 31;

/// The pair of nodes that starts with `first`, in a tree whose pairs start at the address `base`.
pub fn pair(
    tree: &Bvh,
    first: usize,
    parent: usize,
    base: u32,
    leaf: impl Fn(usize) -> u32,
    origin: Vec3A,
) -> [Texel; 4] {
    let address = |node: usize| base + node as u32 / 2 * PAIR_TEXELS;
    let texel = |corner: Vec3A, word: u32| {
        let [x, y, z] = (corner - origin).to_array().map(f32::to_bits);
        [x, y, z, word]
    };
    let [a, b] = [first, first + 1].map(|node| {
        let node = &tree.nodes()[node];
        let (aabb, link) = match node.content() {
            Content::Nothing => (Aabb { min: origin, max: origin }, 0),
            Content::Children(first) => (node.aabb(), address(first)),
            Content::Items(places) => (node.aabb(), LEAF | leaf(places.start)),
        };
        [texel(aabb.min, link), texel(aabb.max, 2 * address(parent) + parent as u32 % 2)]
    });
    [a[0], a[1], b[0], b[1]]
}

/// About how many leaves a mesh's tree has. They hold three triangles on average.
pub fn leaf_count(mesh: &Mesh) -> u64 {
    mesh.triangles().len() as u64 / 3 + 1
}

/// About what [`add_mesh`] takes: a texel for each triangle, and a pair for each leaf.
pub fn mesh_texels(mesh: &Mesh) -> u64 {
    mesh.triangles().len() as u64 + leaf_count(mesh) * u64::from(PAIR_TEXELS)
}

/// Stores the tree of a mesh whose vertices are measured from `origin`, and after it the triangles of its leaves.
pub fn add_mesh(heap: &mut Heap, mesh: &Mesh, origin: Vec3) -> Range<u32> {
    let tree = mesh.triangle_tree();
    let pair_texels = tree.nodes().len() / 2 * PAIR_TEXELS as usize;
    let range = heap.allocate(pair_texels + tree.items().len());
    let (pairs, triangles) = heap.texels.edit(range.clone()).split_at_mut(pair_texels);
    for (texel, &number) in triangles.iter_mut().zip(tree.items()) {
        let [a, b, c] = mesh.triangles()[number as usize];
        *texel = [a, b, c, 0];
    }
    let mut parents = vec![0; tree.nodes().len() / 2];
    for (at, node) in tree.nodes().iter().enumerate() {
        match node.content() {
            Content::Nothing => {}
            Content::Children(first) => parents[first / 2] = at,
            Content::Items(places) => triangles[places.end - 1][3] = 1,
        }
    }
    let leaf = |place: usize| range.start + (pair_texels + place) as u32;
    for (number, texels) in pairs.chunks_mut(PAIR_TEXELS as usize).enumerate() {
        texels.copy_from_slice(&pair(tree, 2 * number, parents[number], range.start, leaf, origin.into()));
    }
    range
}
