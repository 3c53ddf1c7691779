//! What is selected, and what can be done to it.

use glam::DVec3;

use super::{
    editor::{Editor, Selection},
    lens::Lens,
};
use crate::document::{
    AreaLight, LightEdit,
    placement::{self, ModelFile, Motion, Placement},
};
use voxcone::{
    scene::{Bounds, Id, Material, Object},
    trace::{self, Pick, Ray},
};

impl Editor {
    /// With `models_first`, it takes the whole model, unless that or a part of it is already selected.
    pub fn select(&mut self, hit: Option<Pick>, models_first: bool) {
        self.selection = hit.and_then(|hit| self.selection_at(hit, models_first)).unwrap_or_default();
    }

    fn selection_at(&self, Pick { object: id, copy, .. }: Pick, models_first: bool) -> Option<Selection> {
        let Some(model) = self.opened.owner(id) else {
            let place = *self.scene().objects.get(id)?.transforms.first()?;
            let light = self
                .document()
                .area_lights
                .iter()
                .position(|light| light.enabled && light.transform() == place);
            return if self.opened.is_sculpted(id) {
                Some(Selection::Sculpture)
            } else {
                light.map(Selection::AreaLight)
            };
        };
        if models_first && self.selected_model() != Some(model) {
            return Some(Selection::Model(model));
        }
        let copies = self.document().copies(&self.opened.model.scene, id);
        let (copy, _) = copies.iter().enumerate().filter(|(_, copy)| copy.is_shown()).nth(copy)?;
        Some(Selection::Object { id, copy })
    }

    /// The model that is selected, or whose object is.
    pub fn selected_model(&self) -> Option<usize> {
        match self.selection {
            Selection::Model(model) => Some(model),
            Selection::Object { id, .. } => self.opened.owner(id),
            _ => None,
        }
    }

    pub fn selected_material(&self) -> Option<Id<Material>> {
        let Selection::Object { id, .. } = self.selection else { return None };
        Some(self.scene().objects.get(id)?.material)
    }

    /// The objects of an object's node: a mesh with several materials is several objects.
    pub fn node_parts(&self, id: Id<Object>) -> Vec<Id<Object>> {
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
        if self.moves_whole_node { self.node_parts(id) } else { vec![id] }
    }

    /// The box around what is selected. A sun has none, and neither has what is hidden.
    pub fn selected_bounds(&self) -> Option<Bounds> {
        let scene = self.scene();
        let boxes: Vec<Bounds> = match self.selection {
            Selection::Nothing => Vec::new(),
            Selection::Light(id) => {
                vec![Bounds::at(scene.lights.get(id).filter(|light| light.is_lamp())?.position)]
            }
            Selection::AreaLight(place) => {
                let square = Bounds { min: DVec3::new(-0.5, -0.5, 0.0), max: DVec3::new(0.5, 0.5, 0.0) };
                vec![square.transformed(&self.document().area_lights.get(place)?.transform())]
            }
            Selection::Object { id, copy } => {
                let shown = |id| {
                    let copies = self.document().copies(&self.opened.model.scene, id);
                    copies.get(copy).filter(|copy| copy.is_shown())?;
                    let (part, place) =
                        (scene.drawable(id)?, copies[..copy].iter().filter(|copy| copy.is_shown()).count());
                    Some(part.mesh.bounds().transformed(part.object.transforms.get(place)?))
                };
                self.moving_parts(id).into_iter().filter_map(shown).collect()
            }
            Selection::Model(model) => self
                .opened
                .objects_of(model)
                .iter()
                .filter_map(|&id| Some(scene.drawable(id)?.bounds()))
                .collect(),
            Selection::Sculpture => {
                let parts = scene.drawables().filter(|part| self.opened.is_sculpted(part.id));
                parts.filter(|part| part.object.facing.is_empty()).map(|part| part.bounds()).collect()
            }
        };
        boxes.into_iter().reduce(Bounds::union).filter(|bounds| !bounds.is_empty())
    }

    /// Whether the selection can be turned, and whether it can be scaled.
    pub fn can_turn_and_scale(&self) -> [bool; 2] {
        match self.selection {
            Selection::Nothing | Selection::Sculpture => [false; 2],
            Selection::Light(id) => [
                self.scene()
                    .lights
                    .get(id)
                    .is_some_and(|light| light.kind != voxcone::scene::LightKind::Point),
                false,
            ],
            _ => [true; 2],
        }
    }

    pub fn shift_selection(&mut self, shift: DVec3) {
        self.move_selection(Motion { shift, ..Motion::NONE });
    }

    pub fn move_selection(&mut self, motion: Motion) {
        let is_sound = motion.shift.is_finite() && motion.turn.is_finite() && motion.scale.is_normal();
        if !is_sound || (Motion { pivot: DVec3::ZERO, ..motion }) == Motion::NONE {
            return;
        }
        match self.selection {
            Selection::Nothing => {}
            Selection::Light(id) => self.change_light(id, |light| {
                light.position += motion.shift;
                light.direction = motion.turn.as_quat() * light.direction;
            }),
            Selection::AreaLight(place) => self
                .document_mut()
                .area_lights
                .get_mut(place)
                .into_iter()
                .for_each(|light| light.follow(&motion)),
            Selection::Object { id, copy } => {
                let own = self.opened.placed(&self.opened.model.scene);
                self.moving_parts(id)
                    .into_iter()
                    .for_each(|part| self.document_mut().move_object(&own, part, copy, &motion));
            }
            Selection::Model(model) => {
                self.document_mut().placement_mut(model).into_iter().for_each(|place| place.follow(&motion))
            }
            Selection::Sculpture => {
                self.document_mut().sculpture.iter_mut().for_each(|place| place.position += motion.shift)
            }
        }
        self.refresh();
    }

    /// Undoes all that has moved, turned or scaled the selected object or model.
    pub fn put_back(&mut self) {
        match self.selection {
            Selection::Object { id, copy } => self
                .change_parts(id, copy, |edit| (edit.offset, edit.rotation, edit.scale) = Default::default()),
            Selection::Model(model) => {
                let places = self.document_mut().placement_mut(model).into_iter();
                places.for_each(|place| (place.position, place.rotation, place.scale) = Default::default());
            }
            _ => {}
        }
        self.refresh();
    }

    /// Puts the foot of the selected `model` on the first surface of another that lies under its middle.
    pub fn stand_on_floor(&mut self, model: usize) {
        let Some(bounds) = self.selected_bounds() else { return };
        let mut others = self.opened.subject();
        self.opened.objects_of(model).iter().for_each(|&id| others.objects.remove(id));
        let below =
            |origin| trace::pick(&others, Ray { origin, direction: DVec3::NEG_Y }).map(|hit| hit.position.y);
        let floor = below(bounds.center()).or_else(|| below(bounds.center().with_y(bounds.max.y)));
        let lowest = Some(others.bounds().min.y).filter(|height| height.is_finite());
        self.shift_selection(DVec3::Y * (floor.or(lowest).unwrap_or(0.0) - bounds.min.y));
    }

    fn change_parts(
        &mut self,
        id: Id<Object>,
        copy: usize,
        change: impl Fn(&mut crate::document::ObjectEdit),
    ) {
        for part in self.moving_parts(id) {
            let (document, own) = self.edits();
            document.change_object(own, part, copy, &change);
        }
    }

    /// Hides what is shown, and shows what is hidden. A light goes off or on.
    pub fn hide_or_show(&mut self, what: Selection) {
        match what {
            Selection::Nothing | Selection::Sculpture => {}
            Selection::Light(id) => self.change_light(id, |light| light.enabled ^= true),
            Selection::AreaLight(place) => self
                .document_mut()
                .area_lights
                .get_mut(place)
                .into_iter()
                .for_each(|light| light.enabled ^= true),
            Selection::Object { id, copy } => {
                let hides = !self.document().object_edit(&self.opened.model.scene, id, copy).hidden;
                self.change_parts(id, copy, |edit| edit.hidden = hides);
            }
            Selection::Model(model) => {
                self.document_mut().placement_mut(model).into_iter().for_each(|place| place.hidden ^= true)
            }
        }
        self.refresh();
    }

    /// Whether the selection can be hidden or duplicated. The sculpture has a tab of its own for that.
    pub fn has_part_selected(&self) -> bool {
        !matches!(self.selection, Selection::Nothing | Selection::Sculpture)
    }

    pub fn can_remove(&self) -> bool {
        self.has_part_selected()
            && (!matches!(self.selection, Selection::Model(_)) || self.opened.can_remove_model())
    }

    pub fn remove_selection(&mut self) {
        if !self.can_remove() {
            return;
        }
        match std::mem::take(&mut self.selection) {
            Selection::Light(id) => self.opened.document.remove_light(&self.opened.model.scene, id),
            Selection::AreaLight(place) if place < self.document().area_lights.len() => {
                _ = self.document_mut().area_lights.remove(place)
            }
            Selection::Object { id, copy } => self.change_parts(id, copy, |edit| edit.removed = true),
            Selection::Model(model) => {
                // The view may be through one of its cameras.
                self.view_mut();
                self.opened.remove_model(model);
            }
            _ => {}
        }
        self.refresh();
    }

    /// The new one is selected, and stands beside the old as the camera sees it.
    pub fn duplicate_selection(&mut self, lens: &Lens) {
        /// Between the marks of two lamps, in points.
        const LAMP_GAP: f64 = 36.0;
        let bounds = self.selected_bounds();
        match self.selection {
            Selection::Nothing | Selection::Sculpture => return,
            Selection::Light(id) => {
                let Some(light) = self.scene().lights.get(id) else { return };
                let own = self.document().light_edit_of(&self.opened.model.scene, id);
                let (lumens, kelvin) = own.map_or((None, None), |edit| (edit.lumens, edit.kelvin));
                self.add_light(LightEdit { lumens, kelvin, ..light.into() });
            }
            Selection::AreaLight(place) => {
                let Some(light) = self.document().area_lights.get(place) else { return };
                self.add_area_light(light.clone());
            }
            Selection::Object { id, copy } => {
                for part in self.moving_parts(id) {
                    let (document, own) = self.edits();
                    let copy = document.duplicate_object(own, part, copy);
                    self.selection = if part == id { Selection::Object { id, copy } } else { self.selection };
                }
            }
            Selection::Model(model) => {
                self.selection = self.opened.duplicate_model(model).map_or(self.selection, Selection::Model)
            }
        }
        self.refresh();
        let Some(bounds) = bounds else { return };
        let right = (lens.camera.rotation.as_dquat() * DVec3::X).with_y(0.0);
        let axis = right.abs().max_position();
        let gap = (1.1 * bounds.size()[axis]).max(LAMP_GAP * lens.scale_at(bounds.center()));
        self.shift_selection(DVec3::AXES[axis] * gap.copysign(right[axis]));
    }

    fn unused_light_name(&self, wanted: &str) -> String {
        let own = self.scene().lights.iter().map(|(_, light)| light.name.clone());
        let mut names: placement::Names =
            own.chain(self.document().area_lights.iter().map(|light| light.name.clone())).collect();
        names.take(if wanted.is_empty() { "Light" } else { wanted })
    }

    /// It is selected, under a name of its own.
    pub fn add_light(&mut self, light: LightEdit) {
        let name = self.unused_light_name(&light.name);
        self.document_mut().lights.push(LightEdit { name: name.clone(), ..light });
        self.refresh();
        let added = self.scene().lights.iter().find(|(_, light)| light.name == name);
        self.selection = added.map_or(Selection::Nothing, |(id, _)| Selection::Light(id));
    }

    pub fn add_area_light(&mut self, light: AreaLight) {
        let name = self.unused_light_name(&light.name);
        self.selection = Selection::AreaLight(self.document().area_lights.len());
        self.document_mut().area_lights.push(AreaLight { name, ..light });
        self.refresh();
    }

    /// It is selected, and stands on the floor in the middle of the view, clear of what is seen there.
    pub fn add_model(&mut self, file: ModelFile, lens: &Lens) {
        let (bounds, ray) = (file.model.scene.bounds(), lens.ray(lens.rect.center()));
        let foot = self.pick(ray).map_or(self.view().target, |hit| {
            let away = hit.normal.as_dvec3().with_y(0.0) * 0.55 * bounds.size().with_y(0.0).length();
            let above = hit.position + away + hit.normal.as_dvec3() * 1e-4 * self.size();
            let floor = self.pick(Ray { origin: above, direction: DVec3::NEG_Y });
            floor.map_or_else(|| above.with_y(self.scene().subject_bounds().min.y), |floor| floor.position)
        });
        let position = Some(foot - bounds.center().with_y(bounds.min.y))
            .filter(|position| position.is_finite())
            .unwrap_or_default();
        self.selection = Selection::Model(
            self.document_mut().add_model(file, Placement { position, ..Placement::default() }),
        );
        self.refresh();
    }
}
