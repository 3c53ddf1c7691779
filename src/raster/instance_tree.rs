//! The hierarchy in which rays start: that over the instances, or over the branches of large ones.

use std::ops::Range;

use glam::{DAffine3, Vec3, Vec3A};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{
    heap::{Heap, RAY_ROOT, Texel},
    rays::{LEAF, PAIR_TEXELS, pair},
    records::INSTANCE_TEXELS,
};
use crate::{
    math::{
        Aabb,
        bvh::{MovingBvh, Rewritten, invertible},
    },
    scene::Bounds,
};

/// What rays need of an instance, after its own record: three rows that lead into its mesh, and its first branch.
pub const ENTRY_TEXELS: u32 = 4;
/// A moving instance's box is widened by this share of its size, so that most moves leave the tree as it is.
const MOVING_SLACK: f32 = 0.125;
/// A branch is divided while half of its box's surface is above this many square leaves…
const LARGE_BRANCH: f32 = 32.0 * 32.0;
/// …until its instance has this many, or all instances together have this many besides their first.
pub const MOST_BRANCHES: usize = 64;
pub const MOST_FURTHER_BRANCHES: usize = 4096;

/// A subtree of an instance's mesh.
#[derive(Clone, Copy)]
struct Branch {
    link: u32,
    /// In grid space.
    aabb: Aabb,
}

/// Up to `most` subtrees that make up the `whole` of a mesh, which `transform` places.
///
/// Models are often split by material, into meshes that each span the building. Whole, every ray would enter them all.
/// Their branches can be sorted by place instead (Benthin et al. 2017).
fn branches_of(heap: &Heap, whole: Branch, transform: &DAffine3, most: usize) -> SmallVec<[Branch; 1]> {
    let child = |parent: Branch, second: bool| {
        let [low, high] = heap.read::<[Texel; 2]>(parent.link + u32::from(second) * PAIR_TEXELS / 2);
        let [min, max] = [low, high].map(|[x, y, z, _]| Vec3::from([x, y, z].map(f32::from_bits)).as_dvec3());
        Branch { link: low[3], aabb: Bounds { min, max }.transformed(transform).into() }
    };
    if most < 2 || whole.aabb.half_area() <= LARGE_BRANCH {
        return smallvec![whole];
    }
    // The root has no sibling.
    let mut branches: SmallVec<_> = smallvec![child(whole, false)];
    let area = |branch: &Branch| if (1..LEAF).contains(&branch.link) { branch.aabb.half_area() } else { 0.0 };
    while branches.len() < most
        && let Some(largest) = branches.iter_mut().max_by(|a, b| area(a).total_cmp(&area(b)))
        && area(largest) > LARGE_BRANCH
    {
        let parent = std::mem::replace(largest, child(*largest, false));
        branches.push(child(parent, true));
    }
    branches
}

/// The tree over the instances' branches. Its items are the addresses of texels that have a branch's link and its instance.
#[derive(Debug, Default)]
pub struct InstanceTree {
    tree: MovingBvh,
    /// Its pairs in the heap, with room to grow.
    room: Range<u32>,
    changes: Vec<(u32, Aabb)>,
    /// By instance, the branches besides its first; and the count of all those.
    further: FxHashMap<u32, Range<u32>>,
    further_count: usize,
}

/// An instance, as rays find it.
pub struct Entry {
    /// From the mesh's stored vertices.
    pub grid_from_mesh: DAffine3,
    /// Around those.
    pub bounds: Bounds,
    /// The address of the mesh's tree.
    pub root: u32,
    /// Whether it has moved in the world, and so is likely to move again.
    pub has_moved: bool,
}

fn first_branch(instance: u32) -> u32 {
    instance + INSTANCE_TEXELS + ENTRY_TEXELS - 1
}

impl InstanceTree {
    /// Notes where the instance at `address` now is, and writes the texels that follow its record.
    pub fn place(&mut self, heap: &mut Heap, address: u32, entry: &Entry) {
        self.remove_further(heap, address);
        let Some(transform) = invertible(&entry.grid_from_mesh) else { return self.remove(heap, address) };
        let inverse = transform.matrix3.inverse();
        let rows = [0, 1, 2].map(|row| inverse.row(row).extend(transform.translation[row]).as_vec4());
        heap.write(address + INSTANCE_TEXELS, &rows.map(|row| row.to_array().map(f32::to_bits)));

        let whole = Branch { link: entry.root, aabb: entry.bounds.transformed(&transform).into() };
        let most = MOST_BRANCHES.min(1 + MOST_FURTHER_BRANCHES - self.further_count);
        let (branches, mut further) = (branches_of(heap, whole, &transform, most), 0..0);
        if branches.len() > 1 {
            further = heap.allocate(branches.len() - 1);
            self.further_count += further.len();
            self.further.insert(address, further.clone());
        }
        // Roomy branches would overlap as the whole meshes do.
        let has_slack = entry.has_moved && further.is_empty();
        for (item, branch) in [first_branch(address)].into_iter().chain(further).zip(branches) {
            heap.write(item, &[[branch.link, address, 0, 0]]);
            self.changes
                .push((item, if has_slack { self.roomy_box(item, branch.aabb) } else { branch.aabb }));
        }
    }

    /// A box around `aabb` for an item that moves: its old one, if that still serves.
    fn roomy_box(&self, item: u32, aabb: Aabb) -> Aabb {
        let Some(old) = self.tree.aabb_of(item).filter(|_| aabb.is_sound()) else { return aabb };
        let slack = 2.0 * MOVING_SLACK * aabb.half_size().max_element();
        let roomy = Aabb { min: aabb.min - slack, max: aabb.max + slack };
        if old.holds(aabb) && old.half_area() <= 2.0 * roomy.half_area() { old } else { roomy }
    }

    pub fn remove(&mut self, heap: &mut Heap, address: u32) {
        self.remove_further(heap, address);
        self.changes.push((first_branch(address), Aabb::EMPTY));
    }

    fn remove_further(&mut self, heap: &mut Heap, address: u32) {
        if let Some(further) = self.further.remove(&address) {
            self.further_count -= further.len();
            self.changes.extend(further.clone().map(|item| (item, Aabb::EMPTY)));
            heap.release(further);
        }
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
