//! Cuts a region's triangles into one fragment a leaf.

use std::ops::Range;

use glam::Vec3A;

use super::{
    cells::Cells,
    index::{CopyId, Instance, SceneIndex, widened},
    look::Look,
    paint::{Paint, Sample},
    place::Place,
};
use crate::math::{Bounds, clip::Clipper, lanes::Quad, morton};

/// Square leaves below which a fragment is only rounding.
const LEAST_AREA: f32 = 1e-12;
const NONE: u32 = u32::MAX;

/// The part of one triangle in one leaf.
pub struct Fragment {
    /// Of unit length, on the triangle's front.
    pub normal: Vec3A,
    pub centroid: Vec3A,
    pub look: Look,
    pub area: f32,
    corners: Range<u32>,
    /// Its copy's place among those of the region.
    rank: u32,
    /// The Morton code of its leaf, and the fragment that came there before it.
    code: u32,
    earlier: u32,
}

/// Which triangles of a region are cut, and what is kept of them.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub leaves: &'a Cells,
    /// Whether a box of lattice space may touch one of those leaves.
    pub is_near: &'a dyn Fn(Bounds) -> bool,
}

/// A region's fragments.
#[derive(Default)]
pub struct Fragments {
    corners: Vec<Quad>,
    list: Vec<Fragment>,
    /// The copies that reach into the region, in the scene's order.
    copies: Vec<CopyId>,
    occupied: Cells,
    /// Each leaf's last fragment, by the leaf's code. Only the entries of `occupied` leaves are valid.
    latest: Vec<u32>,
    clipper: Box<Clipper>,
}

impl Fragments {
    #[inline]
    pub fn corners_of(&self, fragment: &Fragment) -> &[Quad] {
        &self.corners[fragment.corners.start as usize..fragment.corners.end as usize]
    }

    pub fn occupied(&self) -> &Cells {
        &self.occupied
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Lists the fragments of an occupied leaf by the ranks of their copies, so that the order in which an edit cuts
    /// the copies changes nothing.
    #[inline]
    pub fn list_in<'a>(&'a self, code: u32, members: &mut Vec<&'a Fragment>) {
        members.clear();
        let (mut next, mut rank, mut is_sorted) = (self.latest[code as usize], u32::MAX, true);
        while let Some(fragment) = self.list.get(next as usize) {
            members.push(fragment);
            (is_sorted, rank, next) = (is_sorted & (fragment.rank <= rank), fragment.rank, fragment.earlier);
        }
        if !is_sorted {
            members.sort_by_key(|fragment| std::cmp::Reverse(fragment.rank));
        }
    }

    pub fn copy_of(&self, fragment: &Fragment) -> CopyId {
        self.copies[fragment.rank as usize]
    }

    /// Starts a region, and gives its copies with their ranks.
    pub fn begin<'a>(&mut self, index: &'a SceneIndex, place: &Place) -> Vec<(u32, Instance<'a>)> {
        let instances: Vec<_> = (0..).zip(index.instances(place.bounds)).collect();
        self.list.clear();
        self.corners.clear();
        self.occupied.reset(place.size());
        self.latest.resize(place.size().pow(3) as usize, NONE);
        self.copies = instances.iter().map(|(_, instance)| instance.id).collect();
        instances
    }

    /// Cuts what the copies have in the region, or only a `selection` of it.
    pub fn cut(
        &mut self,
        index: &SceneIndex,
        place: &Place,
        instances: &[(u32, Instance)],
        selection: Option<Selection>,
    ) {
        let (within, is_near) = (widened(place.bounds), selection.map(|selection| selection.is_near));
        let mut samples = Vec::new();
        for &(rank, instance) in instances {
            let handedness = instance.lattice_from_mesh.matrix3.determinant().signum() as f32;
            let (mut paint, first) = (None, self.list.len());
            instance.any_triangle(within, is_near, |vertices, [a, b, c]| {
                let corners = [place.to_own(a), place.to_own(b), place.to_own(c)];
                let Some(inside) = self.clipper.confine(&corners, place.size()) else { return false };
                let cross = (b - a).cross(c - a);
                let Some(normal) = cross.try_normalize() else { return false };
                let paint = paint.get_or_insert_with(|| Paint::new(&index.scene, instance.drawable));
                paint.enter(vertices, &corners);
                let normal = normal.as_vec3a() * handedness;
                inside.for_each_cell(|leaf, piece| {
                    let (code, start) = (morton::encode(leaf), self.corners.len());
                    if selection.is_some_and(|selection| !selection.leaves.contains(code)) {
                        return;
                    }
                    let Some((area, centroid)) = measure(piece, normal, &mut self.corners) else {
                        return self.corners.truncate(start);
                    };
                    samples.extend(paint.sample(piece, centroid, area));
                    let (corners, look) = (start as u32..self.corners.len() as u32, Look::CLEAR);
                    self.list.push(Fragment {
                        normal,
                        centroid,
                        look,
                        area,
                        corners,
                        rank,
                        code,
                        earlier: NONE,
                    });
                });
                false
            });
            paint.inspect(|paint| self.shade_and_link(first, paint, &mut samples));
        }
    }

    /// Gives the fragments from the `first` on their looks, and adds those that stop any light to their leaves' lists.
    fn shade_and_link(&mut self, first: usize, paint: &Paint, samples: &mut Vec<Sample>) {
        paint.shade(samples, self.list[first..].iter_mut().map(|fragment| &mut fragment.look));
        samples.clear();
        for (fragment, number) in self.list[first..].iter_mut().zip(first as u32..) {
            if fragment.look.opacity > 0.0 {
                let latest = std::mem::replace(&mut self.latest[fragment.code as usize], number);
                fragment.earlier = if self.occupied.insert(fragment.code) { NONE } else { latest };
            }
        }
    }
}

/// The area and the centroid of a convex piece, whose corners are added to `quads`.
#[inline(always)]
fn measure(piece: &[Vec3A], normal: Vec3A, quads: &mut Vec<Quad>) -> Option<(f32, Vec3A)> {
    let (a, last) = (piece[0], piece.len() - 1);
    let (mut twice_area, mut moment, mut at) = (Vec3A::ZERO, Vec3A::ZERO, 1);
    // A fan, two triangles at a time.
    while at < last {
        let [b, c, d] = [piece[at], piece[at + 1], piece[last.min(at + 2)]];
        let across = normal.cross(c - a);
        let [near, far] = [across.dot_into_vec(b - c).abs(), across.dot_into_vec(d - c).abs()];
        twice_area += near + far;
        moment += (a + c) * (near + far) + b * near + d * far;
        quads.push(Quad::new([a, b, c, d]));
        at += 2;
    }
    // No plane cuts more than √2 from a leaf: more than that, or NaN, comes of an overflow.
    let area = twice_area.x * 0.5;
    (LEAST_AREA..2.0).contains(&area).then(|| (area, moment / (3.0 * twice_area)))
}
