//! What differs between a scene and an earlier clone of it.

use glam::DAffine3;

use super::{Bounds, Census, Id, Material, Object, Scene};

/// Copies of one object that were added, removed, moved, deformed or given another surface.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub object: Id<Object>,
    /// Indices into the object's transforms, ascending. Either scene may lack some of them.
    pub copies: Vec<u32>,
}

impl Change {
    /// The changed copies that `scene` has.
    pub fn transforms_in<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = (u32, &'a DAffine3)> {
        let transforms = scene.drawable(self.object).map_or(&[][..], |drawable| &drawable.object.transforms);
        self.copies
            .iter()
            .filter_map(|&copy| Some((copy, transforms.get(copy as usize).filter(|t| t.is_finite())?)))
    }

    /// The box around each changed copy that `scene` has.
    pub fn boxes_in<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = Bounds> {
        let local = scene.drawable(self.object).map_or(Bounds::EMPTY, |drawable| drawable.mesh.bounds());
        self.transforms_in(scene)
            .map(move |(_, transform)| local.transformed(transform))
            .filter(|b| !b.is_empty())
    }
}

impl Census {
    /// The objects whose shape, place or surface is not what it was in `old`.
    pub fn changes_since(&self, old: &Scene) -> Vec<Change> {
        let new = self.scene();
        let objects = self.touched_since(old).into_iter().flat_map(|slot| {
            let [before, after] = [old, new].map(|scene| scene.objects.at(slot).map(|(id, _)| id));
            before.filter(|_| before != after).into_iter().chain(after)
        });
        let changes = objects.map(|object| {
            let [before, after] =
                [old, new].map(|scene| scene.drawable(object).map_or(&[][..], |d| &d.object.transforms));
            let is_alike = new.draws_alike(old, object);
            let differs = |&copy: &u32| !is_alike || before.get(copy as usize) != after.get(copy as usize);
            Change { object, copies: (0..before.len().max(after.len()) as u32).filter(differs).collect() }
        });
        changes.filter(|change| !change.copies.is_empty()).collect()
    }
}

impl Scene {
    /// Whether no object, mesh, material or texture has been touched since `old` was cloned. It takes
    /// constant time.
    pub(crate) fn has_geometry_of(&self, old: &Self) -> bool {
        self.objects.is_clone_of(&old.objects)
            && self.meshes.is_clone_of(&old.meshes)
            && self.materials.is_clone_of(&old.materials)
            && self.textures.is_clone_of(&old.textures)
    }

    #[cfg(test)]
    pub(crate) fn changes_since(&self, old: &Self) -> Vec<Change> {
        Census::of(self).changes_since(old)
    }

    /// Whether an object has the same mesh and surface in both scenes.
    fn draws_alike(&self, old: &Self, object: Id<Object>) -> bool {
        let (Some(before), Some(after)) = (old.drawable(object), self.drawable(object)) else { return false };
        std::ptr::eq(before.mesh, after.mesh) && self.has_surface_of(old, [before.material, after.material])
    }

    /// Whether a material of `old` and one of this scene are equal, and their textures the same.
    pub(crate) fn has_surface_of(&self, old: &Self, [before, after]: [&Material; 2]) -> bool {
        let mut textures = after.texture_slots().into_iter().flatten();
        (std::ptr::eq(before, after) || before == after)
            && textures.all(|slot| self.textures.shares(&old.textures, slot.texture))
    }
}
