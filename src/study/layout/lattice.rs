//! Rows of level cells, which may be turned about Y. World X and Z are the two axes of its points.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::math::{Aabb, Bounds, bvh::Bvh};

/// The least and the greatest coordinates of some points.
pub fn extent(points: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    points
        .into_iter()
        .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[min, max], point| [min.min(point), max.max(point)])
}

/// For each of the `areas`, the items that may reach into it, in order. Each item lies among its `points`.
pub fn touching<'a, T, const N: usize>(
    areas: &[[DVec2; 2]],
    items: &'a [T],
    points: impl Fn(&T) -> [DVec2; N],
) -> Vec<Vec<&'a T>> {
    let aabb = |[min, max]: [DVec2; 2]| Aabb::from(Bounds { min: min.extend(0.0), max: max.extend(0.0) });
    let boxes: Vec<_> = areas.iter().copied().map(aabb).collect();
    let tree = Bvh::new(boxes.len(), |area| boxes[area as usize]);
    let mut found = vec![Vec::new(); areas.len()];
    for item in items {
        let own = aabb(extent(points(item)));
        tree.visit(
            |node| node.touches(own),
            |area, _| {
                if boxes[area as usize].touches(own) {
                    found[area as usize].push(item);
                }
            },
        );
    }
    found
}

/// A point's coordinates along the unit vector `axis`, and across it.
pub fn along(axis: DVec2, point: DVec2) -> DVec2 {
    DVec2::new(axis.dot(point), axis.perp_dot(point))
}

#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    /// The unit direction of its rows.
    pub axis: DVec2,
    /// These two are measured [`along`] the axis.
    pub corner: DVec2,
    pub cell: DVec2,
    pub counts: UVec2,
}

impl Lattice {
    pub fn cell_count(&self) -> usize {
        self.counts.x as usize * self.counts.y as usize
    }

    pub fn index(&self, cell: UVec2) -> usize {
        cell.y as usize * self.counts.x as usize + cell.x as usize
    }

    pub fn cell(&self, index: usize) -> UVec2 {
        UVec2::new(index as u32 % self.counts.x, index as u32 / self.counts.x)
    }

    /// The point that is so many cells from its corner.
    pub fn point(&self, cells: DVec2) -> DVec2 {
        self.axis.rotate(self.corner + cells * self.cell)
    }

    pub fn center(&self, index: usize) -> DVec2 {
        self.point(self.cell(index).as_dvec2() + 0.5)
    }

    fn place(&self, point: DVec2) -> DVec2 {
        (along(self.axis, point) - self.corner) / self.cell
    }

    /// The cell that holds a point.
    pub fn at(&self, point: DVec2) -> Option<usize> {
        let place = self.place(point);
        (place.min_element() >= 0.0 && place.cmplt(self.counts.as_dvec2()).all())
            .then(|| self.index(place.as_uvec2()))
    }

    /// The cell that is so many steps from another.
    pub fn beside(&self, index: usize, steps: [i32; 2]) -> Option<usize> {
        let cell = self.cell(index).checked_add_signed(steps.into())?;
        cell.cmplt(self.counts).all().then(|| self.index(cell))
    }

    /// The cells whose middles lie in the box around `points`, or within `reach` of it.
    fn around<const N: usize>(&self, points: [DVec2; N], reach: f64) -> impl Iterator<Item = usize> {
        let [min, max] = extent(points.map(|point| self.place(point) - 0.5));
        let first = (min - reach / self.cell).ceil().as_uvec2();
        let end = ((max + reach / self.cell).floor() + 1.0).as_uvec2().min(self.counts);
        (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| self.index(UVec2::new(x, y))))
    }

    /// The cells whose middles are nearer to a line than `reach`.
    pub fn near(&self, ends @ [from, to]: [DVec2; 2], reach: f64) -> impl Iterator<Item = usize> {
        self.around(ends, reach).filter(move |&index| {
            let (offset, line) = (self.center(index) - from, to - from);
            let share = offset.dot(line) / line.length_squared().max(f64::MIN_POSITIVE);
            offset.distance(line * share.clamp(0.0, 1.0)) < reach
        })
    }

    /// The cells whose middles lie over or under a triangle or its edge, each with the triangle's Y there.
    pub fn across(&self, corners: [DVec3; 3]) -> impl Iterator<Item = (usize, f64)> {
        const EDGE: f64 = 1e-9;
        let flat @ [a, b, c] = corners.map(|corner| corner.xz());
        let (turn, heights) = ((b - a).perp_dot(c - a), DVec3::from(corners.map(|corner| corner.y)));
        self.around(flat, EDGE).take_while(move |_| turn.abs() > EDGE * EDGE).filter_map(move |index| {
            let point = self.center(index);
            let weights = DVec3::from(
                [[b, c], [c, a], [a, b]].map(|[from, to]| (to - from).perp_dot(point - from) / turn),
            );
            (weights.min_element() > -EDGE).then(|| (index, weights.dot(heights)))
        })
    }
}
