//! Exact division of a triangle among the cells of a grid.
//!
//! The triangle is first cut down to the grid in double precision, so that grids side by side agree on which has
//! what. The rest is near the origin, where single precision is enough.

use glam::{BVec3A, DVec3, UVec3, Vec3A};

/// A triangle cut by a box has at most nine corners; the rest is room for rounding.
const MAX_CORNERS: usize = 12;
/// A piece grows both ways from the middle of its room, and each sweep can give it two more corners.
const HALF_ROOM: usize = MAX_CORNERS + 8;

#[derive(Default)]
struct Polygon {
    corners: [DVec3; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    /// Becomes the part of `whole` on one `side`, 1 or −1, of a plane across an axis.
    fn keep<const AXIS: usize>(&mut self, whole: &Self, plane: f64, side: f64) {
        let (corners, mut len) = (&whole.corners[..whole.len], 0);
        let mut previous = corners.last().copied().unwrap_or_default();
        for &corner in corners {
            let (from, to) = (previous[AXIS] - plane, corner[AXIS] - plane);
            let mut cut = previous + (corner - previous) * (from / (from - to));
            cut[AXIS] = plane;
            // Writes first and counts after, because whether a corner is wanted cannot be predicted.
            for (is_wanted, point) in [(from * to < 0.0, cut), (to * side >= 0.0, corner)] {
                self.corners[len] = point;
                len = (len + usize::from(is_wanted)).min(MAX_CORNERS - 1);
            }
            previous = corner;
        }
        self.len = len;
    }
}

/// Cuts the first polygon down to `0..size` along an axis. Tells whether anything is left.
fn confine<const AXIS: usize>([polygon, spare]: &mut [&mut Polygon; 2], size: f64) -> bool {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for corner in &polygon.corners[..polygon.len] {
        low = if corner[AXIS] < low { corner[AXIS] } else { low };
        high = if corner[AXIS] > high { corner[AXIS] } else { high };
    }
    if high < 0.0 || low >= size {
        return false;
    }
    for (is_crossed, plane, side) in [(low < 0.0, 0.0, 1.0), (high > size, size, -1.0)] {
        if is_crossed {
            spare.keep::<AXIS>(polygon, plane, side);
            std::mem::swap(polygon, spare);
        }
    }
    polygon.len >= 3
}

/// Gives the parts of a convex polygon in the unit slabs of an axis, by walking up both of its sides at once.
/// Slabs are half open.
struct Sweep<'a, const AXIS: usize> {
    corners: &'a [Vec3A],
    /// The next slab, and the one after the polygon's last.
    slab: u32,
    end: u32,
    /// On each side, the last corner that has been passed, and where the last part ended.
    passed: [usize; 2],
    cuts: Option<[Vec3A; 2]>,
    room: &'a mut [Vec3A; 2 * HALF_ROOM],
}

impl<'a, const AXIS: usize> Sweep<'a, AXIS> {
    /// The polygon lies within the `span` of cells, from the first to the last.
    #[inline(always)]
    fn new(corners: &'a [Vec3A], span: [UVec3; 2], room: &'a mut [Vec3A; 2 * HALF_ROOM]) -> Self {
        let (mut slab, mut last, mut lowest) = (span[0][AXIS], span[1][AXIS], 0);
        if slab != last {
            let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
            for (number, &corner) in corners.iter().enumerate() {
                lowest = if corner[AXIS] < low[AXIS] { number } else { lowest };
                (low, high) = (low.min(corner), high.max(corner));
            }
            let [first, end] = cells_between(low, high);
            (slab, last) = (first[AXIS].min(last), end[AXIS].min(last));
        }
        Self { corners, slab, end: last + 1, passed: [lowest; 2], cuts: None, room }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<(u32, &[Vec3A])> {
        let (slab, corners) = (self.slab, self.corners);
        self.slab += 1;
        if slab >= self.end {
            return None;
        }
        let is_last = self.slab == self.end;
        if is_last && self.cuts.is_none() {
            return Some((slab, corners));
        }
        let after = |at: usize| if at + 1 == corners.len() { 0 } else { at + 1 };
        let before = |at: usize| if at == 0 { corners.len() - 1 } else { at - 1 };
        let ([mut left, mut right], room) = (self.passed, &mut *self.room);
        let (mut start, mut end) = (HALF_ROOM - usize::from(self.cuts.is_some()), HALF_ROOM + 1);
        [room[HALF_ROOM - 1], room[HALF_ROOM]] = self.cuts.unwrap_or([corners[left]; 2]);
        if is_last {
            while after(right) != left {
                right = after(right);
                (room[end], end) = (corners[right], end + 1);
            }
            return Some((slab, &room[start..end]));
        }
        // A corner lies beyond this plane, so both walks end.
        let plane = self.slab as f32;
        while corners[after(right)][AXIS] <= plane {
            right = after(right);
            (room[end], end) = (corners[right], end + 1);
        }
        while corners[before(left)][AXIS] <= plane {
            (left, start) = (before(left), start - 1);
            room[start] = corners[left];
        }
        let cut = |from: Vec3A, to: Vec3A| {
            let point = from + (to - from) * ((plane - from[AXIS]) / (to[AXIS] - from[AXIS]));
            Vec3A::select(BVec3A::new(AXIS == 0, AXIS == 1, AXIS == 2), Vec3A::splat(plane), point)
        };
        let cuts = [cut(corners[left], corners[before(left)]), cut(corners[right], corners[after(right)])];
        [room[start - 1], room[end]] = cuts;
        (self.passed, self.cuts) = ([left, right], Some(cuts));
        Some((slab, &room[start - 1..=end]))
    }
}

/// The first and the last cell that a box reaches into. One that it only touches with its upper face is left out.
#[inline(always)]
fn cells_between(low: Vec3A, high: Vec3A) -> [UVec3; 2] {
    let whole = |point: Vec3A| UVec3::from_slice(&super::lanes::truncated(bytemuck::cast(point)));
    // The product is the next number below.
    let below = high * (1.0 - 0.5 * f32::EPSILON);
    [whole(low), whole(below.max(low))]
}

/// Room for the pieces, kept from one triangle to the next.
pub struct Clipper {
    polygons: [Polygon; 2],
    inside: [Vec3A; MAX_CORNERS],
    rooms: [[Vec3A; 2 * HALF_ROOM]; 3],
}

impl Default for Clipper {
    fn default() -> Self {
        let (inside, rooms) = ([Vec3A::ZERO; _], [[Vec3A::ZERO; _]; _]);
        Self { polygons: Default::default(), inside, rooms }
    }
}

/// The part of a triangle that lies in a grid.
pub struct Inside<'a> {
    corners: &'a [Vec3A],
    cells: u32,
    rooms: &'a mut [[Vec3A; 2 * HALF_ROOM]; 3],
}

impl Clipper {
    /// What `triangle` has in a grid of unit cells, `cells` on a side.
    #[inline]
    pub fn confine(&mut self, triangle: &[DVec3; 3], cells: u32) -> Option<Inside<'_>> {
        let ([a, b, c], size) = (*triangle, f64::from(cells));
        let mut corners = &triangle[..];
        if a.min(b).min(c).min_element() < 0.0 || a.max(b).max(c).max_element() >= size {
            let mut both = self.polygons.each_mut();
            both[0].corners[..3].copy_from_slice(triangle);
            both[0].len = 3;
            (confine::<0>(&mut both, size) && confine::<1>(&mut both, size) && confine::<2>(&mut both, size))
                .then_some(())?;
            let [polygon, _] = both;
            corners = &polygon.corners[..polygon.len];
        }
        for (near, corner) in self.inside.iter_mut().zip(corners) {
            *near = corner.as_vec3a().clamp(Vec3A::ZERO, Vec3A::splat(size as f32));
        }
        Some(Inside { corners: &self.inside[..corners.len()], cells, rooms: &mut self.rooms })
    }
}

impl Inside<'_> {
    /// Visits each cell that it overlaps, with the convex piece that lies there.
    #[inline]
    pub fn for_each_cell(self, mut visit: impl FnMut(UVec3, &[Vec3A])) {
        let around = |(low, high): (Vec3A, Vec3A), &corner: &Vec3A| (low.min(corner), high.max(corner));
        let (low, high) = self.corners.iter().fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), around);
        let span = cells_between(low, high).map(|cell| cell.min(UVec3::splat(self.cells - 1)));
        let [along_x, along_y, along_z] = self.rooms;
        let mut slices = Sweep::<0>::new(self.corners, span, along_x);
        while let Some((x, slice)) = slices.next() {
            let mut columns = Sweep::<1>::new(slice, span, along_y);
            while let Some((y, column)) = columns.next() {
                let mut pieces = Sweep::<2>::new(column, span, along_z);
                while let Some((z, piece)) = pieces.next() {
                    visit(UVec3::new(x, y, z), piece);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    fn area(corners: &[Vec3A]) -> f32 {
        corners[1..]
            .windows(2)
            .map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]).length() / 2.0)
            .sum()
    }

    #[test]
    fn the_pieces_in_eight_grids_lie_in_their_cells_and_add_up_to_the_triangle() {
        let (mut random, mut clipper) = (Random::new(1), Clipper::default());
        for case in 0..3000 {
            // Every third has its corners on the planes between cells.
            let corner = |point: DVec3| if case % 3 == 0 { point.round() } else { point };
            let triangle =
                [(); 3].map(|()| corner((random.direction() * random.between(0.0, 3.4)).as_dvec3()));
            let mut sum = 0.0;
            for grid in 0..8 {
                let shift = crate::math::morton::child_offset(grid).as_dvec3() * 4.0;
                let Some(inside) = clipper.confine(&triangle.map(|corner| corner + shift), 4) else {
                    continue;
                };
                inside.for_each_cell(|cell, piece| {
                    let off_center = |&corner: &Vec3A| (corner - cell.as_vec3a() - 0.5).abs().max_element();
                    assert!(
                        cell.max_element() < 4 && piece.iter().all(|corner| off_center(corner) < 0.50001)
                    );
                    sum += area(piece);
                });
            }
            assert!((sum - area(&triangle.map(|corner| corner.as_vec3a()))).abs() < 1e-4, "case {case}");
        }
    }
}
