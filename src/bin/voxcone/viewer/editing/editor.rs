//! The open document, the scene that it gives, the selection and the history of edits.

use std::{collections::HashMap, path::Path};

use voxcone::{
    io,
    scene::{Camera, Id, Light, Object, Scene},
    sculpt::Sculpture,
    trace::{self, Pick, Ray},
};

use crate::document::{
    Document, Opened, SculpturePlace, View,
    settings::{SETTINGS, Setting, Value},
};

/// The edits that can be taken back.
const HISTORY: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum Selection {
    #[default]
    Nothing,
    Light(Id<Light>),
    /// By its place in the document's list.
    AreaLight(usize),
    Object {
        id: Id<Object>,
        /// Its number, which counts hidden copies too.
        copy: usize,
    },
    Model(usize),
    Sculpture,
}

#[derive(Debug)]
pub struct Editor {
    pub opened: Opened,
    pub selection: Selection,
    /// Whether dragging an object takes along the other parts of its node.
    pub moves_whole_node: bool,
    /// Whether the camera is where the film has taken it. Moving the view ends that.
    pub follows_film: bool,
    scene: Scene,
    /// Grows whenever `scene` changes.
    revision: u64,
    /// Grows whenever it changes though the document does not: by a stroke, or a file that is read again.
    model_revision: u64,
    /// The document that `scene` was made from.
    shown: Document,
    /// The diagonal of the scene. It stays as it is during a drag.
    size: f64,
    pub(super) saved: Document,
    pub(super) is_sculpture_saved: bool,
    is_sculpture_shown: bool,
    /// Grows whenever the sculpture may have changed.
    pub(super) sculpture_revision: u64,
    /// The last is the present state, but for an edit that is still under way.
    past: Vec<Step>,
    future: Vec<Step>,
    /// By their keys, the values that settings had when they were last switched on.
    last_values: HashMap<&'static str, Value>,
}

/// A state in the history of edits.
#[derive(Debug)]
struct Step {
    document: Document,
    /// If the step took a sculpture away: that one, or while the step is undone, what had replaced it.
    shelved: Option<Box<Heap>>,
}

/// A sculpture, or the lack of one, with all that belongs to it.
#[derive(Debug)]
struct Heap {
    placed: Option<(Sculpture, SculpturePlace)>,
    is_saved: bool,
}

/// `document` with the view, the moment and the layer of `now`. Looking around is no edit.
fn seen_as(document: &Document, now: &Document) -> Document {
    let mut document = document.clone();
    (document.view, document.camera) = (now.view.clone(), now.camera);
    (document.clip, document.time) = (now.clip, now.time);
    let (picture, shown) = (&mut document.picture, &now.picture);
    (picture.layer, picture.voxel_level) = (shown.layer, shown.voxel_level);
    (picture.split, picture.squares) = (shown.split, shown.squares);
    document
}

/// Whether `now` differs from `then` by more than a look around.
pub fn is_edited(then: &Document, now: &Document) -> bool {
    seen_as(then, now) != *now
}

fn switched_on(document: &Document) -> impl Iterator<Item = (&'static str, Value)> {
    let optional = SETTINGS.iter().filter(|setting| setting.optional.is_some());
    optional.map(|setting| (setting.place.key, setting.get(document))).filter(|(_, value)| !value.is_off())
}

impl Editor {
    /// `aspect` shapes the view of a scene that has no camera.
    pub fn new(mut opened: Opened, aspect: f32) -> Self {
        opened.update();
        let scene = opened.scene();
        let bounds = scene.subject_bounds();
        let size = Some(bounds.size().length()).filter(|size| size.is_normal()).unwrap_or(1.0);
        if opened.document.camera_in(&scene).is_none() {
            let camera = opened.first_view(None, aspect);
            let distance = if bounds.is_empty() { size } else { camera.position.distance(bounds.center()) };
            opened.document.view = Some(View::of(&camera, distance));
        }
        let document = opened.document.clone();
        Self {
            opened,
            selection: Selection::Nothing,
            moves_whole_node: true,
            follows_film: false,
            scene,
            revision: 0,
            model_revision: 0,
            size,
            is_sculpture_saved: true,
            is_sculpture_shown: true,
            sculpture_revision: 0,
            shown: document.clone(),
            saved: document.clone(),
            last_values: switched_on(&document).collect(),
            past: vec![Step { document, shelved: None }],
            future: Vec::new(),
        }
    }

    /// Goes on with the same edits, sculpture and history on a scene that was read again.
    /// `fresh` has the other files.
    pub fn replace_model(&mut self, model: io::Model, fresh: &Document) {
        let states = self.past.iter_mut().chain(&mut self.future).map(|step| &mut step.document);
        states.chain([&mut self.opened.document]).for_each(|state| state.take_sources(fresh));
        self.opened.replace_model(model);
        (self.is_sculpture_shown, self.selection) = (false, Selection::Nothing);
        if self.opened.document.camera_in(&self.opened.model.scene).is_none() {
            self.opened.document.view = Some(self.view());
        }
        self.refresh();
    }

    pub fn document(&self) -> &Document {
        &self.opened.document
    }

    pub fn document_mut(&mut self) -> &mut Document {
        &mut self.opened.document
    }

    /// The document, and the scene that its edits apply to.
    pub fn edits(&mut self) -> (&mut Document, &Scene) {
        (&mut self.opened.document, &self.opened.model.scene)
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn model_revision(&self) -> u64 {
        self.model_revision
    }

    pub fn size(&self) -> f64 {
        self.size
    }

    /// Measures the scene again, once it has gained a model or one has been scaled.
    fn measure_size(&mut self) {
        self.size = Some(self.scene.subject_bounds().size().length())
            .filter(|size| size.is_normal())
            .unwrap_or(self.size);
    }

    /// Makes the scene anew if anything that it depends on has changed.
    pub fn refresh(&mut self) {
        if !(self.is_sculpture_shown && self.opened.document.shows_alike(&self.shown)) {
            self.model_revision += u64::from(!self.is_sculpture_shown);
            self.opened.update();
            (self.scene, self.shown) = (self.opened.scene(), self.opened.document.clone());
            (self.revision, self.is_sculpture_shown) = (self.revision + 1, true);
        }
    }

    /// Takes the view that the scene would open with, once its models have been scaled or stood up.
    pub fn show_anew(&mut self) {
        self.refresh();
        self.measure_size();
        self.look_through(Some(View::of(&self.opened.first_view(None, 1.0), 0.5 * self.size)), None);
    }

    fn still_camera(&self) -> Camera {
        self.document().camera_in(&self.scene).unwrap_or_else(|| self.opened.framing(None, 1.0))
    }

    pub fn is_filmed(&self) -> bool {
        self.follows_film && self.document().time.is_some() && self.document().film.moves_camera()
    }

    pub fn camera(&self) -> Camera {
        let (still, target) = (self.still_camera(), self.document().view.as_ref().map(|view| view.target));
        if self.is_filmed() { self.opened.film_camera(still, target) } else { still }
    }

    /// The present view, even when it is through one of the scene's cameras or the film's.
    pub fn view(&self) -> View {
        self.document().view.clone().filter(|_| !self.is_filmed()).unwrap_or_else(|| {
            let camera = self.camera();
            let ahead = self.pick(Ray { origin: camera.position, direction: camera.forward().as_dvec3() });
            View::of(&camera, ahead.map_or(self.size * 0.5, |hit| hit.distance))
        })
    }

    /// The view, to move it. It stops following the scene's camera, or the film's.
    pub fn view_mut(&mut self) -> &mut View {
        let view = self.view();
        (self.opened.document.camera, self.follows_film) = (None, false);
        self.opened.document.view.insert(view)
    }

    /// Looks through a view, or with none, through the scene's `camera`.
    pub fn look_through(&mut self, view: Option<View>, camera: Option<usize>) {
        let document = &mut self.opened.document;
        (document.view, document.camera) = (view.map(|view| View { name: String::new(), ..view }), camera);
        self.follows_film = false;
    }

    /// Keeps the present view under a new name, which it gives.
    pub fn save_view(&mut self) -> String {
        let is_free = |name: &String| self.document().named_view(&self.scene, name).is_none();
        let name = (1..).map(|number| format!("View {number}")).find(is_free).unwrap_or_default();
        let view = View { name: name.clone(), ..self.view() };
        self.opened.document.views.push(view);
        name
    }

    pub fn pick(&self, ray: Ray) -> Option<Pick> {
        trace::pick(&self.scene, ray)
    }

    /// Lets `change` alter a copy of a light, and notes what it did.
    pub fn change_light(&mut self, id: Id<Light>, change: impl FnOnce(&mut Light)) {
        let Some(before) = self.scene.lights.get(id) else { return };
        let mut after = before.clone();
        change(&mut after);
        self.opened.document.change_light(&self.opened.model.scene, id, before, &after);
        self.refresh();
    }

    /// The sculpture, to change it.
    pub fn sculpture_mut(&mut self) -> Option<&mut Sculpture> {
        let sculpture = self.opened.sculpture.as_mut()?;
        (self.is_sculpture_saved, self.is_sculpture_shown) = (false, false);
        self.sculpture_revision += 1;
        Some(sculpture)
    }

    /// Lets rising and sinking elements take a step, and tells whether any did. A saved sculpture
    /// stays saved, since it is written at rest.
    pub fn settle_sculpture(&mut self) -> bool {
        let has_moved = self.opened.sculpture.as_mut().is_some_and(Sculpture::settle);
        self.is_sculpture_shown &= !has_moved;
        has_moved
    }

    /// Puts another sculpture in the scene, or none. One with no file is unsaved. Undoing brings back
    /// the one that was there.
    pub fn set_sculpture(&mut self, placed: Option<(Sculpture, SculpturePlace)>) {
        self.commit();
        let is_saved = placed.as_ref().is_none_or(|(_, place)| place.file != Path::new(""));
        let old = self.exchange_heap(Heap { placed, is_saved });
        if old.placed.is_some() {
            self.enter(Some(old.into()));
        } else if let Some(last) = self.past.last_mut() {
            // A first one is no step, or undoing a lamp would take it away with all its strokes.
            last.document.sculpture.clone_from(&self.opened.document.sculpture);
        }
        self.refresh();
    }

    fn exchange_heap(&mut self, Heap { placed, is_saved }: Heap) -> Heap {
        let old = self.opened.sculpture.take().zip(self.opened.document.sculpture.take());
        (self.opened.sculpture, self.opened.document.sculpture) = placed.unzip();
        self.sculpture_revision += 1;
        (self.is_sculpture_shown, self.selection) = (false, Selection::Nothing);
        Heap { placed: old, is_saved: std::mem::replace(&mut self.is_sculpture_saved, is_saved) }
    }

    /// `file` now holds the present sculpture, so those in the history that had it have none.
    pub(super) fn disown(&mut self, file: &Path) {
        for heap in
            self.past.iter_mut().chain(&mut self.future).filter_map(|step| step.shelved.as_deref_mut())
        {
            if let Some((_, place)) = heap.placed.as_mut().filter(|(_, place)| place.file == file) {
                (place.file, heap.is_saved) = Default::default();
            }
        }
    }

    /// What a setting that is switched off was before.
    pub fn last_value(&self, setting: &Setting) -> Option<Value> {
        self.last_values.get(setting.place.key).copied()
    }

    pub fn has_unsaved_sculpture(&self) -> bool {
        !self.is_sculpture_saved
    }

    pub fn has_unsaved_changes(&self) -> bool {
        !self.is_sculpture_saved || is_edited(&self.saved, self.document())
    }

    /// The document as it was last saved or opened.
    pub fn saved(&self) -> &Document {
        &self.saved
    }

    /// Enters what has changed as one step of the history. Call it whenever no drag is under way.
    pub fn commit(&mut self) {
        self.last_values.extend(switched_on(&self.opened.document));
        let Some(Step { document: last, .. }) = self.past.last() else { return };
        if self.restored(last) != *self.document() {
            if !last.placements().eq(self.document().placements()) {
                self.measure_size();
            }
            self.enter(None);
        }
    }

    fn enter(&mut self, shelved: Option<Box<Heap>>) {
        self.past.push(Step { document: self.document().clone(), shelved });
        self.past.drain(..self.past.len().saturating_sub(HISTORY));
        self.future.clear();
    }

    /// The document after going back to `state`. The sculpture has a history of its own, so only
    /// its place goes back.
    fn restored(&self, state: &Document) -> Document {
        let mut document = seen_as(state, self.document());
        document.sculpture = self.document().sculpture.clone().map(|now| SculpturePlace {
            position: state.sculpture.as_ref().map_or(now.position, |then| then.position),
            ..now
        });
        document
    }

    pub fn can_undo(&self) -> bool {
        self.past.len() > 1
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// Whether the step that would be undone, or else redone, is the removal of a sculpture.
    pub fn is_removal_next(&self, is_backward: bool) -> bool {
        let next =
            if is_backward { self.past.last().filter(|_| self.can_undo()) } else { self.future.last() };
        next.is_some_and(|step| step.shelved.is_some())
    }

    pub fn undo(&mut self) {
        self.commit();
        if self.can_undo() {
            let step = self.past.pop().map(|step| self.cross(step));
            self.future.extend(step);
            self.return_to_last();
        }
    }

    pub fn redo(&mut self) {
        self.commit();
        let step = self.future.pop().map(|step| self.cross(step));
        self.past.extend(step);
        self.return_to_last();
    }

    /// Either way over a step, the sculpture changes places with the one that the step holds.
    fn cross(&mut self, step: Step) -> Step {
        Step { shelved: step.shelved.map(|heap| self.exchange_heap(*heap).into()), ..step }
    }

    fn return_to_last(&mut self) {
        if let Some(last) = self.past.last() {
            self.opened.document = self.restored(&last.document);
            self.refresh();
        }
    }
}
