//! Where borders really lie between the samples. Each point of the lattice between them is moved onto
//! the true edges around it, as in dual contouring (Ju et al. 2002), so outlines are exact at any zoom.

use glam::{DMat2, DVec2, DVec3, IVec2, Vec2};
use rayon::prelude::*;

use super::{
    Subdivision,
    grid::{self, STEPS},
    polygon::{Polygon, PolygonId},
    project::View,
};

const BACKGROUND: u32 = u32::MAX;
/// How far an outline may pass from a point on a true edge, in samples…
const EXACT_WIDTH: f64 = 0.1;
/// …and from one on a mask's edge, which is only known as the steps that it leaves in the grid.
const STAIRCASE_WIDTH: f64 = 1.41;
/// The farthest that a point is moved, in samples. Edges that are nearly parallel meet further away.
const REACH: f64 = 1.4;

/// The polygon that each sample shows.
pub struct Samples<'a> {
    pub view: &'a View<'a>,
    pub size: IVec2,
    polygons: Vec<u32>,
}

/// A point of the lattice between the samples, and where it belongs.
#[derive(Clone, Copy)]
pub struct Corner {
    pub at: IVec2,
    place: DVec2,
    tolerance: f64,
}

fn center(sample: IVec2) -> IVec2 {
    grid::center(sample.as_uvec2())
}

/// The samples on the two sides of the lattice's step from `at` along `heading`, the left one first.
pub fn sides(at: IVec2, heading: IVec2) -> [IVec2; 2] {
    [heading - heading.perp(), heading + heading.perp()].map(|diagonal| at + diagonal.min(IVec2::ZERO))
}

pub const HEADINGS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

impl<'a> Samples<'a> {
    pub fn new(subdivision: &'a Subdivision) -> Self {
        let size = subdivision.view.grid.picture().size();
        let mut polygons = vec![BACKGROUND; size.element_product() as usize];
        polygons.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
            let mut seen = vec![None; row.len()];
            subdivision.paint(y as u32, &mut seen);
            row.iter_mut().zip(seen).for_each(|(shown, id)| *shown = id.map_or(BACKGROUND, |id| id.0));
        });
        Self { view: &subdivision.view, size: size.as_ivec2(), polygons }
    }

    pub fn all(&self) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
    }

    pub fn index(&self, sample: IVec2) -> usize {
        (sample.y * self.size.x + sample.x) as usize
    }

    pub fn contains(&self, sample: IVec2) -> bool {
        sample.cmpge(IVec2::ZERO).all() && sample.cmplt(self.size).all()
    }

    /// Of a sample in the picture.
    pub fn id(&self, sample: IVec2) -> Option<PolygonId> {
        Some(self.polygons[self.index(sample)]).filter(|&id| id != BACKGROUND).map(PolygonId)
    }

    pub fn polygon(&self, sample: IVec2) -> Option<&'a Polygon> {
        self.id(sample).map(|id| self.view.polygon(id))
    }

    /// The line, in steps, at which one sample's polygon gives way to its neighbour's: an edge of the
    /// nearer, or where they cut each other. A mask leaves none.
    fn border(&self, samples: [IVec2; 2]) -> Option<DVec3> {
        let ([first, second], [from, to]) = (samples.map(|sample| self.polygon(sample)), samples.map(center));
        let exits =
            [(first, from, to, second), (second, to, from, first)].map(|(polygon, from, to, other)| {
                let (line, point) = polygon?.outline.exit(from, to)?;
                let nearness = polygon?.nearness(point);
                Some((line, nearness, other.is_none_or(|other| nearness >= other.nearness(point))))
            });
        let cut = first.zip(second).map(|(first, second)| first.plane - second.plane);
        let cut =
            cut.filter(|cut| cut.dot(from.as_dvec2().extend(1.0)) * cut.dot(to.as_dvec2().extend(1.0)) < 0.0);
        match exits {
            [Some(a), Some(b)] => Some(if a.1 >= b.1 { a.0 } else { b.0 }),
            [Some((edge, _, is_in_front)), None] | [None, Some((edge, _, is_in_front))] => {
                cut.filter(|_| !is_in_front).or(Some(edge))
            }
            [None, None] => cut,
        }
    }

    /// The point nearest to the borders around `at`, between those neighbours that `differ`. It depends
    /// on nothing else, so all outlines through it agree.
    pub fn corner(&self, at: IVec2, differ: impl Fn([IVec2; 2]) -> bool) -> Corner {
        let (mut matrix, mut pull, mut tolerance) = (DMat2::ZERO, DVec2::ZERO, EXACT_WIDTH);
        let origin = (at * STEPS).as_dvec2().extend(1.0);
        // On the picture's edge it only slides along that.
        let is_free = at.cmpgt(IVec2::ZERO) & at.cmplt(self.size);
        for pair in HEADINGS.map(|heading| sides(at, heading)) {
            if !(pair.iter().all(|&sample| self.contains(sample)) && differ(pair)) {
                continue;
            }
            let Some(line) =
                self.border(pair).map(|line| line / line.truncate().length()).filter(|line| line.is_finite())
            else {
                tolerance = STAIRCASE_WIDTH;
                continue;
            };
            let normal = DVec2::select(is_free, line.truncate(), DVec2::ZERO);
            matrix += DMat2::from_cols(normal * normal.x, normal * normal.y);
            pull -= normal * line.dot(origin) / f64::from(STEPS);
        }
        let shifts = [1e-6, 1e-3, 0.03, 1.0]
            .into_iter()
            .map(|stiffness| (matrix + DMat2::IDENTITY * stiffness).inverse() * pull);
        let shift = shifts.into_iter().find(|shift| shift.length() <= REACH).unwrap_or_default();
        Corner { at, place: at.as_dvec2() + shift, tolerance }
    }

    /// The points of a border that matter, in pixels, and all but its last (Douglas and Peucker, 1973). The
    /// choice is the same from either end, as the regions on its two sides walk it opposite ways.
    pub fn bends(&self, border: &[Corner]) -> Vec<Vec2> {
        let (mut pending, mut kept) = (vec![border], Vec::new());
        while let Some(part) = pending.pop() {
            let mut ends = [part[0], part[part.len() - 1]];
            ends.sort_by_key(|end| end.at.to_array());
            let (from, chord) = (ends[0].place, ends[1].place - ends[0].place);
            let excess = |corner: Corner| {
                let along =
                    ((corner.place - from).dot(chord) / chord.length_squared().max(1e-12)).clamp(0.0, 1.0);
                (corner.place - from).distance(chord * along) / corner.tolerance
            };
            let bends = (1..part.len() - 1).map(|i| (excess(part[i]), part[i].at.to_array(), i));
            match bends.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))) {
                Some((excess, _, i)) if excess > 1.0 => pending.extend([&part[i..], &part[..=i]]),
                _ => kept.push(self.pixel(part[0])),
            }
        }
        kept
    }

    /// Rounded to what a file needs.
    pub fn pixel(&self, corner: Corner) -> Vec2 {
        ((corner.place * 1000.0 / f64::from(self.view.grid.samples)).round() / 1000.0 + 0.0).as_vec2()
    }
}
