//! A canvas, its elements and their history.

use std::{collections::VecDeque, sync::Arc};

use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;

use super::{
    brush::{Brush, Leg, Stroke, Tool, check_steps},
    canvas::{Canvas, CanvasEdit, Changes},
    element::Element,
    error::{MAX_REACH, SculptError, check_counts},
    heap::{Heap, HeapEdit, expected_count},
    palette::VARIANTS,
    settings::{Look, Settings},
    start::Start,
};
use crate::{
    math::Random,
    scene::{Bounds, Mesh},
};

/// The oldest strokes are forgotten once the history holds this many vertices, faces and elements,
/// which is at most about 300 MB.
const HISTORY_RECORDS: usize = 4_000_000;

/// The mean area of faces stays under this, in details²: an equilateral one of side 0.76.
const LARGEST_MEAN_FACE: f32 = 0.25;

/// Where a ray meets the canvas.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The point.
    pub position: Vec3,
    /// The smooth, outward normal there.
    pub normal: Vec3,
    /// From the ray's origin.
    pub distance: f32,
}

/// An element as it is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Instance {
    pub variant: usize,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

#[derive(Clone)]
enum Edit {
    Stroke(Box<(CanvasEdit, HeapEdit)>),
    Look(Look),
}

impl Edit {
    fn records(&self) -> usize {
        if let Self::Stroke(parts) = self { parts.0.len() + parts.1.len() } else { 1 }
    }
}

/// Tells a view whether it still shows the same sculpture with the same look. A clone is another.
#[derive(Default)]
pub(super) struct Identity(pub Arc<()>);

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A composite object: a closed canvas under layers of small elements.
///
/// Strokes are applied whole with [`apply`](Self::apply), or as the user draws them with
/// [`begin_stroke`](Self::begin_stroke), [`continue_stroke`](Self::continue_stroke) and
/// [`end_stroke`](Self::end_stroke), calling [`settle`](Self::settle) every frame.
#[derive(Clone)]
pub struct Sculpture {
    settings: Settings,
    pub(super) canvas: Canvas,
    pub(super) heap: Heap,
    pub(super) identity: Identity,
    tool: Option<Tool>,
    /// Whether the latest stroke has changed anything that is not yet in `past`.
    is_edited: bool,
    past: VecDeque<Edit>,
    future: Vec<Edit>,
}

impl std::fmt::Debug for Sculpture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Sculpture({} faces, {} elements)", self.face_count(), self.element_count())
    }
}

impl Sculpture {
    /// The `start` shape, covered with elements.
    pub fn new(start: Start, settings: Settings) -> Result<Self, SculptError> {
        settings.check()?;
        start.check(settings.detail)?;
        check_counts(0, expected_count(start.area(), settings.size) as usize)?;
        let mut canvas = start.canvas(settings.detail);
        if canvas.take_changes().reshaped.is_empty() {
            return Err(SculptError::TooCoarse(settings.detail / 2.0));
        }
        let mut heap = Heap::new(settings.size, Random::new(settings.seed));
        heap.cover(&canvas);
        let sculpture = Self::assemble(settings, canvas, heap);
        sculpture.check_size()?;
        Ok(sculpture)
    }

    pub(super) fn assemble(settings: Settings, mut canvas: Canvas, mut heap: Heap) -> Self {
        canvas.take_edit();
        heap.take_edit();
        let (identity, past, future) = Default::default();
        Self { settings, canvas, heap, identity, tool: None, is_edited: false, past, future }
    }

    /// A copy that costs less than a clone, since it cannot undo.
    pub fn without_history(&self) -> Self {
        Self::assemble(self.settings.clone(), self.canvas.clone(), self.heap.clone())
    }

    /// What it is made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes how the elements are drawn. This is not a stroke, and is not undone.
    pub fn set_look(&mut self, look: Look) -> Result<(), SculptError> {
        look.check()?;
        if look != self.settings.look {
            (self.settings.look, self.identity) = (look, Identity::default());
        }
        Ok(())
    }

    /// As [`Self::set_look`], but as a step of the history. With `continues`, it joins the last step if
    /// that was of the look too, so that a slider's drag is one.
    pub fn edit_look(&mut self, look: Look, continues: bool) -> Result<(), SculptError> {
        self.finish();
        let before = self.settings.look.clone();
        self.set_look(look)?;
        if before != self.settings.look {
            self.future.clear();
            if !(continues && matches!(self.past.back(), Some(Edit::Look(_)))) {
                self.past.push_back(Edit::Look(before));
            }
        }
        Ok(())
    }

    /// The number of elements, in all layers.
    pub fn element_count(&self) -> usize {
        self.heap.elements().len()
    }

    /// The number of the canvas's triangles.
    pub fn face_count(&self) -> usize {
        self.canvas.faces().len()
    }

    /// The canvas as one closed mesh with shared vertices.
    pub fn canvas_mesh(&self) -> Mesh {
        let (slots, positions): (Vec<u32>, Vec<Vec3>) = self.canvas.vertices().iter().unzip();
        let numbers: FxHashMap<u32, u32> = slots.into_iter().zip(0..).collect();
        let triangles = self.canvas.faces().iter().map(|(_, corners)| corners.map(|v| numbers[&v]));
        Mesh::new(positions, triangles.collect()).expect("the canvas is finite and closed")
    }

    /// The ends of each edge of the canvas, for a wireframe. The canvas lies under the elements.
    pub fn canvas_edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let edges = self.canvas.faces().iter().flat_map(|(_, &[a, b, c])| [[a, b], [b, c], [c, a]]);
        edges.filter(|[from, to]| from < to).map(|ends| ends.map(|vertex| self.canvas.position(vertex)))
    }

    /// Where a ray first meets the canvas. `direction` may have any length.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3) -> Option<Hit> {
        let direction = direction.try_normalize()?;
        let (distance, face, weights) = self.canvas.cast(origin, direction)?;
        let position = self.canvas.triangle(face).at(weights);
        Some(Hit { position, normal: self.canvas.normal_at(face, weights), distance })
    }

    /// Checks a stroke's numbers and length without applying it.
    pub fn check(&self, stroke: &Stroke) -> Result<(), SculptError> {
        stroke.plan(self.settings.detail).map(|_| ())
    }

    /// Applies a whole stroke, and lets the elements come to rest. Says whether it changed anything.
    pub fn apply(&mut self, stroke: &Stroke) -> Result<bool, SculptError> {
        let (tool, legs) = stroke.plan(self.settings.detail)?;
        self.check_growth(stroke)?;
        self.finish();
        self.tool = Some(tool);
        legs.into_iter().try_for_each(|leg| self.travel(leg))?;
        let is_edited = self.is_edited;
        self.finish();
        Ok(is_edited)
    }

    /// Puts a brush down with its centre `at` a point, ending any stroke before it.
    pub fn begin_stroke(&mut self, brush: Brush, radius: f32, at: Vec3) -> Result<(), SculptError> {
        let tool = Tool::new(brush, radius, at)?;
        self.finish();
        self.tool = Some(tool);
        Ok(())
    }

    /// Moves the brush's centre straight `to` a point, or holds it there, and does `amount` on the
    /// way, in the [`Brush`]'s own unit. The time taken follows the distance that the surface moves:
    /// one step for each eighth of `detail`. On an error the whole stroke is taken back, and ends.
    pub fn continue_stroke(&mut self, to: Vec3, amount: f32) -> Result<(), SculptError> {
        let leg = Leg { to, amount };
        self.tool.ok_or(SculptError::NoStroke)?.check(leg).inspect_err(|_| self.abandon_stroke())?;
        self.travel(leg)
    }

    /// Lifts the brush. The elements take a few calls of [`settle`](Self::settle) to come to rest.
    pub fn end_stroke(&mut self) {
        self.tool = None;
    }

    /// Lets rising and sinking elements go one step, and says whether any had still to move. Call it
    /// in each frame in which the brush does nothing.
    pub fn settle(&mut self) -> bool {
        let is_moving = !self.heap.is_at_rest();
        if is_moving {
            self.heap.follow(&self.canvas, Changes::default());
        }
        is_moving
    }

    /// Whether there is a stroke to undo.
    pub fn can_undo(&self) -> bool {
        self.is_edited || !self.past.is_empty()
    }

    /// Whether there is an undone stroke to redo.
    pub fn can_redo(&self) -> bool {
        !self.is_edited && !self.future.is_empty()
    }

    /// Takes the last stroke back exactly, and says whether there was one.
    pub fn undo(&mut self) -> bool {
        self.finish();
        let Some(edit) = self.past.pop_back() else { return false };
        let inverse = self.restore(edit);
        self.future.push(inverse);
        true
    }

    /// Brings the last undone stroke back, and says whether there was one.
    pub fn redo(&mut self) -> bool {
        self.finish();
        let Some(edit) = self.future.pop() else { return false };
        let inverse = self.restore(edit);
        self.past.push_back(inverse);
        true
    }

    pub(super) fn instance(&self, element: &Element) -> Instance {
        let pose = element.pose(&self.canvas);
        Instance {
            variant: usize::from(element.traits) % VARIANTS,
            translation: pose.center,
            rotation: pose.rotation.normalize(),
            scale: Vec3::new(1.0, self.settings.look.squish, 1.0) * self.settings.size * element.scale(),
        }
    }

    fn travel(&mut self, leg: Leg) -> Result<(), SculptError> {
        let mut tool = self.tool.ok_or(SculptError::NoStroke)?;
        let from = tool.center;
        let outcome = check_steps(tool.steps(leg, self.settings.detail)).and_then(|steps| {
            (1..=steps).try_for_each(|step| {
                let step = tool.step_of(leg, steps, from.lerp(leg.to, step as f32 / steps as f32));
                let moves = tool.advance(&self.canvas, step);
                self.step(&moves)
            })
        });
        self.tool = Some(tool);
        outcome.inspect_err(|_| self.abandon_stroke())
    }

    fn step(&mut self, moves: &[(u32, Vec3)]) -> Result<(), SculptError> {
        if moves.iter().any(|(_, to)| to.abs().max_element() > MAX_REACH * self.settings.detail) {
            return Err(SculptError::TooFar);
        }
        self.is_edited |= !moves.is_empty();
        self.canvas.deform(moves);
        let changes = self.canvas.take_changes();
        if self.face_count() == 0 {
            return Err(SculptError::NothingLeft);
        }
        if !moves.is_empty() || !self.heap.is_at_rest() {
            self.heap.follow(&self.canvas, changes);
        }
        self.check_size()
    }

    fn check_size(&self) -> Result<(), SculptError> {
        check_counts(self.face_count(), self.element_count())
    }

    /// Refuses an inflation that is sure to pass a limit, which would take minutes to reach. Within
    /// half its radius a brush has over half its strength, so it blows a vertex there up to a ball.
    fn check_growth(&self, stroke: &Stroke) -> Result<(), SculptError> {
        let check_ball = |radius: f32| {
            let area = Start::Sphere { radius: radius.max(0.0) }.area();
            let faces = area / (LARGEST_MEAN_FACE * self.settings.detail.powi(2));
            check_counts(faces as usize, expected_count(area, self.settings.size) as usize)
        };
        if stroke.brush != Brush::Inflate || check_ball(stroke.amount / 2.0).is_ok() {
            return Ok(());
        }
        let path = Bounds::around(stroke.path.iter().map(|point| point.as_dvec3()));
        let distances = self.canvas.vertices().iter().map(|(_, v)| v.distance(path.center().as_vec3()));
        let nearest = distances.fold(f32::INFINITY, f32::min) + path.size().length() as f32 / 2.0;
        check_ball((stroke.amount / 2.0).min(stroke.radius / 2.0 - nearest))
    }

    /// Ends the stroke, brings the elements to rest, and enters it all in the history.
    pub(super) fn finish(&mut self) {
        self.end_stroke();
        while self.settle() {}
        if std::mem::take(&mut self.is_edited) {
            let edit = self.take_edit();
            self.future.clear();
            self.past.push_back(edit);
            while self.past.len() > 1 && self.past.iter().map(Edit::records).sum::<usize>() > HISTORY_RECORDS
            {
                self.past.pop_front();
            }
        }
    }

    fn abandon_stroke(&mut self) {
        let edit = self.take_edit();
        self.restore(edit);
        (self.tool, self.is_edited) = (None, false);
    }

    fn take_edit(&mut self) -> Edit {
        Edit::Stroke(Box::new((self.canvas.take_edit(), self.heap.take_edit())))
    }

    /// Applies `edit`, and returns the one that reverses it.
    fn restore(&mut self, edit: Edit) -> Edit {
        let (canvas, heap) = match edit {
            Edit::Stroke(parts) => *parts,
            Edit::Look(look) => {
                self.identity = Identity::default();
                return Edit::Look(std::mem::replace(&mut self.settings.look, look));
            }
        };
        self.canvas.restore(canvas);
        self.heap.restore(&self.canvas, heap);
        self.take_edit()
    }
}
