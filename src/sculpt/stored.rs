//! A sculpture as plain records, from which it goes on exactly as if it had never been saved.
//! The records' layout is part of version 1 of the sculpture file.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec2, Vec3};

use super::{
    SculptError, Sculpture, Settings,
    canvas::Canvas,
    element::{Element, LAYERS},
    error::{MAX_ELEMENTS, MAX_FACES, MAX_REACH},
    heap::{Heap, expected_count},
    sculpture::Instance,
};
use crate::math::Random;

/// No remeshing comes near this many faces around a vertex, and checking more would be slow.
const MAX_FAN: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct VertexRecord {
    slot: u32,
    position: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FaceRecord {
    slot: u32,
    corners: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct AnchorRecord {
    slot: u32,
    face: u32,
    weights: Vec2,
    offset: Vec3,
    turn: [f32; 4],
    level: u16,
    traits: u16,
}

/// Why records do not make a sculpture.
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Settings(#[from] SculptError),
    #[error("{0}")]
    Damaged(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Records {
    pub settings: Settings,
    /// The state of the random sequence.
    pub random: u64,
    pub vertices: Vec<VertexRecord>,
    pub faces: Vec<FaceRecord>,
    pub anchors: Vec<AnchorRecord>,
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), RecordError> {
    if holds { Ok(()) } else { Err(RecordError::Damaged(otherwise)) }
}

/// Whether slots ascend, and stay under a number that a stroke can pass only for a moment.
fn are_in_order(slots: impl Iterator<Item = u32> + Clone, limit: usize) -> bool {
    slots.clone().is_sorted_by(|a, b| a < b) && slots.last().is_none_or(|last| (last as usize) < 2 * limit)
}

impl Sculpture {
    /// The sculpture as it will be once its elements have come to rest.
    pub(crate) fn at_rest(&self) -> Cow<'_, Self> {
        let mut sculpture = Cow::Borrowed(self);
        if !self.heap.is_at_rest() {
            sculpture.to_mut().finish();
        }
        sculpture
    }

    pub(crate) fn instances(&self) -> impl Iterator<Item = Instance> {
        self.heap.elements().iter().map(|(_, element)| self.instance(element))
    }

    /// The records of a sculpture at rest.
    pub(crate) fn records(&self) -> Records {
        let anchor = |(slot, element): (u32, &Element)| {
            let Element { face, weights, level, offset, turn, traits, .. } = *element;
            Some(AnchorRecord {
                slot,
                face: face?,
                weights,
                offset,
                turn: turn.into(),
                level: level.into(),
                traits,
            })
        };
        Records {
            settings: self.settings().clone(),
            random: self.heap.random.state,
            vertices: self
                .canvas
                .vertices()
                .iter()
                .map(|(slot, &position)| VertexRecord { slot, position })
                .collect(),
            faces: self.canvas.faces().iter().map(|(slot, &corners)| FaceRecord { slot, corners }).collect(),
            anchors: self.heap.elements().iter().filter_map(anchor).collect(),
        }
    }
}

impl Records {
    /// Checks everything that sculpting relies on.
    pub fn into_sculpture(self) -> Result<Sculpture, RecordError> {
        self.settings.check()?;
        let in_order = are_in_order(self.vertices.iter().map(|record| record.slot), MAX_FACES)
            && are_in_order(self.faces.iter().map(|record| record.slot), MAX_FACES)
            && are_in_order(self.anchors.iter().map(|record| record.slot), MAX_ELEMENTS);
        require(in_order, "its records are out of order or too many")?;
        let (canvas, size) = (self.canvas()?, self.settings.size);
        let expected =
            expected_count(canvas.faces().iter().map(|(face, _)| canvas.triangle(face).area()).sum(), size);
        require(expected < 2.0 * MAX_ELEMENTS as f32, "its elements are too small for its canvas")?;

        let mut heap = Heap::new(size, Random::new(self.random));
        for AnchorRecord { slot, face, weights, offset, turn, level, traits } in self.anchors {
            let turn = Quat::from_array(turn);
            let is_sound = canvas.faces().get(face).is_some()
                && usize::from(level) < LAYERS
                && weights.cmpge(Vec2::ZERO).all()
                && weights.element_sum() <= 1.001
                && offset.length() <= size
                && turn.is_normalized();
            require(is_sound, "an element is not anchored to the canvas")?;
            let (level, depth) = (level as u8, f32::from(level));
            heap.put(
                &canvas,
                slot,
                Some(Element { face: Some(face), weights, level, depth, offset, turn, traits }),
            );
        }
        Ok(Sculpture::assemble(self.settings, canvas, heap))
    }

    fn canvas(&self) -> Result<Canvas, RecordError> {
        let detail = self.settings.detail;
        let mut canvas = Canvas::new(detail);
        for &VertexRecord { slot, position } in &self.vertices {
            require(
                position.abs().cmple(Vec3::splat(2.0 * MAX_REACH * detail)).all(),
                "a vertex is out of range",
            )?;
            canvas.put_vertex(slot, Some(position));
        }
        for &FaceRecord { slot, corners: corners @ [a, b, c] } in &self.faces {
            let is_usable = |v: u32| canvas.vertices().get(v).is_some() && canvas.fan(v).len() < MAX_FAN;
            require(corners.into_iter().all(is_usable), "a face has a wrong vertex")?;
            let longest = canvas.distance(a, b).max(canvas.distance(b, c)).max(canvas.distance(c, a));
            require(longest <= 1.001 * detail, "an edge is longer than `detail`")?;
            canvas.put_face(slot, Some(corners));
        }
        require(!self.faces.is_empty() && canvas.is_closed_manifold(), "its canvas is not a closed surface")?;
        canvas.take_changes();
        Ok(canvas)
    }
}
