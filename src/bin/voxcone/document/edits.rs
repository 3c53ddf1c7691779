//! Changes to a scene's lights and materials. What an edit leaves out stays as the scene
//! has it, so a light that was only dimmed still follows its animation.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use voxcone::scene::{Id, Light, LightKind, Material, Scene, color_of_kelvin};

use super::{parts::Finder, placement::is_default};

/// A spot light's half-angles in degrees, where none are given. They are glTF's.
const DEFAULT_ANGLES: [f32; 2] = [0.0, 45.0];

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
    /// A black body's temperature, in the colour's place.
    pub kelvin: Option<f32>,
    pub intensity: Option<f32>,
    /// A lamp's whole flux, in the intensity's place.
    pub lumens: Option<f32>,
    /// A spot light's inner and outer half-angles, in degrees.
    pub angles: Option<[f32; 2]>,
    /// The same as full angles, in their place.
    pub full_angles: Option<[f32; 2]>,
    /// A sun's angular diameter, in degrees.
    pub size: Option<f32>,
    pub radius: Option<f32>,
    pub enabled: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub removed: bool,
}

fn angles(light: &Light) -> Option<[f32; 2]> {
    let LightKind::Spot { inner, outer } = light.kind else { return None };
    Some([inner, outer].map(degrees))
}

/// Rounded, so that 30° is not written as 30.000002.
fn degrees(angle: f32) -> f32 {
    (angle.to_degrees() * 1e3).round() / 1e3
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
            size: (light.angular_diameter != Light::SUN_DIAMETER).then(|| degrees(light.angular_diameter)),
            radius: (light.radius != 0.0).then_some(light.radius),
            enabled: (!light.enabled).then_some(false),
            ..Self::default()
        }
    }
}

impl LightEdit {
    pub(super) fn target(&self, lights: &Finder<Light>) -> Option<Id<Light>> {
        if self.kind.is_none() { lights.find(&self.name, self.index) } else { None }
    }

    pub(super) fn new_light(&self) -> Option<Light> {
        let [inner, outer] = DEFAULT_ANGLES.map(f32::to_radians);
        let kind = match self.kind.filter(|_| !self.removed)? {
            Kind::Sun => LightKind::Directional,
            Kind::Point => LightKind::Point,
            Kind::Spot => LightKind::Spot { inner, outer },
        };
        let mut light = with!(Light { name: self.name.clone(), kind, ..Light::point(DVec3::ZERO, 1.0) });
        self.change(&mut light);
        Some(light)
    }

    /// Takes over the values that differ.
    pub(super) fn record(&mut self, before: &Light, after: &Light) {
        if self.kind.is_some() {
            self.name.clone_from(&after.name);
        }
        record(&mut self.position, before.position, after.position);
        record(&mut self.direction, before.direction, after.direction);
        record(&mut self.color, before.color, after.color);
        record(&mut self.intensity, before.intensity, after.intensity);
        record(&mut self.size, degrees(before.angular_diameter), degrees(after.angular_diameter));
        record(&mut self.radius, before.radius, after.radius);
        record(&mut self.enabled, before.enabled, after.enabled);
        self.kelvin.take_if(|_| before.color != after.color);
        self.lumens.take_if(|_| before.intensity != after.intensity);
        if before.kind != after.kind {
            (self.angles, self.full_angles) = (angles(after), None);
        }
    }

    fn change(&self, light: &mut Light) {
        // A unit vector is left alone, to the last bit.
        let unit = |way: Vec3| if way.is_normalized() { way } else { way.normalize_or(Vec3::NEG_Y) };
        set(&mut light.position, self.position);
        set(&mut light.direction, self.direction.map(unit));
        set(&mut light.color, self.kelvin.map(color_of_kelvin).or(self.color));
        set(&mut light.intensity, self.intensity);
        set(&mut light.angular_diameter, self.size.map(f32::to_radians));
        set(&mut light.radius, self.radius);
        set(&mut light.enabled, self.enabled);
        let angles = self.full_angles.map(|angles| angles.map(|full| full * 0.5)).or(self.angles);
        if let (LightKind::Spot { inner, outer }, Some(angles)) = (&mut light.kind, angles) {
            [*inner, *outer] = angles.map(f32::to_radians);
        }
        let candela = self.lumens.zip(light.lumens_per_candela()).map(|(lumens, each)| lumens / each);
        set(&mut light.intensity, candela);
    }
}

/// New lights come first, so that none takes the slot of a removed one and they stay in order. `sizes` is
/// an edit of every light, which their own edits override.
pub fn apply_to_lights(edits: &[LightEdit], sizes: &LightEdit, own: &Scene, scene: &mut Scene) {
    if *sizes != LightEdit::default() {
        for id in scene.lights.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            scene.lights.get_mut(id).into_iter().for_each(|light| sizes.change(light));
        }
    }
    for edit in edits.iter().filter(|edit| edit.kind.is_some()) {
        let sized = LightEdit {
            size: edit.size.or(sizes.size),
            radius: edit.radius.or(sizes.radius),
            ..edit.clone()
        };
        sized.new_light().into_iter().for_each(|light| _ = scene.lights.add(light));
    }
    let lights = Finder::new(&own.lights);
    for (edit, id) in edits.iter().filter_map(|edit| Some((edit, edit.target(&lights)?))) {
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
    /// Window glass that passes this share square on, or a matte grey that reflects this share. Either takes the place
    /// of all the material's other properties but its glow.
    pub glazing: Option<f32>,
    pub reflectance: Option<f32>,
    /// Drops the textures that multiply the values above.
    #[serde(skip_serializing_if = "is_default")]
    pub untextured: bool,
}

impl MaterialEdit {
    pub(super) fn target(&self, materials: &Finder<Material>) -> Option<Id<Material>> {
        materials.find(&self.name, self.index)
    }

    fn change(&self, material: &mut Material) {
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
        let glass = self.glazing.map(|share| Material::glazing(Vec3::splat(share)));
        if let Some(new) = glass.or(self.reflectance.map(|share| Material::matte(Vec3::splat(share)))) {
            let (name, emission_texture) = (std::mem::take(&mut material.name), material.emission_texture);
            *material = with!(Material { name, emission: material.emission, emission_texture, ..new });
        }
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

pub fn apply_to_materials(edits: &[MaterialEdit], own: &Scene, scene: &mut Scene) {
    let materials = Finder::new(&own.materials);
    for edit in edits {
        if let Some(material) = edit.target(&materials).and_then(|id| scene.materials.get_mut(id)) {
            edit.change(material);
        }
    }
}
