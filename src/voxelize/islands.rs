//! Joins a region's faces to their neighbours along the surface.

use std::ops::Range;

use glam::Vec3A;

use super::{
    leaves::{Leaf, Sheet},
    sight::{Lookup, OPAQUE, PAD, nonzero, stops},
};
use crate::octree::Slab;

/// How far above their faces, in leaves, neighbours look at each other.
const NEIGHBOUR_LIFT: f32 = 0.05;
/// Neighbours further than this from each other's plane, in leaves, are separate layers.
const STEP: f32 = 0.6;
/// Neighbours' slabs must come this near to one another, in leaves, halfway between their sites.
const SEAM: f32 = 0.03;
/// Neighbours whose normals have a cosine below this are separate surfaces.
const FOLD: f32 = 0.5;

/// A face is numbered twice its surfel, plus one for the back.
#[inline]
pub fn normal(sheets: &[Sheet], face: usize) -> Vec3A {
    sheets[face / 2].normal * [1.0, -1.0][face & 1]
}

/// The point `lift` above a face's site.
#[inline]
pub fn above(sheets: &[Sheet], face: usize, lift: f32) -> Vec3A {
    let sheet = &sheets[face / 2];
    sheet.site + normal(sheets, face) * (sheet.slab.thickness() * 0.5 + lift)
}

/// Disjoint sets of faces. Each face names an earlier one of its set, or itself if it is the first.
#[derive(Default)]
pub struct FaceSets(pub Vec<u32>);

impl FaceSets {
    #[inline]
    fn root(&mut self, face: usize) -> usize {
        let mut root = self.0[self.0[face] as usize] as usize;
        while self.0[root] as usize != root {
            root = self.0[root] as usize;
        }
        self.0[face] = root as u32;
        root
    }

    #[inline]
    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    /// Finds the sets of `leaves`, which are all that a region has. None reaches beyond a node of this `level`.
    pub fn find(&mut self, leaves: &[Leaf], sheets: &[Sheet], lookup: &Lookup, level: u32) {
        self.0.clear();
        self.0.extend(0..2 * sheets.len() as u32);
        let (size, within) = (lookup.size as usize, (1 << level) - 1);
        for leaf in leaves {
            let (address, own) = (lookup.address(leaf.cell), leaf.surfels.clone());
            for (axis, place, stride) in
                [(0, leaf.cell.x, 1), (1, leaf.cell.y, size), (2, leaf.cell.z, size * size)]
            {
                let before = lookup.surfels(if place & within == 0 { usize::MAX } else { address - stride });
                match before.len() * own.len() {
                    0 => {}
                    1 => self.join_lone(sheets, [before.start, own.start], axis),
                    _ => self.join_layers(sheets, [before, own.clone()], axis),
                }
            }
            for face in (2 * own.start..2 * own.end).filter(|_| own.len() > 1) {
                self.join(face, face.wrapping_add_signed(sheets[face / 2].crevices[face & 1].into()));
            }
        }
    }

    /// For surfels that are each alone in their leaf.
    #[inline(always)]
    fn join_lone(&mut self, sheets: &[Sheet], [a, b]: [usize; 2], axis: usize) {
        // In a plain surface, a surfel's second neighbour has been joined to its first.
        let are_joined = self.0[2 * a..2 * a + 2] == self.0[2 * b..2 * b + 2];
        if !are_joined && runs_on(&sheets[a], &sheets[b], axis) {
            self.join(2 * a, 2 * b);
            self.join(2 * a + 1, 2 * b + 1);
        }
    }

    /// Joins the faces of two leaves where one surface runs on from one to the other.
    fn join_layers(&mut self, sheets: &[Sheet], [here, there]: [Range<usize>; 2], axis: usize) {
        // Of two layers in a leaf, only the one that lies nearer its plane continues a neighbour.
        let continuation = |from: usize, leaf: &Range<usize>| {
            let (from, mut best) = (&sheets[from], (f32::INFINITY, None));
            for to in leaf.clone().filter(|&to| sheets[to].slab.axis == from.slab.axis) {
                let rise = from.normal.dot(sheets[to].site - from.site).abs();
                if (rise < best.0) & runs_on(from, &sheets[to], axis) {
                    best = (rise, Some(to));
                }
            }
            best.1
        };
        for a in here.clone() {
            if let Some(b) = continuation(a, &there).filter(|&b| continuation(b, &here) == Some(a)) {
                let mut parted = 0;
                for leaf in [&here, &there] {
                    for other in leaf.clone().filter(|&other| other != a && other != b) {
                        parted |= parted_sides(sheets, [a, b], &sheets[other]);
                    }
                }
                let is_open = |side: usize| sheets[a].crevices[side] | sheets[b].crevices[side] == 0;
                for side in (0..2).filter(|&side| parted >> side & 1 == 0 && is_open(side)) {
                    self.join(2 * a + side, 2 * b + side);
                }
            }
        }
    }
}

/// Whether the line from `a` to `b` meets the slab, leaving its box aside.
#[inline]
fn straddles(slab: &Slab, a: Vec3A, b: Vec3A) -> bool {
    let (a, b, low, high) = (slab.height(a), slab.height(b), slab.low - PAD, slab.high + PAD);
    ((a >= low) | (b >= low)) & ((a <= high) | (b <= high))
}

/// A bit for each side, front first, on which `wall` stands between two surfels.
#[inline]
fn parted_sides(sheets: &[Sheet], [a, b]: [usize; 2], wall: &Sheet) -> usize {
    if !straddles(&wall.slab, sheets[a].site, sheets[b].site) {
        return 0;
    }
    // Its plane counts as endless on the side where it mostly is: a leaf may hold only a sliver of it.
    let main_side = usize::from(sheets[a].slab.normal.dot(wall.site - sheets[a].site) < 0.0);
    let from = above(sheets, 2 * a + 1 - main_side, NEIGHBOUR_LIFT);
    let to = above(sheets, 2 * b + 1 - main_side, NEIGHBOUR_LIFT);
    if stops(wall, from, nonzero(to - from)) <= 1.0 {
        0b11
    } else {
        usize::from(wall.coverage > OPAQUE) << main_side
    }
}

/// Whether two surfels are parts of one surface. Their leaves are neighbours along `axis`.
#[inline(always)]
fn runs_on(a: &Sheet, b: &Sheet, axis: usize) -> bool {
    // Across a sharp fold, one surfel's front may go on as the other's back.
    let is_smooth = (a.slab.axis == b.slab.axis) & (a.normal.dot(b.normal) >= FOLD);
    // One surface covers a column of leaves only once.
    let covers_once = (axis != a.slab.axis) | (a.footprint + b.footprint <= 1.0 + PAD);
    let offset = b.site - a.site;
    let is_level = (offset.dot(a.slab.normal).abs() <= STEP) & (offset.dot(b.slab.normal).abs() <= STEP);
    // Surfels that lie on top of each other are two layers, however close they are.
    let is_beside = offset.dot(a.normal).powi(2) <= 0.5 * offset.length_squared();
    // Two surfaces can pass one another at any small distance, but one has no step in it.
    let between = a.site.midpoint(b.site);
    let [over_a, over_b] = [a, b].map(|sheet| sheet.slab.height(between) - sheet.slab.middle());
    let meets = (over_a - over_b).abs() <= 0.5 * (a.slab.thickness() + b.slab.thickness()) + SEAM;
    is_smooth & covers_once & is_level & is_beside & meets
}
