//! Groups each leaf's fragments into at most three surfels.

use std::ops::Range;

use glam::{Vec3A, Vec4};
use smallvec::SmallVec;

use super::{
    cells::Cells,
    fragments::{Fragment, Fragments},
    layers::{LEAST_RISE, lift_off, shut_crevice},
    leaves::Leaves,
    partitions::mark_partitions,
    place::Place,
    surfel::{Surfel, merge},
};
use crate::{
    math::{lanes::Quad, morton},
    octree::{MAX_SURFELS_IN_LEAF, Slab},
};

/// Fragments share a surfel when the cosine between their normals is above this (about 35°).
const SAME_SURFEL: f32 = 0.82;
/// A surfel is solid when its surface fills this share of its contour. In a leaf with several surfels
/// the share is lower, because a closed corner cuts each of them to a triangle.
const SOLID_ALONE: f32 = 0.8;
const SOLID_IN_CORNER: f32 = 0.3;
/// A leaf with more quads than this for each surfel gives its nodes the corners of its slabs instead.
const MOST_QUADS: usize = 24;

type Groups<'a> = [Vec<&'a Fragment>; MAX_SURFELS_IN_LEAF];

/// What an edit has from the last build of its region.
pub struct Earlier<'a> {
    pub leaves: &'a Leaves,
    /// The leaves that are out of date.
    pub touched: &'a Cells,
}

/// Makes the `leaves` that `fragments` lie in, and adds those of an `earlier` build that still hold. With
/// `names_copies`, each leaf also lists the copies that have fragments in it, which a later edit needs.
pub fn gather(
    fragments: &Fragments,
    earlier: Option<Earlier>,
    names_copies: bool,
    place: &Place,
    leaves: &mut Leaves,
) {
    leaves.clear();
    let (mut members, mut groups, mut passed) = (Vec::new(), Groups::default(), 0);
    let mut keep_below = |code: u32, leaves: &mut Leaves| {
        let Some(Earlier { leaves: old, touched }) = &earlier else { return };
        let count = old.list[passed..].iter().take_while(|leaf| leaf.code < code).count();
        let below: Range<usize> = passed..passed + count;
        old.list[below].split(|leaf| touched.contains(leaf.code)).for_each(|run| leaves.copy(old, run));
        passed += count;
    };
    for code in fragments.occupied().iter() {
        keep_below(code, leaves);
        fragments.list_in(code, &mut members);
        let (cell, starts) = (morton::decode(code), leaves.next_starts());
        if names_copies {
            let by_copy = members.chunk_by(|a, b| fragments.copy_of(a) == fragments.copy_of(b));
            leaves.copies.extend(by_copy.map(|run| fragments.copy_of(run[0])));
        }
        for member in &members {
            fragments.corners_of(member).iter().for_each(|&quad| leaves.corners.push(quad));
        }
        let (corner, seed) = (cell.as_vec3a(), largest(members.iter().copied()));
        let is_alike =
            members.iter().fold(true, |all, other| all & (seed.dot(other.normal).abs() >= SAME_SURFEL));
        let quads = &leaves.corners[starts.corners..];
        let alone = is_alike.then(|| Slab::fit(corner, 1.0, mean_normal(&members, seed), quads));
        match alone {
            Some(slab) if slab.thickness() < LEAST_RISE => {
                leaves.push(&merge(&members, slab, SOLID_ALONE), place)
            }
            _ => {
                let surfels = divide(&members, &mut groups, (seed, alone), corner, fragments);
                surfels.iter().for_each(|surfel| leaves.push(surfel, place));
            }
        }
        let sheets = &leaves.sheets[starts.surfels..];
        if leaves.corners.len() - starts.corners > MOST_QUADS * sheets.len() {
            let corners =
                SmallVec::<[_; 96]>::from_iter(sheets.iter().flat_map(|sheet| sheet.slab.corners()));
            leaves.corners.truncate(starts.corners);
            leaves.corners.extend(Quad::holding(&corners));
        }
        leaves.close(cell, code, members.len() as u32, starts);
    }
    keep_below(u32::MAX, leaves);
}

/// The surfels of a leaf that is not flat. Its largest fragment has the normal `seed`, and if all are like that one,
/// they lie `alone` in a slab. `groups` is working memory.
fn divide<'a>(
    members: &[&'a Fragment],
    groups: &mut Groups<'a>,
    (seed, alone): (Vec3A, Option<Slab>),
    corner: Vec3A,
    fragments: &Fragments,
) -> SmallVec<[Surfel; MAX_SURFELS_IN_LEAF]> {
    // The largest fragments give the normals to group around, so that a wall is not bent by the trim on it.
    let (mut seeds, mut count) = ([seed, Vec3A::ZERO, Vec3A::ZERO], 1);
    while alone.is_none() && count < MAX_SURFELS_IN_LEAF {
        let [a, b, _] = seeds;
        let is_apart = |other: &&Fragment| {
            (a.dot(other.normal).abs() < SAME_SURFEL) & (b.dot(other.normal).abs() < SAME_SURFEL)
        };
        seeds[count] = largest(members.iter().copied().filter(is_apart));
        if seeds[count] == Vec3A::ZERO {
            break;
        }
        count += 1;
    }
    groups.iter_mut().for_each(Vec::clear);
    let across = Quad::new([seeds[0], seeds[1], seeds[2], Vec3A::ZERO]);
    for &fragment in members {
        let cosines = across.dot(fragment.normal).abs();
        let nearest = cosines.cmpeq(Vec4::splat(cosines.max_element())).bitmask().trailing_zeros();
        groups[nearest as usize].push(fragment);
    }
    let fit = |group: &[&Fragment], seed| {
        Slab::fit(
            corner,
            1.0,
            mean_normal(group, seed),
            group.iter().flat_map(|&one| fragments.corners_of(one)),
        )
    };
    let mut slabs = [alone.unwrap_or_else(|| fit(&groups[0], seeds[0])); MAX_SURFELS_IN_LEAF];
    (1..count).for_each(|group| slabs[group] = fit(&groups[group], seeds[group]));

    let solid = if count == 1 { SOLID_ALONE } else { SOLID_IN_CORNER };
    let is_thick = |&group: &usize| slabs[group].thickness() >= LEAST_RISE;
    let lifted = (0..count).filter(is_thick).find_map(|sheet| {
        // In a full leaf it joins the most alike of the others, but must not thicken a wall.
        let likeness = |other: &usize| seeds[*other].dot(seeds[sheet]).abs().to_bits();
        let others = (0..count).filter(|&other| other != sheet).filter(is_thick);
        let host = (count < MAX_SURFELS_IN_LEAF).then_some(count).or_else(|| others.max_by_key(likeness))?;
        let [group, risen] = groups.get_disjoint_mut([sheet, host]).ok()?;
        lift_off(group, risen, seeds[sheet], corner, fragments).then_some((sheet, host))
    });
    if let Some((sheet, host)) = lifted {
        if host == count {
            (seeds[count], count) = (seeds[sheet], count + 1);
        }
        [sheet, host].into_iter().for_each(|group| slabs[group] = fit(&groups[group], seeds[group]));
    }
    let mut surfels = SmallVec::new();
    for (group, slab) in groups[..count].iter().zip(slabs) {
        surfels.push(merge(group, slab, solid));
    }
    if let Some((sheet, host)) = lifted {
        shut_crevice(&mut surfels, sheet, host);
    }
    if count > 1 {
        mark_partitions(&mut surfels, groups, fragments);
    }
    surfels
}

/// The normal of the largest, or zero if there is none.
#[inline]
fn largest<'a>(fragments: impl Iterator<Item = &'a Fragment>) -> Vec3A {
    let larger = |(area, normal), other: &'a Fragment| {
        std::hint::select_unpredictable(other.area > area, (other.area, &other.normal), (area, normal))
    };
    *fragments.fold((0.0, &Vec3A::ZERO), larger).1
}

/// Of any length, and on the side of `seed`.
#[inline]
fn mean_normal(group: &[&Fragment], seed: Vec3A) -> Vec3A {
    group.iter().map(|fragment| fragment.normal * fragment.area.copysign(seed.dot(fragment.normal))).sum()
}
