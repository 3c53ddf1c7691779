//! Notes changes to a scene's parts as a document's edits.

use voxcone::scene::{Id, Light, Material, Object, Scene};

use super::{
    contents::Document,
    edits::{LightEdit, MaterialEdit},
    objects::{self, EditedCopy, ObjectEdit},
    parts::Finder,
    placement::Motion,
};

/// The item that `is_wanted`, which is added if there is none.
fn entry<T>(list: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool, new: T) -> &mut T {
    let place = list.iter().position(is_wanted).unwrap_or_else(|| {
        list.push(new);
        list.len() - 1
    });
    &mut list[place]
}

/// An edit of this material that changes nothing yet.
fn blank_material_edit(own: &Scene, id: Id<Material>) -> MaterialEdit {
    let name = own.materials.get(id).map(|material| material.name.clone()).unwrap_or_default();
    MaterialEdit { name, index: Some(id.index()), ..MaterialEdit::default() }
}

/// `own` is always the scene without the edits, and handles are those of the edited one.
impl Document {
    /// The index in `lights` of the edit for a light, if it has one.
    fn light_edit_index(&self, own: &Scene, id: Id<Light>) -> Option<usize> {
        if own.lights.get(id).is_some() {
            let lights = Finder::new(&own.lights);
            return self.lights.iter().position(|edit| edit.target(&lights) == Some(id));
        }
        let mut pool = own.lights.clone();
        self.lights.iter().position(|edit| edit.new_light().is_some_and(|light| pool.add(light) == id))
    }

    /// The index of a light's edit, which is added if there is none. The daylight's own sun cannot have one.
    fn begin_light_edit(&mut self, own: &Scene, id: Id<Light>) -> Option<usize> {
        self.light_edit_index(own, id).or_else(|| {
            let name = own.lights.get(id)?.name.clone();
            self.lights.push(LightEdit { name, index: Some(id.index()), ..LightEdit::default() });
            Some(self.lights.len() - 1)
        })
    }

    pub fn light_edit_of(&self, own: &Scene, id: Id<Light>) -> Option<&LightEdit> {
        self.light_edit_index(own, id).map(|place| &self.lights[place])
    }

    pub fn edit_light(&mut self, own: &Scene, id: Id<Light>) -> Option<&mut LightEdit> {
        self.begin_light_edit(own, id).map(|place| &mut self.lights[place])
    }

    /// Takes over the values that differ between `before` and `after`.
    pub fn change_light(&mut self, own: &Scene, id: Id<Light>, before: &Light, after: &Light) {
        let Some(place) = (before != after).then(|| self.begin_light_edit(own, id)).flatten() else { return };
        self.lights[place].record(before, after);
    }

    pub fn remove_light(&mut self, own: &Scene, id: Id<Light>) {
        match self.begin_light_edit(own, id) {
            Some(place) if self.lights[place].kind.is_some() => _ = self.lights.remove(place),
            Some(place) => self.lights[place].removed = true,
            None => {}
        }
    }

    pub fn material_edit(&self, own: &Scene, id: Id<Material>) -> Option<&MaterialEdit> {
        let materials = Finder::new(&own.materials);
        self.materials.iter().find(|edit| edit.target(&materials) == Some(id))
    }

    /// The edit for a material, which is begun if there is none.
    pub fn edit_material(&mut self, own: &Scene, id: Id<Material>) -> &mut MaterialEdit {
        let materials = Finder::new(&own.materials);
        entry(&mut self.materials, |edit| edit.target(&materials) == Some(id), blank_material_edit(own, id))
    }

    /// Lets `change` alter the edit of each of `ids`. One search of the materials serves them all.
    #[cfg(not(target_family = "wasm"))]
    pub fn change_materials(
        &mut self,
        own: &Scene,
        ids: impl Iterator<Item = Id<Material>>,
        change: impl Fn(&mut MaterialEdit),
    ) {
        let materials = Finder::new(&own.materials);
        let edits = self.materials.iter().enumerate().rev();
        let first_edits: std::collections::HashMap<_, _> =
            edits.filter_map(|(index, edit)| Some((edit.target(&materials)?, index))).collect();
        for id in ids {
            let index = first_edits.get(&id).copied().unwrap_or_else(|| {
                self.materials.push(blank_material_edit(own, id));
                self.materials.len() - 1
            });
            change(&mut self.materials[index]);
        }
    }

    pub fn reset_material(&mut self, own: &Scene, id: Id<Material>) {
        let materials = Finder::new(&own.materials);
        self.materials.retain(|edit| edit.target(&materials) != Some(id));
    }

    /// An object's copies, by their numbers.
    pub fn copies(&self, own: &Scene, id: Id<Object>) -> Vec<EditedCopy> {
        let edited = objects::edited_copies(&self.objects, own).remove(&id);
        edited.or_else(|| own.objects.get(id).map(objects::unedited_copies)).unwrap_or_default()
    }

    /// The edit of a copy, or one that would change nothing.
    pub fn object_edit(&self, own: &Scene, id: Id<Object>, number: usize) -> ObjectEdit {
        let place = self.copies(own, id).get(number).and_then(|copy| copy.edit);
        place.map(|place| self.objects[place].clone()).unwrap_or_else(|| {
            let name = own.objects.get(id).map(|object| object.name.clone()).unwrap_or_default();
            ObjectEdit { name, index: Some(id.index()), copy: number, ..ObjectEdit::default() }
        })
    }

    /// Lets `change` alter the edit of a copy. One that then changes nothing is dropped.
    pub fn change_object(
        &mut self,
        own: &Scene,
        id: Id<Object>,
        number: usize,
        change: impl FnOnce(&mut ObjectEdit),
    ) {
        let Some(copy) = self.copies(own, id).get(number).copied() else { return };
        let mut edit = self.object_edit(own, id, number);
        change(&mut edit);
        let is_kept = !(edit.changes_nothing() || edit.duplicate && edit.removed);
        let place = copy.edit.map_or(self.objects.len()..self.objects.len(), |place| place..place + 1);
        self.objects.splice(place, is_kept.then_some(edit));
    }

    pub fn move_object(&mut self, own: &Scene, id: Id<Object>, number: usize, motion: &Motion) {
        let Some(origin) = self.copies(own, id).get(number).map(|copy| copy.transform.translation) else {
            return;
        };
        self.change_object(own, id, number, |edit| {
            edit.offset += motion.travel(origin);
            (edit.rotation, edit.scale) = (motion.turned(edit.rotation), motion.scaled(edit.scale));
        });
    }

    /// Adds another copy in the same place, and gives its number.
    pub fn duplicate_object(&mut self, own: &Scene, id: Id<Object>, number: usize) -> usize {
        let count = self.copies(own, id).len();
        self.objects.push(ObjectEdit { duplicate: true, hidden: false, ..self.object_edit(own, id, number) });
        count
    }

    /// A warning for each edit whose part is not in the scene. Such edits are kept, and do nothing.
    pub(super) fn unmatched(&self, own: &Scene) -> Vec<String> {
        let (lights, materials, objects) =
            (Finder::new(&own.lights), Finder::new(&own.materials), Finder::new(&own.objects));
        let changed = self.lights.iter().filter(|edit| edit.kind.is_none());
        let lights = changed.filter_map(|edit| lights.missing(&edit.name, edit.index));
        let materials = self.materials.iter().filter_map(|edit| materials.missing(&edit.name, edit.index));
        let objects = self.objects.iter().filter_map(|edit| {
            let Some(object) = edit.target(&objects).and_then(|id| own.objects.get(id)) else {
                return objects.missing(&edit.name, edit.index);
            };
            let lacks_copy = edit.copy >= object.transforms.len();
            lacks_copy.then(|| format!("the object '{}' has no copy {} to move", edit.name, edit.copy))
        });
        lights.chain(materials).chain(objects).collect()
    }
}
