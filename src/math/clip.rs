//! Exact division of a triangle among the cells of a grid, by cutting it along the grid's planes.

use glam::{DVec3, UVec3};

/// A triangle cut by a box has at most nine corners; the rest is room for rounding.
const MAX_CORNERS: usize = 12;

#[derive(Clone, Copy)]
struct Polygon {
    corners: [DVec3; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    const EMPTY: Self = Self { corners: [DVec3::ZERO; MAX_CORNERS], len: 0 };

    fn corners(&self) -> &[DVec3] {
        &self.corners[..self.len]
    }

    fn push(&mut self, corner: DVec3) {
        if self.len < MAX_CORNERS {
            self.corners[self.len] = corner;
            self.len += 1;
        }
    }

    fn split<const AXIS: usize>(&self, plane: f64, below: &mut Self, above: &mut Self) {
        (below.len, above.len) = (0, 0);
        let Some(mut previous) = self.corners().last().copied() else { return };
        for &corner in self.corners() {
            let (from, to) = (previous[AXIS] - plane, corner[AXIS] - plane);
            if from * to < 0.0 {
                let mut cut = previous + (corner - previous) * (from / (from - to));
                cut[AXIS] = plane;
                below.push(cut);
                above.push(cut);
            }
            if to <= 0.0 {
                below.push(corner);
            }
            if to >= 0.0 {
                above.push(corner);
            }
            previous = corner;
        }
    }

    /// Visits the part in each unit slab `0..cells` along one axis. Slabs are half open.
    fn for_each_slab<const AXIS: usize>(&self, cells: u32, mut visit: impl FnMut(u32, &Self)) {
        let along = self.corners().iter().map(|corner| corner[AXIS]);
        let (low, high) = along.fold((f64::INFINITY, f64::NEG_INFINITY), |(l, h), v| (l.min(v), h.max(v)));
        if high < 0.0 || low >= f64::from(cells) {
            return;
        }
        let first = low as u32;
        if low >= 0.0 && high <= f64::from(first + 1) {
            return visit(first, self);
        }
        let (mut piece, mut one, mut other) = (Self::EMPTY, *self, Self::EMPTY);
        let (mut rest, mut spare) = (&mut one, &mut other);
        if low < 0.0 {
            self.split::<AXIS>(0.0, &mut piece, rest);
        }
        for slab in first..cells {
            if rest.len < 3 {
                return;
            }
            if high <= f64::from(slab + 1) {
                return visit(slab, rest);
            }
            rest.split::<AXIS>(f64::from(slab + 1), &mut piece, spare);
            std::mem::swap(&mut rest, &mut spare);
            if piece.len >= 3 {
                visit(slab, &piece);
            }
        }
    }
}

/// Visits each unit cell of a grid, `cells` on a side, that `triangle` overlaps, with the convex
/// piece that lies in it.
pub fn for_each_cell(triangle: [DVec3; 3], cells: u32, mut visit: impl FnMut(UVec3, &[DVec3])) {
    let [a, b, c] = triangle;
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let cell = low.as_uvec3();
    if low.min_element() >= 0.0 && cell == high.as_uvec3() && cell.max_element() < cells {
        return visit(cell, &triangle);
    }
    let mut polygon = Polygon::EMPTY;
    triangle.into_iter().for_each(|corner| polygon.push(corner));
    polygon.for_each_slab::<0>(cells, |x, slice| {
        slice.for_each_slab::<1>(cells, |y, column| {
            column.for_each_slab::<2>(cells, |z, piece| visit(UVec3::new(x, y, z), piece.corners()));
        });
    });
}
