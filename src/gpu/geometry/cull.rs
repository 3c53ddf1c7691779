//! Finds the draws that a frustum needs, at a cost that follows their number.

use std::ops::Range;

use glam::{DAffine3, Vec3};

use super::{
    batch::Batch,
    bvh::{self, Bvh},
    clusters::CLUSTER_TRIANGLES,
    draw::Draw,
    frustum::{Frustum, Overlap},
    instances::{GROUP_INSTANCES, Placer},
    materials::Opacity,
};
use crate::scene::Scene;

/// What spans more than this share of the view is worth culling and sorting part by part.
const LARGE_SHARE: f32 = 0.25;

/// The top of the hierarchy: the blocks of all batches of one opacity.
pub struct TopLevel {
    opacity: Opacity,
    /// The batch and the block of each leaf.
    leaves: Vec<[usize; 2]>,
    pub bvh: Bvh,
}

impl TopLevel {
    pub fn new(batches: &[Batch], opacity: Opacity) -> Self {
        let aabb = |[batch, block]: [usize; 2]| batches[batch].blocks[block].bvh.aabb();
        let chosen = batches.iter().enumerate().filter(|(_, batch)| batch.opacity == opacity);
        let mut leaves: Vec<(Vec3, _)> = chosen
            .flat_map(|(index, batch)| (0..batch.blocks.len()).map(move |block| [index, block]))
            .filter(|&leaf| aabb(leaf).center().is_finite())
            .map(|leaf| (aabb(leaf).center().into(), leaf))
            .collect();
        bvh::sort(&mut leaves, 0, 1);
        let leaves: Vec<_> = leaves.into_iter().map(|(_, leaf)| leaf).collect();
        Self { opacity, bvh: Bvh::new(leaves.iter().copied().map(aabb).collect()), leaves }
    }
}

#[derive(Clone, Copy)]
pub struct Culler<'a, 'b> {
    pub batches: &'a [Batch],
    pub scene: &'a Scene,
    pub grid_from_world: &'a DAffine3,
    pub frustum: &'b Frustum,
}

impl<'a> Culler<'a, '_> {
    /// Seen from an eye, transparent surfaces come from back to front, and the others from front to back.
    pub fn draws(self, top: &TopLevel) -> Vec<Draw<'a>> {
        let mut draws = Vec::new();
        top.bvh.visit(|leaves, aabb| {
            let is_seen = self.frustum.overlap(aabb) != Overlap::Outside;
            if is_seen && leaves.len() == 1 {
                self.list_block(top.leaves[leaves.start], &mut draws);
            }
            is_seen && leaves.len() > 1
        });
        if self.frustum.eye.is_some() {
            let order = if top.opacity == Opacity::Transparent { -1.0 } else { 1.0 };
            draws.sort_by_cached_key(|draw| ordered_bits(order * self.frustum.distance(draw.aabb)));
        }
        // Unsorted, all of a mesh's parts would be neighbours, and be joined again.
        if self.frustum.eye.is_some() || !self.frustum.wants_parts {
            draws.dedup_by(|next, kept| kept.absorb(next));
        }
        draws
    }

    fn list_block(self, [batch_index, block]: [usize; 2], draws: &mut Vec<Draw<'a>>) {
        let (Self { scene, grid_from_world, frustum, .. }, batch) = (self, &self.batches[batch_index]);
        let (block, mesh) = (&batch.blocks[block], &*batch.mesh);
        let triangles = mesh.source.triangles().len();
        let facing_eye = frustum.eye.filter(|_| block.has_facing());
        let needs_order = frustum.eye.is_some() && batch.opacity == Opacity::Transparent;
        let mut push = |part, indices, slots: Range<usize>, aabb| {
            let instances = slots.start as u32..slots.end as u32;
            draws.push(Draw { batch_index, mesh, part, block, indices, instances, aabb, indirect: None });
        };
        block.bvh.visit(|slots, aabb| {
            let overlap = frustum.overlap(aabb);
            if overlap == Overlap::Outside {
                return false;
            }
            match facing_eye {
                Some(_) if slots.len() > GROUP_INSTANCES => return true,
                Some(eye) if block.faces_away(slots.start, aabb, eye) => return false,
                _ => {}
            }
            let is_large = 2.0 * aabb.half_size().length() > LARGE_SHARE * frustum.width_at(aabb);
            let gains = (overlap == Overlap::Partial || (is_large && frustum.wants_parts))
                && (slots.len() * triangles > CLUSTER_TRIANGLES || needs_order);
            if slots.len() > 1 && (gains || (slots.start + 1..slots.end).contains(&block.first_mirrored)) {
                return true;
            }
            let placer = Placer { scene, mesh, grid_from_world };
            let by_cluster = gains && is_large && triangles > CLUSTER_TRIANGLES;
            let transform = by_cluster.then(|| placer.transform(block.sources[slots.start])).flatten();
            for (index, part) in mesh.parts.iter().enumerate() {
                let Some(transform) = &transform else {
                    push(index, 0..part.index_count(), slots.clone(), aabb);
                    continue;
                };
                for cluster in &part.clusters {
                    let aabb = cluster.aabb.transformed(transform);
                    if frustum.overlap(aabb) != Overlap::Outside {
                        push(index, cluster.indices.clone(), slots.clone(), aabb);
                    }
                }
            }
            false
        });
    }
}

/// An integer that sorts as the number does.
fn ordered_bits(value: f32) -> u32 {
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 31 }
}
