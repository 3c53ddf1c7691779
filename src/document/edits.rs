//! Changes to a scene's lights, materials and objects. What an edit leaves out stays as the scene
//! has it, so a light that was only dimmed still follows its animation.

use glam::{DAffine3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Document;
use crate::scene::{Id, Light, LightKind, Material, Object, Pool, Scene};

/// A spot light's half-angles in degrees, where none are given. They are glTF's.
const DEFAULT_ANGLES: [f32; 2] = [0.0, 45.0];

/// A named part of a scene.
pub trait Part: Clone {
    const KIND: &str;

    fn name(&self) -> &str;

    /// Its name, or for one that has none, its kind and number.
    fn label(&self, id: Id<Self>) -> String {
        if self.name().is_empty() { format!("{} {}", Self::KIND, id.index()) } else { self.name().into() }
    }
}

macro_rules! parts {
    ($($part:ident),*) => {$(
        impl Part for $part {
            const KIND: &str = stringify!($part);

            fn name(&self) -> &str {
                &self.name
            }
        }
    )*};
}
parts!(Light, Material, Object);

/// The name decides, since parts change places between exports. The index tells namesakes apart.
fn find<T: Part>(pool: &Pool<T>, name: &str, index: Option<usize>) -> Option<Id<T>> {
    let namesakes =
        || pool.iter().filter(|(_, part)| name.is_empty() || part.name() == name).map(|(id, _)| id);
    namesakes()
        .find(|id| Some(id.index()) == index)
        .or_else(|| namesakes().next().filter(|_| !name.is_empty()))
}

fn missing<T: Part>(pool: &Pool<T>, name: &str, index: Option<usize>) -> Option<String> {
    let number = index.map(|index| format!(" (index {index})")).unwrap_or_default();
    let kind = T::KIND.to_lowercase();
    find(pool, name, index).is_none().then(|| format!("the scene has no {kind} '{name}'{number} to change"))
}

fn record<T: PartialEq>(edit: &mut Option<T>, before: T, after: T) {
    if before != after {
        *edit = Some(after);
    }
}

fn set<T>(value: &mut T, edit: Option<T>) {
    if let Some(edit) = edit {
        *value = edit;
    }
}

/// The item that `is_wanted`, which is added if there is none.
fn entry<T>(list: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool, new: T) -> &mut T {
    let place = list.iter().position(is_wanted).unwrap_or_else(|| {
        list.push(new);
        list.len() - 1
    });
    &mut list[place]
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Sun,
    Point,
    Spot,
}

/// With a `kind`, a new light. Without, a change to one of the scene's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LightEdit {
    pub name: String,
    pub index: Option<usize>,
    pub kind: Option<Kind>,
    pub position: Option<DVec3>,
    pub direction: Option<Vec3>,
    pub color: Option<Vec3>,
    pub intensity: Option<f32>,
    /// A spot light's inner and outer half-angles, in degrees.
    pub angles: Option<[f32; 2]>,
    pub enabled: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub removed: bool,
}

fn angles(light: &Light) -> Option<[f32; 2]> {
    let LightKind::Spot { inner, outer } = light.kind else { return None };
    // Rounded, so that 30° is not written as 30.000002.
    Some([inner, outer].map(|angle| (angle.to_degrees() * 1e3).round() / 1e3))
}

impl From<&Light> for LightEdit {
    fn from(light: &Light) -> Self {
        let kind = match light.kind {
            LightKind::Directional => Kind::Sun,
            LightKind::Point => Kind::Point,
            LightKind::Spot { .. } => Kind::Spot,
        };
        Self {
            name: light.name.clone(),
            kind: Some(kind),
            position: (kind != Kind::Sun).then_some(light.position),
            direction: (kind != Kind::Point).then_some(light.direction),
            color: Some(light.color),
            intensity: Some(light.intensity),
            angles: angles(light),
            enabled: (!light.enabled).then_some(false),
            ..Self::default()
        }
    }
}

impl LightEdit {
    fn target(&self, own: &Scene) -> Option<Id<Light>> {
        find(&own.lights, &self.name, self.index).filter(|_| self.kind.is_none())
    }

    fn new_light(&self) -> Option<Light> {
        let [inner, outer] = DEFAULT_ANGLES.map(f32::to_radians);
        let kind = match self.kind.filter(|_| !self.removed)? {
            Kind::Sun => LightKind::Directional,
            Kind::Point => LightKind::Point,
            Kind::Spot => LightKind::Spot { inner, outer },
        };
        let mut light = Light { name: self.name.clone(), kind, ..Light::point(DVec3::ZERO, 1.0) };
        self.change(&mut light);
        Some(light)
    }

    fn change(&self, light: &mut Light) {
        // A unit vector is left alone, to the last bit.
        let unit = |way: Vec3| if way.is_normalized() { way } else { way.normalize_or(Vec3::NEG_Y) };
        set(&mut light.position, self.position);
        set(&mut light.direction, self.direction.map(unit));
        set(&mut light.color, self.color);
        set(&mut light.intensity, self.intensity);
        set(&mut light.enabled, self.enabled);
        if let (LightKind::Spot { inner, outer }, Some(angles)) = (&mut light.kind, self.angles) {
            [*inner, *outer] = angles.map(f32::to_radians);
        }
    }
}

/// New lights come first, so that none takes the slot of a removed one and they stay in order.
pub fn apply_to_lights(edits: &[LightEdit], own: &Scene, scene: &mut Scene) {
    edits.iter().filter_map(LightEdit::new_light).for_each(|light| _ = scene.lights.add(light));
    for (edit, id) in edits.iter().filter_map(|edit| Some((edit, edit.target(own)?))) {
        if edit.removed {
            scene.lights.remove(id);
        } else if let Some(light) = scene.lights.get_mut(id) {
            edit.change(light);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MaterialEdit {
    pub name: String,
    pub index: Option<usize>,
    pub color: Option<Vec3>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub specular: Option<f32>,
    pub emission: Option<Vec3>,
    /// Drops the textures that multiply the values above.
    #[serde(skip_serializing_if = "is_default")]
    pub untextured: bool,
}

impl MaterialEdit {
    fn target(&self, scene: &Scene) -> Option<Id<Material>> {
        find(&scene.materials, &self.name, self.index)
    }

    pub(super) fn apply(&self, scene: &mut Scene) -> Option<()> {
        let material = scene.materials.get_mut(self.target(scene)?)?;
        let alpha = material.base_color.w;
        set(&mut material.base_color, self.color.map(|color| color.extend(alpha)));
        set(&mut material.roughness, self.roughness);
        set(&mut material.metallic, self.metallic);
        set(&mut material.specular, self.specular);
        set(&mut material.emission, self.emission);
        if self.untextured {
            material.base_color_texture = None;
            material.metallic_roughness_texture = None;
            material.emission_texture = None;
        }
        Some(())
    }

    /// Takes over the values that differ.
    pub fn record(&mut self, before: &Material, after: &Material) {
        record(&mut self.color, before.base_color.truncate(), after.base_color.truncate());
        record(&mut self.roughness, before.roughness, after.roughness);
        record(&mut self.metallic, before.metallic, after.metallic);
        record(&mut self.specular, before.specular, after.specular);
        record(&mut self.emission, before.emission, after.emission);
    }
}

/// Moves one copy of an object, after its animation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectEdit {
    pub name: String,
    pub index: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub copy: usize,
    pub offset: DVec3,
}

impl ObjectEdit {
    fn target(&self, scene: &Scene) -> Option<Id<Object>> {
        find(&scene.objects, &self.name, self.index)
    }

    pub(super) fn apply(&self, scene: &mut Scene) -> Option<()> {
        let transform = scene.objects.get_mut(self.target(scene)?)?.transforms.get_mut(self.copy)?;
        *transform = DAffine3::from_translation(self.offset) * *transform;
        Some(())
    }
}

/// `own` is always the scene before it is dressed, and handles are those of the dressed one.
impl Document {
    /// The place in `lights` of the edit for a light, which is begun if there is none.
    fn light_edit(&mut self, own: &Scene, id: Id<Light>) -> Option<usize> {
        let Some(light) = own.lights.get(id) else {
            let dressed = self.dress(own);
            let mut added = dressed.lights.iter().filter(|&(id, _)| own.lights.get(id).is_none());
            let mut places = (0..self.lights.len()).filter(|&place| self.lights[place].new_light().is_some());
            return places.nth(added.position(|(added, _)| added == id)?);
        };
        let new = LightEdit { name: light.name.clone(), index: Some(id.index()), ..LightEdit::default() };
        entry(&mut self.lights, |edit| edit.target(own) == Some(id), new);
        self.lights.iter().position(|edit| edit.target(own) == Some(id))
    }

    /// Takes over the values that differ between `before` and `after`.
    pub fn change_light(&mut self, own: &Scene, id: Id<Light>, before: &Light, after: &Light) {
        let Some(place) = (before != after).then(|| self.light_edit(own, id)).flatten() else { return };
        let edit = &mut self.lights[place];
        if edit.kind.is_some() {
            edit.name.clone_from(&after.name);
        }
        record(&mut edit.position, before.position, after.position);
        record(&mut edit.direction, before.direction, after.direction);
        record(&mut edit.color, before.color, after.color);
        record(&mut edit.intensity, before.intensity, after.intensity);
        record(&mut edit.enabled, before.enabled, after.enabled);
        if before.kind != after.kind {
            edit.angles = angles(after);
        }
    }

    pub fn remove_light(&mut self, own: &Scene, id: Id<Light>) {
        match self.light_edit(own, id) {
            Some(place) if self.lights[place].kind.is_some() => _ = self.lights.remove(place),
            Some(place) => self.lights[place].removed = true,
            None => {}
        }
    }

    pub fn material_edit(&self, own: &Scene, id: Id<Material>) -> Option<&MaterialEdit> {
        self.materials.iter().find(|edit| edit.target(own) == Some(id))
    }

    /// The edit for a material, which is begun if there is none.
    pub fn edit_material(&mut self, own: &Scene, id: Id<Material>) -> &mut MaterialEdit {
        let name = own.materials.get(id).map(|material| material.name.clone()).unwrap_or_default();
        let new = MaterialEdit { name, index: Some(id.index()), ..MaterialEdit::default() };
        entry(&mut self.materials, |edit| edit.target(own) == Some(id), new)
    }

    pub fn reset_material(&mut self, own: &Scene, id: Id<Material>) {
        self.materials.retain(|edit| edit.target(own) != Some(id));
    }

    /// How far a copy of an object has been moved.
    pub fn offset(&self, own: &Scene, id: Id<Object>, copy: usize) -> DVec3 {
        let edits = self.objects.iter().filter(|edit| edit.copy == copy && edit.target(own) == Some(id));
        edits.map(|edit| edit.offset).sum()
    }

    pub fn move_object(&mut self, own: &Scene, id: Id<Object>, copy: usize, by: DVec3) {
        let name = own.objects.get(id).map(|object| object.name.clone()).unwrap_or_default();
        let new = ObjectEdit { name, index: Some(id.index()), copy, offset: DVec3::ZERO };
        entry(&mut self.objects, |edit| edit.copy == copy && edit.target(own) == Some(id), new).offset += by;
        self.objects.retain(|edit| edit.offset != DVec3::ZERO);
    }

    /// A warning for each edit whose part is not in the scene. Such edits are kept, and do nothing.
    pub(super) fn unmatched(&self, own: &Scene) -> Vec<String> {
        let changed = self.lights.iter().filter(|edit| edit.kind.is_none());
        let lights = changed.filter_map(|edit| missing(&own.lights, &edit.name, edit.index));
        let materials =
            self.materials.iter().filter_map(|edit| missing(&own.materials, &edit.name, edit.index));
        let objects = self.objects.iter().filter_map(|edit| {
            let Some(object) = edit.target(own).and_then(|id| own.objects.get(id)) else {
                return missing(&own.objects, &edit.name, edit.index);
            };
            let lacks_copy = edit.copy >= object.transforms.len();
            lacks_copy.then(|| format!("the object '{}' has no copy {} to move", edit.name, edit.copy))
        });
        lights.chain(materials).chain(objects).collect()
    }
}
