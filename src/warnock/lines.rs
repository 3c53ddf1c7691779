//! The visible lines alone: silhouettes, creases, and where objects meet.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2, Vec2};

use super::{
    Subdivision,
    borders::{HEADINGS, Samples, sides},
    grid::{self, STEPS},
    polygon::Polygon,
};

/// Faces that meet at more than 30° make a crease.
const CREASE_COSINE: f64 = 0.866;
/// Parallel faces that lie more than this many samples' widths apart make a step.
const STEP_WIDTHS: f64 = 2.0;

impl Samples<'_> {
    /// In the camera's space: the point that a sample shows, the normal there, and a sample's width.
    fn facet(&self, polygon: &Polygon, sample: IVec2) -> (DVec3, DVec3, f64) {
        let (center, lens) = (grid::center(sample.as_uvec2()).as_dvec2(), &self.view.lens);
        let [point, right, below] = [DVec2::ZERO, DVec2::X, DVec2::Y]
            .map(|step| lens.unproject(center + step, polygon.plane_at(center + step)));
        let beside = lens.unproject(center + DVec2::X * f64::from(STEPS), polygon.plane_at(center));
        (point, (right - point).cross(below - point).normalize_or_zero(), point.distance(beside))
    }

    fn has_line_between(&self, [a, b]: [IVec2; 2]) -> bool {
        if self.id(a) == self.id(b) {
            return false;
        }
        let Some((first, second)) =
            self.polygon(a).zip(self.polygon(b)).filter(|(a, b)| a.instance == b.instance)
        else {
            return true;
        };
        let ((from, normal, width), (to, other, _)) = (self.facet(first, a), self.facet(second, b));
        normal.dot(other) < CREASE_COSINE
            || normal.dot(to - from).abs().min(other.dot(to - from).abs()) > STEP_WIDTHS * width
    }
}

impl Subdivision<'_> {
    /// The visible lines, each as points in pixels from the top left. A line ends where it meets others.
    pub(crate) fn lines(&self) -> Vec<Vec<Vec2>> {
        let samples = Samples::new(self);
        // For each point of the lattice that lines pass, a bit for each heading that one leaves by.
        let mut ways = BTreeMap::<[i32; 2], u8>::new();
        for (at, way) in samples.all().flat_map(|at| [(at, 0), (at, 1)]) {
            let pair = sides(at, HEADINGS[way]);
            if pair.iter().all(|&sample| samples.contains(sample)) && samples.has_line_between(pair) {
                *ways.entry(at.into()).or_default() |= 1 << way;
                *ways.entry((at + HEADINGS[way]).into()).or_default() |= 4 << way;
            }
        }
        let (mut left, mut lines) = (ways.clone(), Vec::new());
        let is_end = |at: &[i32; 2]| ways[at].count_ones() != 2;
        // Lines are walked from their ends first. Whatever is then left is a closed loop.
        for &start in ways.keys().filter(|at| is_end(at)).chain(ways.keys()) {
            while left[&start] != 0 {
                let mut walk = vec![IVec2::from(start)];
                while let Some(&at) = walk
                    .last()
                    .filter(|at| left[&at.to_array()] != 0 && (walk.len() == 1 || !is_end(&at.to_array())))
                {
                    let way = left[&at.to_array()].trailing_zeros() as usize;
                    for (point, way) in [(at, way), (at + HEADINGS[way], way ^ 2)] {
                        left.entry(point.into()).and_modify(|ways| *ways &= !(1 << way));
                    }
                    walk.push(at + HEADINGS[way]);
                }
                let border: Vec<_> = walk
                    .into_iter()
                    .map(|at| samples.corner(at, |pair| samples.has_line_between(pair)))
                    .collect();
                lines.push([samples.bends(&border), vec![samples.pixel(border[border.len() - 1])]].concat());
            }
        }
        lines
    }
}
