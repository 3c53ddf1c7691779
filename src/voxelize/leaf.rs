//! Merges each leaf's fragments into at most three two-faced sheets.

use std::ops::Range;

use glam::{UVec3, Vec3A};

use super::fragments::{Fragment, Fragments};
use crate::{
    math::morton,
    octree::{Face, Hull, MAX_SHEETS_IN_LEAF, Slab},
};

/// Fragments share a sheet when the cosine between their normals is above this (about 35°).
const SAME_SHEET: f32 = 0.82;
/// A sheet is solid when its surface fills this share of its hull. In a leaf with several sheets
/// the share is lower, because a closed corner cuts each of them to a triangle.
const SOLID_ALONE: f32 = 0.8;
const SOLID_IN_CORNER: f32 = 0.3;
/// Leaves by which a surface must pass another to count as lying beyond it.
const BEYOND: f32 = 1e-3;

/// What is seen on one side of a sheet.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub face: Face,
    pub emission: Vec3A,
}

pub struct Sheet {
    pub hull: Hull,
    /// The hull before rounding.
    pub slab: Slab,
    /// The surface's centroid, in the middle of the slab.
    pub site: Vec3A,
    /// The area of the surface, projected along the slab's axis, with every layer counted.
    pub projected_area: f32,
    /// The area that each face shows.
    pub area: f32,
    /// The mean opacity of the material.
    pub coverage: f32,
    pub roughness: f32,
    pub metallic: f32,
    /// Front, then back.
    pub sides: [Side; 2],
}

pub struct Leaf {
    pub cell: UVec3,
    pub code: u32,
    pub sheets: Range<usize>,
    /// Its range of [`Fragments::corners`].
    pub corners: Range<usize>,
}

/// The occupied leaves of a region, in Morton order.
#[derive(Default)]
pub struct Leaves {
    pub list: Vec<Leaf>,
    pub sheets: Vec<Sheet>,
}

impl Leaves {
    pub fn gather(fragments: &Fragments) -> Self {
        let mut leaves = Self::default();
        leaves.list.reserve(fragments.list.len());
        leaves.sheets.reserve(fragments.list.len());
        let mut groups: [Vec<&Fragment>; MAX_SHEETS_IN_LEAF] = Default::default();
        for members in fragments.list.chunk_by(|a, b| a.leaf == b.leaf) {
            let (cell, first) = (members[0].leaf, leaves.sheets.len());
            let (normals, count) = group(members, &mut groups);
            let solid = if count == 1 { SOLID_ALONE } else { SOLID_IN_CORNER };
            for (group, normal) in groups[..count].iter_mut().zip(normals) {
                leaves.sheets.push(merge(group, normal, cell.as_vec3a(), solid, fragments));
            }
            if count > 1 {
                mark_dividers(&mut leaves.sheets[first..], &groups, fragments);
            }
            let corners = members[0].corners.start as usize..members[members.len() - 1].corners.end as usize;
            leaves.list.push(Leaf { cell, code: morton::encode(cell), sheets: first..first + count, corners });
        }
        leaves
    }
}

/// Sorts fragments by the direction of their planes. Returns each group's mean normal, of any
/// length and sign, and the number of groups.
fn group<'a>(
    members: &'a [Fragment],
    groups: &mut [Vec<&'a Fragment>; MAX_SHEETS_IN_LEAF],
) -> ([Vec3A; MAX_SHEETS_IN_LEAF], usize) {
    // The largest fragments found the groups, so that a wall is not bent by the trim on it.
    let (mut seeds, mut count) = ([Vec3A::ZERO; MAX_SHEETS_IN_LEAF], 0);
    while count < MAX_SHEETS_IN_LEAF {
        let apart = |f: &&Fragment| seeds[..count].iter().all(|seed| seed.dot(f.normal).abs() < SAME_SHEET);
        let Some(largest) = members.iter().filter(apart).max_by(|a, b| a.area.total_cmp(&b.area)) else { break };
        seeds[count] = largest.normal;
        count += 1;
    }
    groups.iter_mut().for_each(Vec::clear);
    let mut normals = [Vec3A::ZERO; MAX_SHEETS_IN_LEAF];
    for fragment in members {
        let cosines = Vec3A::from(seeds.map(|seed| seed.dot(fragment.normal)));
        let nearest = cosines.abs().max_position();
        normals[nearest] += fragment.normal * fragment.area.copysign(cosines[nearest]);
        groups[nearest].push(fragment);
    }
    (normals, count)
}

fn merge(group: &mut [&Fragment], normal: Vec3A, corner: Vec3A, solid: f32, fragments: &Fragments) -> Sheet {
    let corners = group.iter().flat_map(|fragment| fragments.corners_of(fragment)).copied();
    let (hull, slab) = Hull::fit(corner, 1.0, normal, corners);
    let stretch = slab.normal.length();
    let projected = |fragment: &Fragment| fragment.area * fragment.normal.dot(slab.normal).abs() / (stretch * stretch);
    let total_area: f32 = group.iter().map(|fragment| fragment.area).sum();
    let projected_area: f32 = group.iter().map(|fragment| projected(fragment)).sum();
    let mean = |value: fn(&Fragment) -> f32| group.iter().map(|f| value(f) * f.area).sum::<f32>() / total_area;
    let (coverage, roughness, metallic) = (mean(|f| f.look.opacity), mean(|f| f.look.roughness), mean(|f| f.look.metallic));
    let centroid = group.iter().map(|fragment| fragment.centroid * fragment.area).sum::<Vec3A>() / total_area;

    let section = slab.cross_section().max(f32::MIN_POSITIVE);
    let layers = projected_area / section;
    let opacity = match layers {
        _ if layers < solid => coverage * layers / solid,
        _ if layers > 1.0 && coverage < 1.0 => 1.0 - (1.0 - coverage).powf(layers),
        _ => coverage,
    };
    let hull = hull.with_opacity(opacity);

    // Where layers lie behind one another, each face shows only those nearest to it.
    let is_layered = layers > 1.05;
    if is_layered {
        group.sort_by(|a, b| slab.height(b.centroid).total_cmp(&slab.height(a.centroid)));
    }
    let side = |outward: f32| {
        let (mut albedo, mut power, mut weight) = (Vec3A::ZERO, Vec3A::ZERO, f32::MIN_POSITIVE);
        let mut uncovered = if is_layered { section } else { f32::INFINITY };
        for i in 0..group.len() {
            let fragment = group[if outward > 0.0 { i } else { group.len() - 1 - i }];
            let hides = projected(fragment) * fragment.look.opacity;
            let seen = fragment.area * fragment.look.opacity * if hides > uncovered { uncovered / hides } else { 1.0 };
            uncovered = (uncovered - hides).max(0.0);
            albedo += fragment.look.albedo * seen;
            weight += seen;
            if fragment.look.emits_behind || fragment.normal.dot(slab.normal) * outward > 0.0 {
                power += fragment.look.emission * seen;
            }
        }
        // The hull is larger than the surface, so it glows less, to give the same power.
        let emission = if power.max_element() > 0.0 {
            power / (hull.unpack(corner, 1.0).cross_section() * stretch * hull.opacity()).max(weight)
        } else {
            Vec3A::ZERO
        };
        Side { face: Face::new(albedo / weight), emission }
    };
    let sides = [side(1.0), side(-1.0)];
    let site = centroid + slab.normal * ((slab.middle() - slab.height(centroid)) / (stretch * stretch));
    let area = projected_area.min(section) * stretch;
    Sheet { hull, slab, site, projected_area, area, coverage, roughness, metallic, sides }
}

/// Where a partition stands on a floor, the floor's face lies in two rooms but has one light. The
/// face is marked, so that a cone from the other room takes the partition's light instead.
fn mark_dividers(sheets: &mut [Sheet], groups: &[Vec<&Fragment>], fragments: &Fragments) {
    // Whether sheet `a` reaches beyond the front, and the back, of sheet `b`.
    let mut passes = [[[false; 2]; MAX_SHEETS_IN_LEAF]; MAX_SHEETS_IN_LEAF];
    let count = sheets.len();
    let pairs = || (0..count).flat_map(|a| (0..count).filter(move |&b| b != a).map(move |b| (a, b)));
    for (a, b) in pairs() {
        let slab = &sheets[b].slab;
        for &corner in groups[a].iter().flat_map(|fragment| fragments.corners_of(fragment)) {
            let height = slab.height(corner);
            passes[a][b][0] |= height > slab.high + BEYOND;
            passes[a][b][1] |= height < slab.low - BEYOND;
        }
    }
    for (a, b) in pairs() {
        if passes[a][b] != [true; 2] || sheets[b].hull.opacity() < 1.0 {
            continue;
        }
        let behind = sheets[b].slab.height(sheets[a].site) < sheets[b].slab.middle();
        let mark = ((b as u32).wrapping_sub(a as u32) & 7) << Face::DIVIDER_SHIFT
            | if behind { Face::BEHIND_DIVIDER } else { 0 };
        for (side, stands_here) in sheets[a].sides.iter_mut().zip(passes[b][a]) {
            if stands_here && side.face.albedo >> Face::DIVIDER_SHIFT == 0 {
                side.face.albedo |= mark;
            }
        }
    }
}
