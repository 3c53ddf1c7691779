//! Objects that are moved, turned, scaled, hidden, removed or duplicated.
//!
//! A copy's *number* counts the object's own copies and then its duplicates, hidden ones included.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec3};
use serde::{Deserialize, Serialize};
use voxcone::scene::{Id, Object, Scene};

use super::{
    parts::Finder,
    placement::{is_default, rotation_of},
};

/// Changes one copy of an object, after its animation and its model's placement.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectEdit {
    pub name: String,
    pub index: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub copy: usize,
    /// Leaves that copy alone, and changes a new one that is made from it.
    #[serde(skip_serializing_if = "is_default")]
    pub duplicate: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub offset: DVec3,
    /// Both are about the object's own origin, and the world's axes.
    #[serde(skip_serializing_if = "is_default")]
    pub rotation: DVec3,
    pub scale: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub removed: bool,
}

impl ObjectEdit {
    pub(super) fn target(&self, objects: &Finder<Object>) -> Option<Id<Object>> {
        objects.find(&self.name, self.index)
    }

    pub fn is_moved(&self) -> bool {
        (self.offset, self.rotation, self.scale) != Default::default()
    }

    pub(super) fn changes_nothing(&self) -> bool {
        !(self.is_moved() || self.duplicate || self.hidden || self.removed)
    }

    fn moved(&self, mut transform: DAffine3) -> DAffine3 {
        if (self.rotation, self.scale) != Default::default() {
            transform.matrix3 =
                DMat3::from_quat(rotation_of(self.rotation)) * self.scale.unwrap_or(1.0) * transform.matrix3;
        }
        transform.translation += self.offset;
        transform
    }
}

/// One copy of an object, as the edits leave it.
#[derive(Clone, Copy, Debug)]
pub struct EditedCopy {
    pub transform: DAffine3,
    pub is_hidden: bool,
    pub is_removed: bool,
    /// The place of its last edit in the document's list.
    pub edit: Option<usize>,
}

impl EditedCopy {
    pub fn is_shown(&self) -> bool {
        !self.is_hidden && !self.is_removed
    }
}

/// The copies of each object that has an edit, by their numbers.
pub fn edited_copies(edits: &[ObjectEdit], own: &Scene) -> HashMap<Id<Object>, Vec<EditedCopy>> {
    let (objects, mut edited) = (Finder::new(&own.objects), HashMap::new());
    for (place, edit) in edits.iter().enumerate() {
        let Some((id, object)) = edit.target(&objects).and_then(|id| Some((id, own.objects.get(id)?))) else {
            continue;
        };
        let copies: &mut Vec<_> = edited.entry(id).or_insert_with(|| unedited_copies(object));
        let Some(&transform) = object.transforms.get(edit.copy) else { continue };
        if edit.duplicate {
            copies.push(EditedCopy { transform, is_hidden: false, is_removed: false, edit: None });
        }
        let number = if edit.duplicate { copies.len() - 1 } else { edit.copy };
        let transform = edit.moved(copies[number].transform);
        copies[number] =
            EditedCopy { transform, is_hidden: edit.hidden, is_removed: edit.removed, edit: Some(place) };
    }
    edited
}

pub fn unedited_copies(object: &Object) -> Vec<EditedCopy> {
    object
        .transforms
        .iter()
        .map(|&transform| EditedCopy { transform, is_hidden: false, is_removed: false, edit: None })
        .collect()
}

pub fn apply(edits: &[ObjectEdit], own: &Scene, scene: &mut Scene) {
    for (id, copies) in edited_copies(edits, own) {
        if let Some(object) = scene.objects.get_mut(id) {
            object.transforms =
                copies.iter().filter(|copy| copy.is_shown()).map(|copy| copy.transform).collect();
            object.facing.clear();
        }
    }
}
