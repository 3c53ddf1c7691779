//! The outlines of what is visible, traced along the samples and then laid on the true edges.

use std::collections::HashMap;

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::{
    Subdivision,
    borders::{Samples, sides},
    picture::Shading,
    surface::{Spot, Surface},
};
use crate::{
    math::color,
    scene::{Id, Object},
};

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
    /// exactly. A border lies on the polygons' own edges, or at a mask within a sample and a half of it.
    pub fn regions(&self) -> Vec<Region> {
        self.regions_and_background().0
    }

    /// The regions, and the outlines of the background between them.
    pub(crate) fn regions_and_background(&self) -> (Vec<Region>, Vec<Vec<Vec2>>) {
        let samples = Samples::new(self);
        let (mut regions, labels) = label(&samples);
        let map = LabelMap { samples: &samples, labels };
        // Every outline runs along the top of some sample, and is traced from the first such.
        let (mut traced, mut walks) = (vec![false; samples.size.element_product() as usize], Vec::new());
        for sample in samples.all() {
            if !traced[samples.index(sample)] && map.at(sample - IVec2::Y) != map.at(sample) {
                walks.push((map.at(sample), map.trace(sample, &mut traced)));
            }
        }
        let outlines: Vec<_> =
            walks.into_par_iter().map(|(label, walk)| (label, map.outline(&walk))).collect();
        let mut background = Vec::new();
        for (label, outline) in outlines.into_iter().filter(|(_, outline)| outline.len() >= 3) {
            let region = label.and_then(|label| regions.get_mut(label as usize));
            region.map_or(&mut background, |region| &mut region.outlines).push(outline);
        }
        regions.retain(|region| !region.outlines.is_empty());
        regions.sort_by_key(|region| region.object.index());
        (regions, background)
    }

    /// The linear colour behind the regions.
    #[cfg(feature = "io")]
    pub(crate) fn backdrop(&self) -> glam::Vec3 {
        Shading::new(&self.view).backdrop
    }
}

const BACKGROUND: u32 = u32::MAX;

/// The regions, without outlines yet, and which of them each polygon that is seen belongs to. Polygons of
/// one object and colour merge, so a flat wall is one region however it was cut up.
fn label(samples: &Samples) -> (Vec<Region>, Vec<u32>) {
    let (view, shading) = (samples.view, Shading::new(samples.view));
    let (mut regions, mut by_look, mut labels) =
        (Vec::new(), HashMap::new(), vec![BACKGROUND; view.polygons.len()]);
    for id in samples.all().filter_map(|sample| samples.id(sample)) {
        if labels[id.0 as usize] == BACKGROUND {
            let surface = Surface::new(view, view.polygon(id));
            let (object, color) = (
                surface.drawable().id,
                shading.shade(&surface, Spot::WHOLE).to_array().map(color::encode_srgb),
            );
            labels[id.0 as usize] = *by_look.entry((object, color)).or_insert_with(|| {
                regions.push(Region { object, color, outlines: Vec::new() });
                regions.len() as u32 - 1
            });
        }
    }
    (regions, labels)
}

struct LabelMap<'a> {
    samples: &'a Samples<'a>,
    /// By polygon.
    labels: Vec<u32>,
}

/// A point of the lattice between the samples, and whether three or four borders meet there or one
/// meets the picture's edge. Those stay in every outline.
type Step = (IVec2, bool);

impl LabelMap<'_> {
    /// There is none outside the picture.
    fn at(&self, sample: IVec2) -> Option<u32> {
        self.samples
            .contains(sample)
            .then(|| self.samples.id(sample).map_or(BACKGROUND, |id| self.labels[id.0 as usize]))
    }

    /// Walks from the top left of `start` with its region on the right, until back there.
    fn trace(&self, start: IVec2, traced: &mut [bool]) -> Vec<Step> {
        let (label, mut at, mut heading, mut steps) = (self.at(start), start, IVec2::X, Vec::new());
        loop {
            if heading == IVec2::X {
                traced[self.samples.index(at)] = true;
            }
            at += heading;
            // The four samples around the point: ahead on the left and right, then behind.
            let ([left, right], [behind_right, behind_left]) = (sides(at, heading), sides(at, -heading));
            let labels = [left, right, behind_right, behind_left].map(|sample| self.at(sample));
            let turned = if labels[1] != label {
                heading.perp()
            } else if labels[0] == label {
                -heading.perp()
            } else {
                heading
            };
            let borders = (0..4).filter(|&i| labels[i] != labels[(i + 1) % 4]).count();
            steps.push((at, borders > 2 || (labels.contains(&None) && turned != heading)));
            heading = turned;
            if (at, heading) == (start, IVec2::X) {
                return steps;
            }
        }
    }

    /// The bends of a closed walk, from junction to junction.
    fn outline(&self, walk: &[Step]) -> Vec<Vec2> {
        let corner = |at| self.samples.corner(at, |[a, b]| self.at(a) != self.at(b));
        // An island has no junction. It starts from a corner that the hole around it chooses too.
        let first = (0..walk.len()).min_by_key(|&i| (!walk[i].1, walk[i].0.to_array())).unwrap_or(0);
        let (mut outline, mut border) = (Vec::new(), vec![corner(walk[first].0)]);
        for step in 1..=walk.len() {
            let (at, is_junction) = walk[(first + step) % walk.len()];
            border.push(corner(at));
            if is_junction || step == walk.len() {
                outline.extend(self.samples.bends(&border));
                border.drain(..border.len() - 1);
            }
        }
        outline.dedup();
        outline
    }
}
