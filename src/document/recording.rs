//! Notes changes to a scene's parts as a document's edits.

use glam::DVec3;

use super::{
    contents::Document,
    edits::{LightEdit, MaterialEdit, ObjectEdit},
    parts::Finder,
};
use crate::scene::{Id, Light, Material, Object, Scene};

/// The item that `is_wanted`, which is added if there is none.
fn entry<T>(list: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool, new: T) -> &mut T {
    let place = list.iter().position(is_wanted).unwrap_or_else(|| {
        list.push(new);
        list.len() - 1
    });
    &mut list[place]
}

/// `own` is always the scene without the edits, and handles are those of the edited one.
impl Document {
    /// The place in `lights` of the edit for a light, which is begun if there is none.
    fn light_edit(&mut self, own: &Scene, id: Id<Light>) -> Option<usize> {
        let lights = Finder::new(&own.lights);
        let Some(light) = own.lights.get(id) else {
            let edited = self.apply_to(own);
            let mut added = edited.lights.iter().filter(|&(id, _)| own.lights.get(id).is_none());
            let mut places = (0..self.lights.len()).filter(|&place| self.lights[place].new_light().is_some());
            return places.nth(added.position(|(added, _)| added == id)?);
        };
        let new = LightEdit { name: light.name.clone(), index: Some(id.index()), ..LightEdit::default() };
        entry(&mut self.lights, |edit| edit.target(&lights) == Some(id), new);
        self.lights.iter().position(|edit| edit.target(&lights) == Some(id))
    }

    /// Takes over the values that differ between `before` and `after`.
    pub fn change_light(&mut self, own: &Scene, id: Id<Light>, before: &Light, after: &Light) {
        let Some(place) = (before != after).then(|| self.light_edit(own, id)).flatten() else { return };
        self.lights[place].record(before, after);
    }

    pub fn remove_light(&mut self, own: &Scene, id: Id<Light>) {
        match self.light_edit(own, id) {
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
        let name = own.materials.get(id).map(|material| material.name.clone()).unwrap_or_default();
        let new = MaterialEdit { name, index: Some(id.index()), ..MaterialEdit::default() };
        entry(&mut self.materials, |edit| edit.target(&materials) == Some(id), new)
    }

    pub fn reset_material(&mut self, own: &Scene, id: Id<Material>) {
        let materials = Finder::new(&own.materials);
        self.materials.retain(|edit| edit.target(&materials) != Some(id));
    }

    /// How far a copy of an object has been moved.
    pub fn offset(&self, own: &Scene, id: Id<Object>, copy: usize) -> DVec3 {
        let objects = Finder::new(&own.objects);
        let edits = self.objects.iter().filter(|edit| edit.copy == copy && edit.target(&objects) == Some(id));
        edits.map(|edit| edit.offset).sum()
    }

    pub fn move_object(&mut self, own: &Scene, id: Id<Object>, copy: usize, by: DVec3) {
        let objects = Finder::new(&own.objects);
        let name = own.objects.get(id).map(|object| object.name.clone()).unwrap_or_default();
        let new = ObjectEdit { name, index: Some(id.index()), copy, offset: DVec3::ZERO };
        entry(&mut self.objects, |edit| edit.copy == copy && edit.target(&objects) == Some(id), new)
            .offset += by;
        self.objects.retain(|edit| edit.offset != DVec3::ZERO);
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
