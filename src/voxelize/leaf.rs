//! Groups each leaf's fragments into at most three surfels.

use std::ops::Range;

use glam::{UVec3, Vec3A};

use super::{
    fragments::{Fragment, Fragments},
    index::CopyId,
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
/// A leaf with more corners than this for each surfel gives its nodes the corners of its slabs instead.
const MOST_CORNERS: usize = 24;

#[derive(Clone)]
pub struct Leaf {
    pub cell: UVec3,
    pub code: u32,
    pub fragments: u32,
    /// Its ranges in [`Leaves`].
    pub surfels: Range<usize>,
    pub corners: Range<usize>,
    pub copies: Range<usize>,
}

/// The occupied leaves of a region, in Morton order.
#[derive(Clone, Default)]
pub struct Leaves {
    pub list: Vec<Leaf>,
    pub surfels: Vec<Surfel>,
    /// Points whose hull holds each leaf's surface.
    pub corners: Vec<Vec3A>,
    /// What has fragments in each leaf.
    pub copies: Vec<CopyId>,
}

impl Leaves {
    /// Those that `fragments` lie in, and among them those that are `kept` from an earlier build.
    pub fn gather<'a>(&mut self, fragments: &Fragments, kept: impl Iterator<Item = (&'a Leaves, &'a Leaf)>) {
        self.list.clear();
        self.surfels.clear();
        self.corners.clear();
        self.copies.clear();
        let (mut members, mut groups, mut kept) = (Vec::new(), Default::default(), kept.peekable());
        for (code, inside) in fragments.by_leaf() {
            while let Some((earlier, leaf)) = kept.next_if(|(_, leaf)| leaf.code < code) {
                self.copy(earlier, leaf);
            }
            members.clear();
            members.extend(inside);
            let starts = self.ends();
            let by_copy = members.chunk_by(|a, b| fragments.copy_of(a) == fragments.copy_of(b));
            self.copies.extend(by_copy.map(|run| fragments.copy_of(run[0])));
            self.add_surfels(&mut members, &mut groups, fragments);
            let (surfels, corners) =
                (&self.surfels[starts[0]..], members.iter().map(|member| fragments.corners_of(member)));
            if corners.clone().map(<[_]>::len).sum::<usize>() > MOST_CORNERS * surfels.len() {
                surfels.iter().for_each(|surfel| self.corners.extend(surfel.slab.corners()));
            } else {
                corners.for_each(|corners| self.corners.extend_from_slice(corners));
            }
            self.push(members[0].leaf, code, members.len() as u32, starts);
        }
        kept.for_each(|(earlier, leaf)| self.copy(earlier, leaf));
    }

    fn ends(&self) -> [usize; 3] {
        [self.surfels.len(), self.corners.len(), self.copies.len()]
    }

    /// Lists a leaf for all that has been added since `starts`.
    fn push(&mut self, cell: UVec3, code: u32, fragments: u32, starts: [usize; 3]) {
        let ends = self.ends();
        let [surfels, corners, copies] = std::array::from_fn(|pool| starts[pool]..ends[pool]);
        self.list.push(Leaf { cell, code, fragments, surfels, corners, copies });
    }

    fn copy(&mut self, earlier: &Self, leaf: &Leaf) {
        let starts = self.ends();
        self.surfels.extend_from_slice(&earlier.surfels[leaf.surfels.clone()]);
        self.corners.extend_from_slice(&earlier.corners[leaf.corners.clone()]);
        self.copies.extend_from_slice(&earlier.copies[leaf.copies.clone()]);
        for side in self.surfels[starts[0]..].iter_mut().flat_map(|surfel| &mut surfel.sides) {
            side.crevice = side.crevice.map(|face| face + 2 * starts[0] - 2 * leaf.surfels.start);
        }
        self.push(leaf.cell, leaf.code, leaf.fragments, starts);
    }

    /// Adds those of one leaf. `groups` is working memory.
    fn add_surfels<'a>(
        &mut self,
        members: &mut [&'a Fragment],
        groups: &mut [Vec<&'a Fragment>; MAX_SURFELS_IN_LEAF],
        fragments: &Fragments,
    ) {
        let (cell, first) = (members[0].leaf, self.surfels.len());
        let (mut seeds, mut count) = seed_groups(members);
        let fit = |group: &[&Fragment], seed| {
            let points = group.iter().flat_map(|fragment| fragments.corners_of(fragment)).copied();
            Contour::fit(cell.as_vec3a(), 1.0, mean_normal(group, seed), points)
        };
        let alone = (count == 1).then(|| fit(members, seeds[0]));
        if let Some(fit) = alone.filter(|(_, slab)| slab.thickness() < LEAST_RISE) {
            return self.surfels.push(merge(members, fit, cell, SOLID_ALONE));
        }
        groups.iter_mut().for_each(Vec::clear);
        for &fragment in &*members {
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
            mark_partitions(&mut self.surfels[first..], groups, fragments);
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
