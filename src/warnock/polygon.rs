//! A convex polygon on the screen, and how it lies against a square or a point.

use glam::{DVec2, DVec3, IVec2};

/// How a polygon lies against a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Disjoint,
    Contained,
    Overlapping,
    Surrounding,
}

/// A convex polygon's corners in steps, clockwise on the screen.
#[derive(Debug)]
pub struct Outline {
    pub min: IVec2,
    pub max: IVec2,
    corners: Corners,
}

/// Nearly every polygon is a triangle, and needs no allocation.
#[derive(Debug)]
enum Corners {
    Triangle([IVec2; 3]),
    More(Box<[IVec2]>),
}

impl Outline {
    /// `None` if the corners do not enclose an area, clockwise.
    pub fn new(corners: &[IVec2]) -> Option<Self> {
        let (min, max) =
            corners.iter().fold((IVec2::MAX, IVec2::MIN), |(min, max), &p| (min.min(p), max.max(p)));
        let corners = match *corners {
            [a, b, c] => (side(a, b, c) > 0).then_some(Corners::Triangle([a, b, c]))?,
            _ => Corners::More(without_dents(corners.to_vec())?.into()),
        };
        Some(Self { min, max, corners })
    }

    fn edges(&self) -> impl Iterator<Item = (IVec2, IVec2)> {
        let corners: &[IVec2] = match &self.corners {
            Corners::Triangle(corners) => corners,
            Corners::More(corners) => corners,
        };
        corners.iter().scan(corners[corners.len() - 1], |from, &to| Some((std::mem::replace(from, to), to)))
    }

    /// Compares with the square between two corners. A polygon that only touches its edge is disjoint.
    pub fn relation(&self, [min, max]: [IVec2; 2]) -> Relation {
        if self.max.cmple(min).any() || self.min.cmpge(max).any() {
            return Relation::Disjoint;
        }
        if self.min.cmpge(min).all() && self.max.cmple(max).all() && (self.min, self.max) != (min, max) {
            return Relation::Contained;
        }
        let mut relation = Relation::Surrounding;
        for (from, to) in self.edges() {
            // Only two corners matter: the one furthest inside this edge, and the one opposite.
            let inward = (to - from).perp().cmpgt(IVec2::ZERO);
            if side(from, to, IVec2::select(inward, max, min)) <= 0 {
                return Relation::Disjoint;
            }
            if side(from, to, IVec2::select(inward, min, max)) < 0 {
                relation = Relation::Overlapping;
            }
        }
        relation
    }

    /// The edge through which the way between two points first leaves it, as the coefficients of a
    /// line over (x, y, 1), and the point where it does.
    pub fn exit(&self, start: IVec2, end: IVec2) -> Option<(DVec3, DVec2)> {
        let crossings = self.edges().filter_map(|(from, to)| {
            let [inside, outside] = [start, end].map(|point| side(from, to, point) as f64);
            let normal = (to - from).perp().as_dvec2();
            (outside <= 0.0 && inside > outside)
                .then(|| (inside / (inside - outside), normal.extend(-normal.dot(from.as_dvec2()))))
        });
        let (share, line) = crossings.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((line, start.as_dvec2().lerp(end.as_dvec2(), share)))
    }

    /// A point on an edge is inside if that is a top or left edge, as on a GPU. So of two polygons
    /// that share an edge, exactly one holds it.
    pub fn holds(&self, point: IVec2) -> bool {
        point.cmpge(self.min).all()
            && point.cmple(self.max).all()
            && self.edges().all(|(from, to)| {
                let top_or_left = to.y < from.y || (to.y == from.y && to.x > from.x);
                side(from, to, point) + i64::from(top_or_left) > 0
            })
    }
}

/// Positive if `point` is to the right of the way from `from` to `to`, on a screen whose y runs down.
fn side(from: IVec2, to: IVec2, point: IVec2) -> i64 {
    let (along, out) = (to - from, point - from);
    i64::from(along.x) * i64::from(out.y) - i64::from(along.y) * i64::from(out.x)
}

/// Rounding can dent a clipped polygon. Removing a dent only adds to it, so no crack opens.
fn without_dents(mut corners: Vec<IVec2>) -> Option<Vec<IVec2>> {
    while corners.len() >= 3 {
        let at = |i: usize| corners[i % corners.len()];
        match (0..corners.len()).find(|&i| side(at(i), at(i + 1), at(i + 2)) <= 0) {
            Some(before) => corners.remove((before + 1) % corners.len()),
            None => return Some(corners),
        };
    }
    None
}

/// An index into a view's polygons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PolygonId(pub u32);

/// The part of a triangle that lies beyond the near plane.
///
/// Depths are compared as *nearness*, which is linear across the screen: one over the depth in
/// perspective, and its negative in an orthographic view.
#[derive(Debug)]
pub struct Polygon {
    pub outline: Outline,
    /// Nearness at a point in steps is this, dotted with (x, y, 1).
    pub plane: DVec3,
    /// The least and the greatest nearness of any corner.
    pub farthest: f64,
    pub nearest: f64,
    /// Whether an alpha mask may cut holes in it.
    pub masked: bool,
    /// Whether its back is the side seen.
    pub from_behind: bool,
    /// Which copy of which object it is from, and which triangle of the mesh.
    pub instance: u32,
    pub triangle: u32,
}

impl Polygon {
    /// The nearness of the polygon's plane, also outside the polygon.
    pub fn plane_at(&self, point: DVec2) -> f64 {
        self.plane.dot(point.extend(1.0))
    }

    /// The nearness of the polygon itself. Its outline is rounded, so seen almost edge on it can
    /// hold a point at which the plane is already far away.
    pub fn nearness(&self, point: DVec2) -> f64 {
        self.plane_at(point).max(self.farthest).min(self.nearest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(corners: &[[i32; 2]]) -> Option<Outline> {
        Outline::new(&corners.iter().copied().map(IVec2::from).collect::<Vec<_>>())
    }

    #[test]
    fn a_polygon_has_one_of_four_relations_to_a_square() {
        let cases: [(&[[i32; 2]], _); 7] = [
            (&[[-5, -5], [40, -5], [-5, 40]], Relation::Surrounding),
            (&[[0, 0], [10, 0], [10, 10], [0, 10]], Relation::Surrounding),
            (&[[2, 2], [8, 2], [2, 8]], Relation::Contained),
            (&[[5, 5], [30, 5], [5, 30]], Relation::Overlapping),
            (&[[-9, 4], [30, 4], [30, 6]], Relation::Overlapping),
            (&[[10, 0], [20, 0], [10, 10]], Relation::Disjoint),
            (&[[30, -5], [30, 30], [-5, 30]], Relation::Disjoint),
        ];
        for (corners, expected) in cases {
            let square = [IVec2::ZERO, IVec2::splat(10)];
            assert_eq!(outline(corners).unwrap().relation(square), expected, "{corners:?}");
        }
    }

    #[test]
    fn exactly_one_polygon_of_a_fan_holds_each_point_even_on_edges_and_at_the_hub() {
        let rim = [[4, 0], [4, 4], [0, 4], [-4, 4], [-4, 0], [-4, -4], [0, -4], [4, -4], [4, 0]];
        let fan: Vec<_> = rim.windows(2).map(|pair| outline(&[[0, 0], pair[0], pair[1]]).unwrap()).collect();
        for point in (-3..=3).flat_map(|y| (-3..=3).map(move |x| IVec2::new(x, y))) {
            assert_eq!(fan.iter().filter(|blade| blade.holds(point)).count(), 1, "{point}");
        }
    }

    #[test]
    fn a_short_edge_that_rounding_has_turned_cuts_nothing_off() {
        let dented = outline(&[[0, 0], [100, 0], [99, 1], [100, 100], [100, 100], [0, 100]]).unwrap();
        assert!(dented.holds(IVec2::new(90, 90)));
        assert!(outline(&[[0, 0], [5, 5], [9, 9]]).is_none());
    }
}
