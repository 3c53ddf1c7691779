//! The bounding volume hierarchies in the heap, as `shaders/raster/rays.wgsl` reads them: one for each mesh's
//! triangles, and one over the instances.

use std::ops::Range;

use glam::{DAffine3, Vec3, Vec3A};

use super::heap::{Heap, RAY_ROOT, Texel};
use crate::{
    math::{
        Aabb,
        bvh::{Bvh, Content, MovingBvh, Rewritten, invertible},
    },
    scene::{Bounds, Mesh},
};

/// Two siblings: for each, its least corner and its link, and then its greatest corner.
const PAIR_TEXELS: u32 = 4;
/// Marks the link of a leaf. Addresses are below it.
pub const LEAF: u32 = 1 << 31;
/// What rays need of an instance. It follows the instance's own record.
pub const ENTRY_TEXELS: u32 = 4;
/// A moving instance's box is widened by this share of its size, so that most moves leave the tree as it is.
const MOVING_SLACK: f32 = 0.125;

/// The pair of nodes that starts with `first`, in a tree whose pairs start at the address `base`.
fn pair(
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

/// About what [`add_mesh`] takes.
pub fn mesh_texels(mesh: &Mesh) -> u64 {
    // A leaf has three triangles on average, and one pair.
    mesh.triangles().len() as u64 * u64::from(3 + PAIR_TEXELS) / 3 + u64::from(PAIR_TEXELS)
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

/// The tree over the instances, whose items are their addresses.
#[derive(Debug, Default)]
pub struct InstanceTree {
    tree: MovingBvh,
    /// Its pairs in the heap, with room to grow.
    room: Range<u32>,
    changes: Vec<(u32, Aabb)>,
}

/// An instance, as rays find it.
pub struct Entry {
    /// From the mesh's stored vertices.
    pub grid_from_mesh: DAffine3,
    /// Around those.
    pub bounds: Bounds,
    /// The address of the mesh's tree.
    pub root: u32,
}

impl InstanceTree {
    /// Notes where the instance at `address` now is, and gives the texels that follow its record.
    pub fn place(&mut self, address: u32, entry: &Entry) -> [Texel; ENTRY_TEXELS as usize] {
        let transform = invertible(&entry.grid_from_mesh);
        let aabb = transform.map_or(Aabb::EMPTY, |transform| entry.bounds.transformed(&transform).into());
        let slack = 2.0 * MOVING_SLACK * aabb.half_size().max_element();
        match self.tree.aabb_of(address) {
            Some(old) if aabb.is_sound() => {
                let roomy = Aabb { min: aabb.min - slack, max: aabb.max + slack };
                let serves = old.holds(aabb) && old.half_area() <= 2.0 * roomy.half_area();
                // A place may have been given up and taken again since the tree's last update.
                self.changes.push((address, if serves { old } else { roomy }));
            }
            _ => self.changes.push((address, aabb)),
        }
        let DAffine3 { matrix3, translation } = transform.unwrap_or_default();
        let inverse = matrix3.inverse();
        let [x, y, z] = [0, 1, 2].map(|row| inverse.row(row).extend(translation[row]).as_vec4());
        let bits = |row: glam::Vec4| row.to_array().map(f32::to_bits);
        [bits(x), bits(y), bits(z), [entry.root, 0, 0, 0]]
    }

    pub fn remove(&mut self, address: u32) {
        self.changes.push((address, Aabb::EMPTY));
    }

    /// Writes what has changed of the tree.
    pub fn store(&mut self, heap: &mut Heap) {
        let mut rewritten = self.tree.update(&std::mem::take(&mut self.changes));
        let (tree, nodes) = (self.tree.tree(), self.tree.tree().nodes().len());
        let needed = nodes / 2 * PAIR_TEXELS as usize;
        if needed > self.room.len() {
            let roomy = if self.room.is_empty() { needed } else { needed + needed / 4 };
            heap.release(self.room.clone());
            (self.room, rewritten) = (heap.allocate(roomy), Rewritten::All);
            heap.write(RAY_ROOT, &[[self.room.start, 0, 0, 0]]);
        }
        let firsts = match rewritten {
            Rewritten::All => Vec::from_iter((0..nodes).step_by(2)),
            Rewritten::Pairs(firsts) => firsts,
        };
        for first in firsts {
            let (base, leaf) = (self.room.start, |place: usize| tree.items()[place]);
            let texels = pair(tree, first, self.tree.parent(first), base, leaf, Vec3A::ZERO);
            heap.write(base + first as u32 / 2 * PAIR_TEXELS, &texels);
        }
    }

    /// What an instance adds to the heap.
    pub const INSTANCE_TEXELS: u64 = (ENTRY_TEXELS + PAIR_TEXELS) as u64;
}
