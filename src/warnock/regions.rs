//! The outlines of what is visible, traced along the samples and then straightened.

use std::collections::HashMap;

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::{
    Subdivision,
    picture::Studio,
    polygon::PolygonId,
    surface::{Spot, Surface},
};
use crate::{
    math::color,
    scene::{Id, Object},
};

/// The steps that a straight edge leaves in a grid stay within a band this many samples wide.
const STAIRCASE_WIDTH: f64 = 1.41;

/// The visible parts of one object that have one colour.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// What is seen there.
    pub object: Id<Object>,
    /// The flat colour, in sRGB.
    pub color: [u8; 3],
    /// Closed outlines in pixels from the top left, clockwise, and counter-clockwise around holes.
    pub outlines: Vec<Vec<Vec2>>,
}

impl Subdivision<'_> {
    /// The visible regions, in the order of the scene's objects. Neighbours share their borders
    /// exactly, and a border lies within a sample and a half of the samples' own.
    pub fn regions(&self) -> Vec<Region> {
        let (mut regions, map) = self.label();
        let samples = self.view.grid.samples as f32;
        // Every outline runs along the top of some sample, and is traced from the first such.
        let mut traced = vec![false; map.labels.len()];
        for sample in (0..map.size.y).flat_map(|y| (0..map.size.x).map(move |x| IVec2::new(x, y))) {
            let Some(label) = map.at(sample) else { continue };
            if !traced[map.index(sample)] && map.at(sample - IVec2::Y) != Some(label) {
                let outline = straighten(&map.trace(sample, &mut traced));
                if outline.len() >= 3 {
                    let outline = outline.iter().map(|corner| corner.as_vec2() / samples);
                    regions[label as usize].outlines.push(outline.collect());
                }
            }
        }
        regions.retain(|region| !region.outlines.is_empty());
        regions.sort_by_key(|region| region.object.index());
        regions
    }

    /// The linear colour behind the regions.
    #[cfg(feature = "io")]
    pub(crate) fn backdrop(&self) -> glam::Vec3 {
        Studio::new(&self.view).backdrop
    }

    /// The regions, without outlines yet, and which of them each sample belongs to.
    fn label(&self) -> (Vec<Region>, LabelMap) {
        let (view, studio) = (&self.view, Studio::new(&self.view));
        let size = view.grid.picture().size();
        let mut labels = vec![BACKGROUND; size.element_product() as usize];
        labels.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
            let mut seen = vec![None; row.len()];
            self.paint(y as u32, &mut seen);
            row.iter_mut().zip(seen).for_each(|(label, id)| *label = id.map_or(BACKGROUND, |id| id.0));
        });

        // Polygons of one object and colour merge, so a flat wall is one region however it was cut up.
        let (mut regions, mut by_look) = (Vec::new(), HashMap::new());
        let mut by_polygon = vec![None; view.polygons.len()];
        for label in labels.iter_mut().filter(|label| **label != BACKGROUND) {
            *label = *by_polygon[*label as usize].get_or_insert_with(|| {
                let surface = Surface::new(view, view.polygon(PolygonId(*label)));
                let color = studio.shade(&surface, Spot::WHOLE).to_array().map(color::encode_srgb);
                let object = surface.drawable().id;
                *by_look.entry((object, color)).or_insert_with(|| {
                    regions.push(Region { object, color, outlines: Vec::new() });
                    regions.len() as u32 - 1
                })
            });
        }
        (regions, LabelMap { size: size.as_ivec2(), labels })
    }
}

const BACKGROUND: u32 = u32::MAX;

/// A region's index for every sample.
struct LabelMap {
    size: IVec2,
    labels: Vec<u32>,
}

/// A point of the lattice between the samples, where an outline turns or meets another.
#[derive(Clone, Copy)]
struct Corner {
    at: IVec2,
    /// Where three or four borders meet, or a border meets the picture's edge. These never move.
    junction: bool,
}

impl LabelMap {
    fn index(&self, sample: IVec2) -> usize {
        (sample.y * self.size.x + sample.x) as usize
    }

    fn contains(&self, sample: IVec2) -> bool {
        sample.cmpge(IVec2::ZERO).all() && sample.cmplt(self.size).all()
    }

    fn at(&self, sample: IVec2) -> Option<u32> {
        self.contains(sample).then(|| self.labels[self.index(sample)]).filter(|&label| label != BACKGROUND)
    }

    /// Walks from the top left of `start` with its region on the right, until back there.
    fn trace(&self, start: IVec2, traced: &mut [bool]) -> Vec<Corner> {
        let label = self.at(start);
        let (mut at, mut heading) = (start, IVec2::X);
        let mut corners = Vec::new();
        loop {
            if heading == IVec2::X {
                traced[self.index(at)] = true;
            }
            at += heading;
            // The four samples around the point: ahead on the left and right, then behind.
            let right = heading.perp();
            let around = [heading - right, heading + right, right - heading, -heading - right]
                .map(|diagonal| at + diagonal.min(IVec2::ZERO));
            let labels = around.map(|sample| self.at(sample));
            let turned = if labels[1] != label {
                right
            } else if labels[0] == label {
                -right
            } else {
                heading
            };
            let borders = (0..4).filter(|&i| labels[i] != labels[(i + 1) % 4]).count();
            let at_edge = !around.iter().all(|&sample| self.contains(sample));
            let junction = borders > 2 || (at_edge && turned != heading);
            if junction || turned != heading {
                corners.push(Corner { at, junction });
            }
            heading = turned;
            if (at, heading) == (start, IVec2::X) {
                return corners;
            }
        }
    }
}

/// Replaces the staircases of a closed outline by straight lines, from junction to junction.
fn straighten(corners: &[Corner]) -> Vec<IVec2> {
    // An island has no junction. It starts from a corner that the hole around it chooses too.
    let first =
        (0..corners.len()).min_by_key(|&i| (!corners[i].junction, corners[i].at.to_array())).unwrap_or(0);
    let (mut outline, mut border) = (Vec::new(), vec![corners[first].at]);
    for step in 1..=corners.len() {
        let corner = corners[(first + step) % corners.len()];
        border.push(corner.at);
        if corner.junction || step == corners.len() {
            keep_bends(&border, &mut outline);
            border = vec![corner.at];
        }
    }
    outline
}

/// Adds the points of a border that matter, all but its last (Douglas and Peucker, 1973). The
/// choice is the same from either end, as the regions on its two sides walk it opposite ways.
fn keep_bends(border: &[IVec2], outline: &mut Vec<IVec2>) {
    let mut pending = vec![border];
    while let Some(part) = pending.pop() {
        let mut ends = [part[0], part[part.len() - 1]];
        ends.sort_by_key(IVec2::to_array);
        let [from, to] = ends.map(|end| end.as_dvec2());
        let distance = |point: IVec2| {
            let (offset, chord) = (point.as_dvec2() - from, to - from);
            let along = (offset.dot(chord) / chord.length_squared().max(1.0)).clamp(0.0, 1.0);
            offset.distance(chord * along)
        };
        let bend = (1..part.len() - 1)
            .map(|i| (distance(part[i]), part[i].to_array(), i))
            .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        match bend {
            Some((distance, _, i)) if distance > STAIRCASE_WIDTH => pending.extend([&part[i..], &part[..=i]]),
            _ => outline.push(part[0]),
        }
    }
}
