//! The open document, the scene that it gives, the selection and the history of edits.

use std::path::Path;

use glam::DVec3;

use super::{
    lens::Ray,
    pick::{self, Hit},
};
use crate::{
    document::{Document, Opened, SculpturePlace, View},
    io,
    scene::{Bounds, Camera, Id, Light, LightKind, Material, Object, Scene},
    sculpt::Sculpture,
};

/// The edits that can be taken back.
const HISTORY: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Selection {
    #[default]
    Nothing,
    Light(Id<Light>),
    Object {
        id: Id<Object>,
        copy: usize,
    },
    Sculpture,
}

#[derive(Debug)]
pub struct Editor {
    pub opened: Opened,
    pub selection: Selection,
    /// Whether dragging an object takes along the other parts of its node.
    pub moves_whole_node: bool,
    scene: Scene,
    /// Grows whenever `scene` changes.
    revision: u64,
    /// The document that `scene` was made from.
    shown: Document,
    /// The diagonal of the scene as it was opened.
    size: f64,
    pub(super) saved: Document,
    pub(super) is_sculpture_saved: bool,
    is_sculpture_shown: bool,
    /// The last is the present state, but for an edit that is still under way.
    past: Vec<Document>,
    future: Vec<Document>,
}

/// `document` with the view and moment of `now`. Looking around is no edit.
fn seen_as(document: &Document, now: &Document) -> Document {
    let mut document = document.clone();
    (document.view, document.camera) = (now.view.clone(), now.camera);
    (document.clip, document.time) = (now.clip, now.time);
    document
}

impl Editor {
    /// `aspect` shapes the view of a scene that has no camera.
    pub fn new(mut opened: Opened, aspect: f32) -> Self {
        opened.update();
        let scene = opened.scene();
        let bounds = scene.bounds();
        let size = Some(bounds.size().length()).filter(|size| size.is_normal()).unwrap_or(1.0);
        if opened.document.camera_in(&scene).is_none() {
            let camera = Camera::framing(&scene, Camera::DEFAULT_FOV, aspect);
            let distance = if bounds.is_empty() { size } else { camera.position.distance(bounds.center()) };
            opened.document.view = Some(View::of(&camera, distance));
        }
        let document = opened.document.clone();
        Self {
            opened,
            selection: Selection::Nothing,
            moves_whole_node: true,
            scene,
            revision: 0,
            size,
            is_sculpture_saved: true,
            is_sculpture_shown: true,
            shown: document.clone(),
            saved: document.clone(),
            past: vec![document],
            future: Vec::new(),
        }
    }

    /// Goes on with the same edits, sculpture and history on a scene that was read again.
    pub fn replace_model(&mut self, model: io::Model) {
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

    pub fn size(&self) -> f64 {
        self.size
    }

    /// Makes the scene anew if anything that it depends on has changed.
    pub fn refresh(&mut self) {
        let (now, shown) = (&self.opened.document, &self.shown);
        let is_current = (&now.lights, &now.materials, &now.objects, &now.sky, &now.sculpture)
            == (&shown.lights, &shown.materials, &shown.objects, &shown.sky, &shown.sculpture)
            && (now.sky_rotation, &now.variant) == (shown.sky_rotation, &shown.variant)
            && (now.clip, now.time) == (shown.clip, shown.time);
        if !(is_current && self.is_sculpture_shown) {
            self.opened.update();
            (self.scene, self.shown) = (self.opened.scene(), self.opened.document.clone());
            (self.revision, self.is_sculpture_shown) = (self.revision + 1, true);
        }
    }

    pub fn camera(&self) -> Camera {
        let any = || Camera::framing(&self.scene, Camera::DEFAULT_FOV, 1.0);
        self.document().camera_in(&self.scene).unwrap_or_else(any)
    }

    /// The present view, even when it is through one of the scene's cameras.
    pub fn view(&self) -> View {
        self.document().view.clone().unwrap_or_else(|| {
            let camera = self.camera();
            let ahead = self.pick(Ray { origin: camera.position, direction: camera.forward().as_dvec3() });
            View::of(&camera, ahead.map_or(self.size * 0.5, |hit| hit.distance))
        })
    }

    /// The view, to move it. It stops following the scene's camera.
    pub fn view_mut(&mut self) -> &mut View {
        let view = self.view();
        self.opened.document.camera = None;
        self.opened.document.view.insert(view)
    }

    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        pick::cast(&self.scene, ray)
    }

    pub fn select(&mut self, hit: Option<Hit>) {
        self.selection = match hit {
            Some(hit) if self.opened.is_sculpted(hit.object) => Selection::Sculpture,
            Some(hit) => Selection::Object { id: hit.object, copy: hit.copy },
            None => Selection::Nothing,
        };
    }

    /// Lets `change` alter a copy of a light, and notes what it did.
    pub fn change_light(&mut self, id: Id<Light>, change: impl FnOnce(&mut Light)) {
        let Some(before) = self.scene.lights.get(id) else { return };
        let mut after = before.clone();
        change(&mut after);
        self.opened.document.change_light(&self.opened.model.scene, id, before, &after);
        self.refresh();
    }

    pub fn add_light(&mut self, light: &Light) {
        self.opened.document.lights.push(light.into());
        self.refresh();
        self.selection =
            self.scene.lights.iter().last().map_or(Selection::Nothing, |(id, _)| Selection::Light(id));
    }

    pub fn remove_selected_light(&mut self) {
        if let Selection::Light(id) = self.selection {
            self.opened.document.remove_light(&self.opened.model.scene, id);
            self.selection = Selection::Nothing;
            self.refresh();
        }
    }

    pub fn selected_material(&self) -> Option<Id<Material>> {
        let Selection::Object { id, .. } = self.selection else { return None };
        Some(self.scene.objects.get(id)?.material)
    }

    /// The objects of the selected one's node: a mesh with several materials is several objects.
    pub fn node_parts(&self) -> Vec<Id<Object>> {
        let Selection::Object { id, .. } = self.selection else { return Vec::new() };
        let own = &self.opened.model.scene.objects;
        let Some(chosen) = own.get(id) else { return Vec::new() };
        let is_sibling =
            |object: &Object| object.name == chosen.name && object.transforms == chosen.transforms;
        let parts = own
            .iter()
            .filter(|&(other, object)| other == id || !chosen.name.is_empty() && is_sibling(object));
        parts.map(|(id, _)| id).collect()
    }

    fn moving_parts(&self, id: Id<Object>) -> Vec<Id<Object>> {
        if self.moves_whole_node { self.node_parts() } else { vec![id] }
    }

    /// The box around what is selected. A sun has none.
    pub fn selected_bounds(&self) -> Option<Bounds> {
        let bounds = match self.selection {
            Selection::Nothing => Bounds::EMPTY,
            Selection::Light(id) => {
                let light = self.scene.lights.get(id).filter(|light| light.kind != LightKind::Directional)?;
                Bounds::around([light.position])
            }
            Selection::Object { id, copy } => {
                let parts = self.moving_parts(id).into_iter().filter_map(|id| self.scene.drawable(id));
                let boxes = parts.filter_map(|part| {
                    Some(part.mesh.bounds().transformed(part.object.transforms.get(copy)?))
                });
                boxes.fold(Bounds::EMPTY, Bounds::union)
            }
            Selection::Sculpture => {
                let canvas = self.scene.drawables().filter(|part| self.opened.is_sculpted(part.id));
                canvas
                    .filter(|part| part.object.facing.is_empty())
                    .map(|part| part.bounds())
                    .fold(Bounds::EMPTY, Bounds::union)
            }
        };
        (!bounds.is_empty()).then_some(bounds)
    }

    pub fn move_selection(&mut self, by: DVec3) {
        match self.selection {
            _ if by == DVec3::ZERO || !by.is_finite() => {}
            Selection::Nothing => {}
            Selection::Light(id) => self.change_light(id, |light| light.position += by),
            Selection::Object { id, copy } => {
                for part in self.moving_parts(id) {
                    self.opened.document.move_object(&self.opened.model.scene, part, copy, by);
                }
            }
            Selection::Sculpture => {
                self.opened.document.sculpture.iter_mut().for_each(|place| place.position += by)
            }
        }
        self.refresh();
    }

    /// The sculpture, to change it.
    pub fn sculpture_mut(&mut self) -> Option<&mut Sculpture> {
        let sculpture = self.opened.sculpture.as_mut()?;
        (self.is_sculpture_saved, self.is_sculpture_shown) = (false, false);
        Some(sculpture)
    }

    /// Lets rising and sinking elements take a step, and tells whether any did. A saved sculpture
    /// stays saved, since it is written at rest.
    pub fn settle_sculpture(&mut self) -> bool {
        let has_moved = self.opened.sculpture.as_mut().is_some_and(Sculpture::settle);
        self.is_sculpture_shown &= !has_moved;
        has_moved
    }

    /// Puts another sculpture in the scene, or none. One with no file is unsaved.
    pub fn set_sculpture(&mut self, sculpture: Option<(Sculpture, SculpturePlace)>) {
        self.is_sculpture_saved = sculpture.as_ref().is_none_or(|(_, place)| place.file != Path::new(""));
        (self.opened.sculpture, self.opened.document.sculpture) = sculpture.unzip();
        (self.is_sculpture_shown, self.selection) = (false, Selection::Nothing);
        self.refresh();
    }

    pub fn has_unsaved_sculpture(&self) -> bool {
        !self.is_sculpture_saved
    }

    pub fn has_unsaved_changes(&self) -> bool {
        !self.is_sculpture_saved || seen_as(&self.saved, self.document()) != *self.document()
    }

    /// The document as it was last saved or opened.
    pub fn saved(&self) -> &Document {
        &self.saved
    }

    /// Enters what has changed as one step of the history. Call it whenever no drag is under way.
    pub fn commit(&mut self) {
        if self.past.last().is_none_or(|last| self.restored(last) != *self.document()) {
            self.past.push(self.document().clone());
            self.past.drain(..self.past.len().saturating_sub(HISTORY));
            self.future.clear();
        }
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

    pub fn undo(&mut self) {
        self.commit();
        if self.can_undo() {
            self.future.extend(self.past.pop());
            self.return_to_last();
        }
    }

    pub fn redo(&mut self) {
        self.commit();
        self.past.extend(self.future.pop());
        self.return_to_last();
    }

    fn return_to_last(&mut self) {
        if let Some(last) = self.past.last() {
            self.opened.document = self.restored(last);
            self.refresh();
        }
    }
}
