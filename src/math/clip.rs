//! Exact division of a triangle among the cells of a grid, by cutting it along the grid's planes.

use glam::{DVec3, UVec3};

/// A triangle cut by a box has at most nine corners; the rest is room for rounding.
const MAX_CORNERS: usize = 12;

#[derive(Default)]
struct Polygon {
    corners: [DVec3; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    fn corners(&self) -> &[DVec3] {
        &self.corners[..self.len]
    }

    /// Writes first and counts after, because whether a corner is wanted cannot be predicted.
    fn push_if(&mut self, wanted: bool, corner: DVec3) {
        self.corners[self.len] = corner;
        self.len = (self.len + usize::from(wanted)).min(MAX_CORNERS - 1);
    }
}

fn split<const AXIS: usize>(corners: &[DVec3], plane: f64, below: &mut Polygon, above: &mut Polygon) {
    (below.len, above.len) = (0, 0);
    let Some(mut previous) = corners.last() else { return };
    for corner in corners {
        let (from, to) = (previous[AXIS] - plane, corner[AXIS] - plane);
        let mut cut = previous + (corner - previous) * (from / (from - to));
        cut[AXIS] = plane;
        below.push_if(from * to < 0.0, cut);
        above.push_if(from * to < 0.0, cut);
        below.push_if(to <= 0.0, *corner);
        above.push_if(to >= 0.0, *corner);
        previous = corner;
    }
}

/// Visits the part of a convex polygon in each unit slab `0..cells` of an axis. Slabs are half open.
fn for_each_slab<const AXIS: usize>(
    corners: &[DVec3],
    cells: u32,
    [piece, rest, spare]: &mut [Polygon; 3],
    mut visit: impl FnMut(u32, &[DVec3]),
) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for corner in corners {
        low = if corner[AXIS] < low { corner[AXIS] } else { low };
        high = if corner[AXIS] > high { corner[AXIS] } else { high };
    }
    if high < 0.0 || low >= f64::from(cells) {
        return;
    }
    let mut slab = low as u32;
    if low >= 0.0 && high <= f64::from(slab + 1) {
        return visit(slab, corners);
    }
    let (mut rest, mut spare) = (rest, spare);
    if low < 0.0 {
        split::<AXIS>(corners, 0.0, piece, rest);
    } else {
        split::<AXIS>(corners, f64::from(slab + 1), piece, rest);
        if piece.len >= 3 {
            visit(slab, piece.corners());
        }
        slab += 1;
    }
    while slab < cells && rest.len >= 3 {
        if high <= f64::from(slab + 1) {
            return visit(slab, rest.corners());
        }
        split::<AXIS>(rest.corners(), f64::from(slab + 1), piece, spare);
        std::mem::swap(&mut rest, &mut spare);
        if piece.len >= 3 {
            visit(slab, piece.corners());
        }
        slab += 1;
    }
}

/// Room for the pieces along each axis, kept from one triangle to the next.
#[derive(Default)]
pub struct Clipper([[Polygon; 3]; 3]);

impl Clipper {
    /// Visits each unit cell of a grid, `cells` on a side, that `triangle` overlaps, with the
    /// convex piece that lies in it.
    pub fn for_each_cell(
        &mut self,
        triangle: &[DVec3; 3],
        cells: u32,
        mut visit: impl FnMut(UVec3, &[DVec3]),
    ) {
        let [along_x, along_y, along_z] = &mut self.0;
        for_each_slab::<0>(triangle, cells, along_x, |x, slice| {
            for_each_slab::<1>(slice, cells, along_y, |y, column| {
                for_each_slab::<2>(column, cells, along_z, |z, piece| visit(UVec3::new(x, y, z), piece));
            });
        });
    }
}
