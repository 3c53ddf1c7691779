//! All the elements: keeps them anchored and evenly spread while the canvas changes (Sampaio,
//! Chaine, Vidal and Cavalcante-Neto, "Temporally Coherent Sculpture of Composite Objects", 2016).

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};
use smallvec::SmallVec;

use super::{
    canvas::{Canvas, Changes},
    element::{BURIED, Element, LAYERS, Pose, height},
    grid::Grid,
    slots::{Journal, SlotSet, Slots, entry},
    triangle::Triangle,
};
use crate::math::Random;

/// For each layer, how far a place must be from every element for one to be born there, in element
/// sizes. The lower layers are seen only through gaps, so they can be sparser.
const SPACING: [f32; LAYERS] = [0.72, 0.85, 0.85];

/// An element is surplus within this share of the spacing from another. The margin stops births and
/// deaths from feeding each other.
const CROWDED: f32 = 0.72;

/// Places tried on each spacing² of a face that has come to rest. A moving face gets one a step.
const THOROUGH: usize = 10;

/// The share of a layer's area, in spacing², that `THOROUGH` tries fill.
const PACKING: f32 = 0.58;

/// The side of the cubes whose elements are numbered together, in element sizes.
const BLOCK: f32 = 8.0;

/// About how many elements cover `area`.
pub fn expected_count(area: f32, size: f32) -> f32 {
    SPACING.iter().map(|spacing| PACKING * area / (spacing * size).powi(2)).sum()
}

/// What takes the elements back to an earlier state.
#[derive(Clone)]
pub struct HeapEdit {
    elements: Journal<Element>,
    random: Random,
}

impl HeapEdit {
    pub fn len(&self) -> usize {
        self.elements.len()
    }
}

#[derive(Clone)]
pub struct Heap {
    size: f32,
    elements: Slots<Element>,
    pub random: Random,
    random_at_edit: Random,
    /// The elements anchored to each face.
    riders: Vec<SmallVec<[u32; 4]>>,
    /// Where each layer's elements will come to rest.
    sites: [Grid; LAYERS],
    /// Elements that are not yet at rest.
    restless: SlotSet,
    /// Faces that moved in the last step, and so may have gaps.
    unfilled: Vec<u32>,
}

impl Heap {
    pub fn new(size: f32, random: Random) -> Self {
        Self {
            size,
            elements: Slots::new(),
            random_at_edit: random.clone(),
            random,
            riders: Vec::new(),
            sites: SPACING.map(|spacing| Grid::new(spacing * size)),
            restless: SlotSet::default(),
            unfilled: Vec::new(),
        }
    }

    /// Covers a bare canvas with elements at rest.
    pub fn cover(&mut self, canvas: &Canvas) {
        let faces: Vec<u32> = canvas.faces().iter().map(|(face, _)| face).collect();
        self.fill(canvas, &faces, THOROUGH, |level| level);
        // Darts number the elements at random. In order of place, those under a brush share the cache.
        let mut elements: Vec<Element> = self.elements.iter().map(|(_, &element)| element).collect();
        let block = |element: &Element| (element.pose(canvas).center / (BLOCK * self.size)).floor();
        elements.sort_by_cached_key(|element| block(element).as_ivec3().to_array());
        *self = Self::new(self.size, self.random.clone());
        (0..).zip(elements).for_each(|(id, element)| self.put(canvas, id, Some(element)));
    }

    pub fn elements(&self) -> &Slots<Element> {
        &self.elements
    }

    pub fn is_at_rest(&self) -> bool {
        self.restless.is_empty() && self.unfilled.is_empty()
    }

    /// One step, after the canvas has changed or not.
    pub fn follow(&mut self, canvas: &Canvas, changes: Changes) {
        self.reanchor(canvas, &changes.removed);
        let riders = changes.reshaped.iter().filter_map(|&face| self.riders.get(face as usize));
        self.restless.extend(riders.flatten().copied());
        let moving = self.restless.take();
        moving.iter().for_each(|&id| self.ease(canvas, id));
        moving.iter().for_each(|&id| self.retire_if_crowded(canvas, id));

        let mut stopped = std::mem::take(&mut self.unfilled);
        stopped.retain(|&face| canvas.faces().get(face).is_some());
        stopped.retain(|face| changes.reshaped.binary_search(face).is_err());
        self.fill(canvas, &stopped, THOROUGH, |_| BURIED);
        self.fill(canvas, &changes.reshaped, 1, |_| BURIED);
        self.unfilled = changes.reshaped;
    }

    /// Projects the anchors of removed faces onto the nearest ones that remain. No element moves.
    pub fn reanchor(&mut self, canvas: &Canvas, removed: &[(u32, Triangle)]) {
        // All are lifted before any is put down, because a new face may have an old one's number.
        let lifted: Vec<_> =
            removed.iter().map(|&(face, old)| (std::mem::take(entry(&mut self.riders, face)), old)).collect();
        for (riders, old) in lifted.into_iter().filter(|(riders, _)| !riders.is_empty()) {
            let nearby = canvas.grid().within(old.center(), 1.25 * canvas.detail);
            let mut faces: Vec<u32> = nearby.iter().flat_map(|&vertex| canvas.fan(vertex)).copied().collect();
            faces.sort_unstable();
            faces.dedup();
            let faces: Vec<_> = faces.into_iter().map(|face| (face, canvas.triangle(face))).collect();
            for id in riders {
                let mut element = self.elements[id];
                let (pose, anchor) = (element.pose_on(old), nearest(&faces, old.at(element.weights)));
                element.anchor(canvas, anchor, pose);
                match anchor {
                    Some((face, _)) => entry(&mut self.riders, face).push(id),
                    None => self.sites.iter_mut().for_each(|sites| sites.put(id, None)),
                }
                self.elements.put(id, Some(element));
                self.restless.insert(id);
            }
        }
    }

    fn ease(&mut self, canvas: &Canvas, id: u32) {
        let mut element = self.elements[id];
        let is_at_rest = element.ease(canvas, self.size);
        let is_gone = element.level == BURIED && element.depth == f32::from(BURIED);
        self.put(canvas, id, (!is_gone).then_some(element));
        if !is_at_rest && !is_gone {
            self.restless.insert(id);
        }
    }

    /// Lets an element sink if it is too near one of its layer that has risen at least as far.
    fn retire_if_crowded(&mut self, canvas: &Canvas, id: u32) {
        let Some(&element) = self.elements.get(id).filter(|element| element.level != BURIED) else { return };
        let layer = usize::from(element.level);
        let is_senior = |other: u32| other != id && self.elements[other].depth <= element.depth;
        let (sites, reach) = (&self.sites[layer], CROWDED * SPACING[layer] * self.size);
        if sites.point(id).is_some_and(|site| sites.any_within(site, reach, is_senior)) {
            self.put(canvas, id, Some(Element { level: BURIED, ..element }));
            self.restless.insert(id);
        }
    }

    /// Throws darts at `faces`, `rounds` for each spacing², and bears an element wherever one lands
    /// in a gap. That gives a Poisson-disc pattern, which is even and has no rows.
    fn fill(&mut self, canvas: &Canvas, faces: &[u32], rounds: usize, birth_depth: impl Fn(u8) -> u8) {
        let areas: Vec<f32> = faces.iter().map(|&face| canvas.triangle(face).area()).collect();
        for (level, spacing) in (0..).zip(SPACING.map(|spacing| spacing * self.size)) {
            for _ in 0..rounds {
                // The first round always has a dart, so a canvas smaller than an element still gets one.
                let mut owed = if self.elements.len() < LAYERS { 1.0 } else { self.random.unit() };
                for (&face, area) in faces.iter().zip(&areas) {
                    owed += area / (spacing * spacing);
                    while owed >= 1.0 {
                        owed -= 1.0;
                        let dart = Vec2::new(self.random.unit(), self.random.unit());
                        let weights = if dart.element_sum() > 1.0 { 1.0 - dart } else { dart };
                        let site = self.site(canvas, face, weights, level);
                        if !self.sites[usize::from(level)].any_within(site, spacing, |_| true) {
                            self.bear(canvas, face, weights, level, birth_depth(level));
                        }
                    }
                }
            }
        }
    }

    fn bear(&mut self, canvas: &Canvas, face: u32, weights: Vec2, level: u8, depth: u8) {
        let upright = Quat::from_rotation_arc(Vec3::Y, canvas.normal_at(face, weights));
        let pose = Pose {
            center: self.site(canvas, face, weights, depth),
            rotation: upright * Quat::from_rotation_y(self.random.unit() * TAU),
        };
        let (depth, traits) = (f32::from(depth), self.random.bits() as u16);
        let mut element =
            Element { face: None, weights, level, depth, offset: Vec3::ZERO, turn: Quat::IDENTITY, traits };
        element.anchor(canvas, Some((face, weights)), pose);
        let id = self.elements.vacancy();
        self.put(canvas, id, Some(element));
        self.restless.insert(id);
    }

    fn site(&self, canvas: &Canvas, face: u32, weights: Vec2, level: u8) -> Vec3 {
        canvas.triangle(face).at(weights) + canvas.normal_at(face, weights) * height(level.into()) * self.size
    }

    /// Adds, changes or removes an element, and keeps the tables beside it true.
    pub fn put(&mut self, canvas: &Canvas, id: u32, element: Option<Element>) {
        let old = self.elements.put(id, element);
        let (from, to) = (old.and_then(|e| e.face), element.and_then(|e| e.face));
        if from != to {
            from.into_iter().for_each(|face| self.riders[face as usize].retain(|rider| *rider != id));
            to.into_iter().for_each(|face| entry(&mut self.riders, face).push(id));
        }
        if let Some(old) =
            old.filter(|old| old.level != BURIED && Some(old.level) != element.map(|e| e.level))
        {
            self.sites[usize::from(old.level)].put(id, None);
        }
        if let Some(Element { face: Some(face), weights, level, .. }) = element.filter(|e| e.level != BURIED)
        {
            let site = self.site(canvas, face, weights, level);
            self.sites[usize::from(level)].put(id, Some(site));
        }
    }

    /// What undoes everything since the last call.
    pub fn take_edit(&mut self) -> HeapEdit {
        let random = std::mem::replace(&mut self.random_at_edit, self.random.clone());
        HeapEdit { elements: self.elements.take_journal(), random }
    }

    /// Goes back to a state of rest, to which `canvas` has already gone back.
    pub fn restore(&mut self, canvas: &Canvas, edit: HeapEdit) {
        edit.elements.into_iter().for_each(|(id, element)| self.put(canvas, id, element));
        self.random = edit.random;
        self.restless.take();
        self.unfilled.clear();
    }
}

/// The face and weights of the point nearest to `point`.
fn nearest(faces: &[(u32, Triangle)], point: Vec3) -> Option<(u32, Vec2)> {
    let (mut best, mut least) = (None, f32::INFINITY);
    for &(face, triangle) in faces {
        let [a, b, c] = triangle.0;
        if point.clamp(a.min(b).min(c), a.max(b).max(c)).distance_squared(point) < least {
            let weights = triangle.nearest(point);
            let distance = triangle.at(weights).distance_squared(point);
            if distance < least {
                (best, least) = (Some((face, weights)), distance);
            }
        }
    }
    best
}
