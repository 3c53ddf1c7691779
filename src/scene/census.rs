//! Which objects use each mesh and material, and what the materials in use need. An update looks only at what
//! changed, so no frame has to visit every object.

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Id, Material, Revision, Scene};

/// By a slot of meshes or of materials, the slots of the objects that name it. No set is empty.
type Users = FxHashMap<usize, FxHashSet<u32>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Census {
    scene: Scene,
    of_meshes: Users,
    of_materials: Users,
    /// It changes when a material comes into use, goes out of use or is edited.
    pub materials_revision: Revision,
    /// Of the materials in use.
    pub brightest_emission: f32,
    pub has_transparency: bool,
    /// Whether any of them mirrors, or bends what is seen through it.
    pub has_sharp_surfaces: bool,
}

/// Passes an object from the users of one slot to those of another. Tells whether either gained its first user or
/// lost its last.
fn transfer(users: &mut Users, object: u32, [from, to]: [Option<usize>; 2]) -> bool {
    if from == to {
        return false;
    }
    let is_emptied =
        |slot: &usize| users.get_mut(slot).is_some_and(|set| set.remove(&object) && set.is_empty());
    let has_ended = from.filter(is_emptied).and_then(|slot| users.remove(&slot)).is_some();
    let has_begun =
        to.map(|slot| users.entry(slot).or_default()).is_some_and(|set| set.insert(object) && set.len() == 1);
    has_ended || has_begun
}

impl Census {
    pub fn of(scene: &Scene) -> Self {
        let mut census = Self::default();
        census.update(scene);
        census
    }

    pub fn update(&mut self, scene: &Scene) {
        let old = std::mem::replace(&mut self.scene, scene.clone());
        let mut has_other_materials = !scene.materials.is_clone_of(&old.materials);
        for slot in scene.objects.changed_slots(&old.objects) {
            let objects = [&old, scene].map(|scene| scene.objects.at(slot).map(|(_, object)| object));
            transfer(&mut self.of_meshes, slot as u32, objects.map(|object| Some(object?.mesh.index())));
            has_other_materials |= transfer(
                &mut self.of_materials,
                slot as u32,
                objects.map(|object| Some(object?.material.index())),
            );
        }
        for slot in scene.meshes.changed_slots(&old.meshes) {
            if let Some(((_, new), (_, earlier))) = scene.meshes.at(slot).zip(old.meshes.at(slot)) {
                new.inherit_tree(earlier);
            }
        }
        if has_other_materials {
            self.materials_revision = Revision::next();
            self.brightest_emission = self
                .materials()
                .map(|(_, material)| material.emission.max_element())
                .filter(|emission| emission.is_finite())
                .fold(0.0, f32::max);
            let has_transparency = self.materials().any(|(_, material)| material.is_see_through());
            self.has_transparency = has_transparency;
        }
        // A texture can make a material smooth.
        if has_other_materials || !scene.textures.is_clone_of(&old.textures) {
            let has_sharp_surfaces = self.materials().any(|(_, material)| {
                material.refracts() || scene.mean_finish(material, Vec3::ONE).is_sharp()
            });
            self.has_sharp_surfaces = has_sharp_surfaces;
        }
    }

    /// The materials that objects use, in no order.
    pub fn materials(&self) -> impl Iterator<Item = (Id<Material>, &Material)> {
        self.of_materials
            .keys()
            .filter_map(|&slot| self.scene.materials.at(slot))
            .map(|(id, material)| (id, &**material))
    }

    /// The slots, ascending, of every object that may be drawn otherwise than in `old`.
    pub fn touched_since(&self, old: &Scene) -> Vec<usize> {
        let new = &self.scene;
        let mut materials: Vec<_> = new.materials.changed_slots(&old.materials).collect();
        if !new.textures.is_clone_of(&old.textures) {
            let repainted = self.materials().filter(|&(_, material)| !new.has_surface_of(old, [material; 2]));
            materials.extend(repainted.map(|(id, _)| id.index()));
        }
        let of_meshes = new.meshes.changed_slots(&old.meshes).filter_map(|slot| self.of_meshes.get(&slot));
        let of_materials = materials.iter().filter_map(|slot| self.of_materials.get(slot));
        let users = of_meshes.chain(of_materials).flatten().map(|&slot| slot as usize);
        let mut touched: Vec<_> = new.objects.changed_slots(&old.objects).chain(users).collect();
        touched.sort_unstable();
        touched.dedup();
        touched
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, UVec2};

    use super::*;
    use crate::{
        math::Random,
        scene::{Encoding, Object, Texture, builtin::shapes},
    };

    #[test]
    fn it_agrees_with_a_look_at_every_object_through_random_edits() {
        let (mut scene, mut random, mut census) = (Scene::default(), Random::new(2), Census::default());
        let glowing = |level: f32| Material {
            emission: Vec3::splat(level),
            transmission: f32::from(level > 8.0),
            ..Material::default()
        };
        let meshes = [(); 5].map(|()| scene.meshes.add(shapes::cuboid(Vec3::ONE)));
        let materials = [1.0, 2.0, 3.0, 4.0, 9.0].map(|level| scene.materials.add(glowing(level)));
        let mut objects = Vec::new();
        for _ in 0..300 {
            let old = scene.clone();
            let [mesh, material, kind] = [(); 3].map(|()| random.bits() as usize % 5);
            match (kind, objects.len()) {
                (0, _) | (_, 0) => objects.push(scene.objects.add(Object::new(
                    meshes[mesh],
                    materials[material],
                    DAffine3::IDENTITY,
                ))),
                (1, count) => scene.objects.remove(objects.swap_remove(mesh % count)),
                (2, count) => {
                    scene.objects.get_mut(objects[mesh % count]).unwrap().material = materials[material]
                }
                (3, _) => scene.meshes.replace(meshes[mesh], shapes::cuboid(Vec3::X + 1.0)),
                _ => scene.materials.replace(materials[material], glowing(random.between(0.0, 10.0))),
            }
            census.update(&scene);
            let used = || scene.drawables().map(|drawable| drawable.material);
            assert_eq!(
                census.brightest_emission,
                used().map(|material| material.emission.x).fold(0.0, f32::max)
            );
            assert_eq!(census.has_transparency, used().any(Material::is_see_through));
            let parts = |scene: &Scene, slot| {
                let drawable = scene.drawable(scene.objects.at(slot)?.0)?;
                Some((&raw const *drawable.object, &raw const *drawable.mesh, &raw const *drawable.material))
            };
            let differing =
                (0..scene.objects.slot_count()).filter(|&slot| parts(&scene, slot) != parts(&old, slot));
            assert_eq!(census.touched_since(&old), Vec::from_iter(differing));
        }
    }

    #[test]
    fn another_roughness_texture_can_make_a_mirror() {
        let grey = |byte: u8| Texture::new(UVec2::ONE, vec![[byte; 4]], Encoding::Linear).unwrap();
        let mut scene = Scene::default();
        let texture = scene.textures.add(grey(255));
        let material = Material { metallic_roughness_texture: Some(texture.into()), ..Material::default() };
        scene.add(shapes::cuboid(Vec3::ONE), material, DAffine3::IDENTITY);
        let mut census = Census::of(&scene);
        assert!(!census.has_sharp_surfaces);
        scene.textures.replace(texture, grey(0));
        census.update(&scene);
        assert!(census.has_sharp_surfaces);
    }
}
