//! Groups each leaf's fragments into at most three surfels.

use std::ops::Range;

use glam::{UVec3, Vec3A};

use super::{
    fragments::{Fragment, Fragments},
    layers::{LEAST_RISE, lift_off, shut_crevice},
    partitions::mark_partitions,
    surfel::{Surfel, merge},
};
use crate::octree::{Contour, MAX_SURFELS_IN_LEAF};

/// Fragments share a surfel when the cosine between their normals is above this (about 35°).
const SAME_SURFEL: f32 = 0.82;
/// A surfel is solid when its surface fills this share of its contour. In a leaf with several surfels
/// the share is lower, because a closed corner cuts each of them to a triangle.
const SOLID_ALONE: f32 = 0.8;
const SOLID_IN_CORNER: f32 = 0.3;

pub struct Leaf {
    pub cell: UVec3,
    pub code: u32,
    pub surfels: Range<usize>,
    /// Its range of [`Fragments::corners`].
    pub corners: Range<usize>,
}

/// The occupied leaves of a region, in Morton order.
#[derive(Default)]
pub struct Leaves {
    pub list: Vec<Leaf>,
    pub surfels: Vec<Surfel>,
}

impl Leaves {
    pub fn gather(&mut self, fragments: &Fragments) {
        self.list.clear();
        self.surfels.clear();
        let (mut members, mut groups) = (Vec::new(), <[Vec<&Fragment>; MAX_SURFELS_IN_LEAF]>::default());
        for (code, inside) in fragments.by_leaf() {
            members.clear();
            members.extend(inside);
            let (cell, first) = (members[0].leaf, self.surfels.len());
            let corners = members[0].corners.start as usize..members[members.len() - 1].corners.end as usize;
            let (mut seeds, mut count) = seed_groups(&members);
            let fit = |group: &[&Fragment], seed| {
                let points = group.iter().flat_map(|fragment| fragments.corners_of(fragment)).copied();
                Contour::fit(cell.as_vec3a(), 1.0, mean_normal(group, seed), points)
            };
            let alone = (count == 1).then(|| fit(&members, seeds[0]));
            if let Some(fit) = alone.filter(|(_, slab)| slab.thickness() < LEAST_RISE) {
                self.surfels.push(merge(&mut members, fit, cell, SOLID_ALONE));
            } else {
                groups.iter_mut().for_each(Vec::clear);
                for &fragment in &members {
                    let cosine = |seed: usize| seeds[seed].dot(fragment.normal).abs();
                    groups[Vec3A::new(cosine(0), cosine(1), cosine(2)).max_position()].push(fragment);
                }
                let solid = if count == 1 { SOLID_ALONE } else { SOLID_IN_CORNER };
                let lifted = (0..count).find_map(|sheet| {
                    let risen = lift_off(&mut groups[sheet], seeds[sheet], cell, fragments)?;
                    // In a full leaf it joins the most alike of the others, but must not thicken a wall.
                    let is_thick = |&other: &usize| {
                        other != sheet && fit(&groups[other], seeds[other]).1.thickness() >= LEAST_RISE
                    };
                    let likeness = |other: &usize| seeds[*other].dot(seeds[sheet]).abs().to_bits();
                    let spare = (count < MAX_SURFELS_IN_LEAF).then_some(count);
                    let host = spare.or_else(|| (0..count).filter(is_thick).max_by_key(likeness));
                    groups[host.unwrap_or(sheet)].extend(risen);
                    Some((sheet, host?))
                });
                if let Some((sheet, _)) = lifted.filter(|&(_, host)| host == count) {
                    (seeds[count], count) = (seeds[sheet], count + 1);
                }
                for (group, seed) in groups[..count].iter_mut().zip(seeds) {
                    let fit = alone.filter(|_| count == 1).unwrap_or_else(|| fit(group, seed));
                    self.surfels.push(merge(group, fit, cell, solid));
                }
                if let Some((sheet, host)) = lifted {
                    shut_crevice(&mut self.surfels, first + sheet, first + host);
                }
                if count > 1 {
                    mark_partitions(&mut self.surfels[first..], &groups, fragments);
                }
            }
            self.list.push(Leaf { cell, code, surfels: first..first + count, corners });
        }
    }
}

/// The normals around which a leaf's fragments are grouped, and how many there are. The largest
/// fragments give them, so that a wall is not bent by the trim on it.
fn seed_groups(members: &[&Fragment]) -> ([Vec3A; MAX_SURFELS_IN_LEAF], usize) {
    let mut seeds = [Vec3A::ZERO; MAX_SURFELS_IN_LEAF];
    for count in 0..MAX_SURFELS_IN_LEAF {
        let (mut largest, mut area) = (0, 0.0);
        for (number, fragment) in members.iter().enumerate() {
            let cosine = |seed: usize| seeds[seed].dot(fragment.normal).abs();
            if (cosine(0) < SAME_SURFEL) & (cosine(1) < SAME_SURFEL) & (fragment.area > area) {
                (largest, area) = (number, fragment.area);
            }
        }
        if area == 0.0 {
            return (seeds, count);
        }
        seeds[count] = members[largest].normal;
    }
    (seeds, MAX_SURFELS_IN_LEAF)
}

/// Of any length, and on the side of `seed`.
fn mean_normal(group: &[&Fragment], seed: Vec3A) -> Vec3A {
    group.iter().map(|fragment| fragment.normal * fragment.area.copysign(seed.dot(fragment.normal))).sum()
}
