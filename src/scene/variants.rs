//! Named sets of materials for the same objects, as in `KHR_materials_variants`.

use std::sync::Arc;

use super::{Id, Material, Object, Scene};

/// The materials that one object can have.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub object: Id<Object>,
    /// For no variant, and for those that are not listed.
    pub default: Id<Material>,
    /// Each with the index of its variant.
    pub materials: Arc<[(usize, Id<Material>)]>,
}

/// The finishes that a model comes in. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Variants {
    pub(crate) names: Vec<String>,
    pub(crate) choices: Vec<Choice>,
}

impl Variants {
    /// Their names, in the file's order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Lists the names of another model's variants too. They change none of these objects.
    pub fn add_names(&mut self, other: &Self) {
        for name in &other.names {
            if !self.names.contains(name) {
                self.names.push(name.clone());
            }
        }
    }

    /// Gives the objects of `scene` the materials of the variant called `name`, or else their own.
    /// Only the objects whose material changes are touched.
    pub fn apply(&self, scene: &mut Scene, name: Option<&str>) {
        let variant = self.names.iter().position(|known| Some(known.as_str()) == name);
        for Choice { object, default, materials } in &self.choices {
            let listed = materials.iter().find(|(index, _)| Some(*index) == variant);
            let material = listed.map_or(*default, |&(_, material)| material);
            if scene.objects.get(*object).is_some_and(|object| object.material != material)
                && let Some(object) = scene.objects.get_mut(*object)
            {
                object.material = material;
            }
        }
    }
}
