//! The algorithm itself: finish a square by one of the rules, or split it in four.

use std::ops::Range;

use glam::{DVec4, UVec2};
use rayon::prelude::*;

use super::{
    Rule,
    grid::{self, Area},
    polygon::{Polygon, PolygonId, Relation},
    project::View,
};

/// Squares wider than this many samples hand their quarters to other threads.
const PARALLEL_SIDE: u32 = 64;

/// Nearness that differs by less than this share is equal, and the scene's earlier polygon wins.
/// Without it, rounding would speckle two polygons that lie in one plane.
const TIE: f64 = 1e-9;

/// A square of the tree.
pub enum Node {
    /// In the order of [`Area::quarters`].
    Split(Box<[Node; 4]>),
    /// Under [`Rule::Single`] the polygon may cover only a part. Under any other it fills the square.
    Finished(Rule, Option<PolygonId>),
}

impl Node {
    const BACKGROUND: Self = Self::Finished(Rule::Empty, None);

    /// The finished squares under this one, which spans `area`, as far as they lie in `window`.
    pub fn leaves(&self, area: Area, window: Area) -> impl Iterator<Item = (Area, Rule, Option<PolygonId>)> {
        let mut pending = vec![(self, area)];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    (Self::Finished(rule, polygon), area) => {
                        return Some((area.intersection(window)?, *rule, *polygon));
                    }
                    (Self::Split(children), area) => pending.extend(
                        children
                            .iter()
                            .zip(area.quarters())
                            .filter(|(_, quarter)| quarter.intersection(window).is_some()),
                    ),
                }
            }
        })
    }
}

/// A polygon that may be seen in a square.
#[derive(Clone, Copy)]
struct Candidate {
    id: PolygonId,
    /// Once it surrounds a square it surrounds every part of it, and is not tested again.
    surrounds: bool,
}

pub fn subdivide(view: &View) -> Node {
    let list: Vec<_> =
        (0..view.polygons.len() as u32).map(|i| Candidate { id: PolygonId(i), surrounds: false }).collect();
    let everything = 0..list.len();
    Solver { view, lists: list }.solve(view.grid.root(), everything)
}

/// One thread's descent.
struct Solver<'a> {
    view: &'a View<'a>,
    /// The lists of the squares on the way down, end to end. Each keeps the scene's order.
    lists: Vec<Candidate>,
}

impl<'a> Solver<'a> {
    fn polygon(&self, candidate: Candidate) -> &'a Polygon {
        self.view.polygon(candidate.id)
    }

    /// `inherited` is where the parent's list lies in `lists`.
    fn solve(&mut self, square: Area, inherited: Range<usize>) -> Node {
        let Some(visible) = square.intersection(self.view.grid.picture()) else { return Node::BACKGROUND };
        if square.size() == UVec2::ONE {
            return Node::Finished(Rule::Sample, self.nearest_at(square.min, inherited));
        }
        let start = self.lists.len();
        self.push_touching(visible, inherited);
        let node = match self.lists[start..] {
            [] => Node::BACKGROUND,
            [only] if self.is_solid(only) => Node::Finished(Rule::Surrounded, Some(only.id)),
            [only] => Node::Finished(Rule::Single, Some(only.id)),
            _ => {
                self.drop_hidden(visible, start);
                match self.lists[start..] {
                    [nearest] => Node::Finished(Rule::Nearest, Some(nearest.id)),
                    _ => self.split(square, start..self.lists.len()),
                }
            }
        };
        self.lists.truncate(start);
        node
    }

    fn split(&mut self, square: Area, list: Range<usize>) -> Node {
        let quarters = square.quarters();
        if square.size().x <= PARALLEL_SIDE {
            return Node::Split(Box::new(quarters.map(|quarter| self.solve(quarter, list.clone()))));
        }
        let (view, list) = (self.view, &self.lists[list]);
        let mut children = Box::new([Node::BACKGROUND; 4]);
        children.par_iter_mut().zip(quarters).for_each(|(child, quarter)| {
            *child = Solver { view, lists: list.to_vec() }.solve(quarter, 0..list.len());
        });
        Node::Split(children)
    }

    /// Starts a new list with the inherited polygons that are not disjoint from the square.
    fn push_touching(&mut self, square: Area, inherited: Range<usize>) {
        let corners = square.in_steps();
        for index in inherited {
            let candidate = self.lists[index];
            let relation = match candidate.surrounds {
                true => Relation::Surrounding,
                false => self.polygon(candidate).outline.relation(corners),
            };
            if relation != Relation::Disjoint {
                self.lists.push(Candidate { surrounds: relation == Relation::Surrounding, ..candidate });
            }
        }
    }

    /// Whether it fills the whole square, with no holes.
    fn is_solid(&self, candidate: Candidate) -> bool {
        candidate.surrounds && !self.polygon(candidate).masked
    }

    /// Shortens the last list by whatever its nearest surrounding polygon hides.
    fn drop_hidden(&mut self, square: Area, start: usize) {
        let [min, max] = square.in_steps().map(|corner| corner.as_dvec2());
        let corners = [min, min.with_x(max.x), min.with_y(max.y), max];
        let at_corners = |polygon: &Polygon| DVec4::from(corners.map(|corner| polygon.plane_at(corner)));

        let solid = self.lists[start..].iter().filter(|&&candidate| self.is_solid(candidate));
        let Some((cover, front)) = solid
            .map(|&candidate| (candidate.id, at_corners(self.polygon(candidate))))
            .reduce(|best, next| if beats(next.1.element_sum(), best.1.element_sum()) { next } else { best })
        else {
            return;
        };

        let mut end = start;
        for index in start..self.lists.len() {
            let candidate = self.lists[index];
            let polygon = self.polygon(candidate);
            // A plane that runs on past its polygon can pass in front, though the polygon is all behind.
            let hidden = |limit: DVec4| {
                polygon.nearest < limit.min_element() || at_corners(polygon).cmplt(limit).all()
            };
            let tie = front.abs() * if candidate.id > cover { TIE } else { -TIE };
            if candidate.id == cover || !hidden(front + tie) {
                self.lists[end] = candidate;
                end += 1;
            }
        }
        self.lists.truncate(end);
    }

    fn nearest_at(&self, sample: UVec2, list: Range<usize>) -> Option<PolygonId> {
        let center = grid::center(sample).as_dvec2();
        let mut best: Option<(PolygonId, f64)> = None;
        for &candidate in &self.lists[list] {
            let polygon = self.polygon(candidate);
            let nearness = polygon.nearness(center);
            if best.is_none_or(|(_, best)| beats(nearness, best))
                && (self.is_solid(candidate) || self.view.covers(polygon, sample))
            {
                best = Some((candidate.id, nearness));
            }
        }
        best.map(|(id, _)| id)
    }
}

/// Whether a later polygon's nearness wins against an earlier one's.
fn beats(later: f64, earlier: f64) -> bool {
    later > earlier + earlier.abs() * TIE
}
