//! Which objects use each mesh and material, so that a change of one need not look at every object.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;

/// By a slot of meshes or of materials, the slots of the objects that name it.
type BySlot = FxHashMap<u32, FxHashSet<u32>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Users {
    of_meshes: BySlot,
    of_materials: BySlot,
}

impl Users {
    /// Turns those of `old` into those of `new`.
    pub fn update(&mut self, old: &Scene, new: &Scene) {
        for slot in new.objects.changed_slots(&old.objects) {
            let [before, after] = [old, new].map(|scene| {
                scene.objects.at(slot).map(|(_, object)| [object.mesh.index(), object.material.index()])
            });
            for (kind, users) in [&mut self.of_meshes, &mut self.of_materials].into_iter().enumerate() {
                let [before, after] = [before, after].map(|used| used.map(|used| used[kind] as u32));
                if before != after {
                    before.and_then(|used| users.get_mut(&used)).map(|users| users.remove(&(slot as u32)));
                    after.map(|used| users.entry(used).or_default().insert(slot as u32));
                }
            }
        }
    }

    /// The slots, ascending, of every object that may be drawn otherwise in `new` than in `old`. These may be the
    /// users of either scene.
    pub fn touched(&self, old: &Scene, new: &Scene) -> Vec<usize> {
        let mut materials: Vec<_> = new.materials.changed_slots(&old.materials).collect();
        if !new.textures.is_clone_of(&old.textures) {
            let repainted =
                new.materials.iter().filter(|(_, material)| !new.has_surface_of(old, [material; 2]));
            materials.extend(repainted.map(|(id, _)| id.index()));
        }
        let of_meshes =
            new.meshes.changed_slots(&old.meshes).filter_map(|slot| self.of_meshes.get(&(slot as u32)));
        let of_materials = materials.into_iter().filter_map(|slot| self.of_materials.get(&(slot as u32)));
        let users = of_meshes.chain(of_materials).flatten().map(|&slot| slot as usize);
        let mut touched: Vec<_> = new.objects.changed_slots(&old.objects).chain(users).collect();
        touched.sort_unstable();
        touched.dedup();
        touched
    }
}
