//! Textures: their images, the coordinates that they read, and their place on those.

use std::collections::HashMap;

use glam::{Affine2, DAffine3, DQuat, DVec3, EulerRot, Vec2};
use ufbx::{MaterialMap, ShaderType, Texture, WrapMode};

use super::values::{is_from_blender, property};
use crate::{
    io::{Cause, import::Import, texels::Recipe, text, textures::ImageId, uv_sets},
    scene::{Filter, TextureSlot, UvSet, Wrap},
};

/// What a texture is for, the most important first.
#[derive(Clone, Copy)]
pub enum Role {
    Color,
    /// A grey image that multiplies the colour's value.
    ColorWeight,
    Opacity,
    Emission,
    EmissionWeight,
    Roughness,
    Glossiness,
    Metalness,
    Normal,
    Transmission,
    GlassColor,
    Specular,
    SpecularColor,
}

impl Role {
    const ALL: [Self; 13] = [
        Self::Color,
        Self::ColorWeight,
        Self::Opacity,
        Self::Emission,
        Self::EmissionWeight,
        Self::Roughness,
        Self::Glossiness,
        Self::Metalness,
        Self::Normal,
        Self::Transmission,
        Self::GlassColor,
        Self::Specular,
        Self::SpecularColor,
    ];

    /// The texture that has this role in `material`.
    pub fn texture(self, material: &ufbx::Material) -> Option<&Texture> {
        let (pbr, classic, is_physical) = (&material.pbr, &material.fbx, material.features.pbr.enabled);
        // A Phong material's map of roughness is one of exponents.
        let has_roughness = material.shader_type != ShaderType::FbxPhong;
        let candidates: &[&MaterialMap] = match self {
            Self::Color => &[&pbr.base_color],
            Self::ColorWeight if Self::Color.texture(material).is_none() => &[&pbr.base_factor],
            Self::Opacity => &[&pbr.opacity, &classic.transparency_color, &classic.transparency_factor],
            Self::Emission => &[&pbr.emission_color],
            Self::EmissionWeight if Self::Emission.texture(material).is_none() => &[&pbr.emission_factor],
            Self::Roughness if has_roughness => &[&pbr.roughness],
            Self::Glossiness if has_roughness => &[&pbr.glossiness],
            Self::Metalness => &[&pbr.metalness],
            Self::Normal => &[&pbr.normal_map, &classic.bump],
            Self::Transmission if is_physical => &[&pbr.transmission_factor],
            Self::GlassColor if is_physical => &[&pbr.transmission_color],
            Self::Specular if is_physical => &[&pbr.specular_factor],
            Self::SpecularColor if is_physical => &[&pbr.specular_color],
            _ => &[],
        };
        candidates.iter().find_map(|map| map.texture.as_deref().filter(|_| map.texture_enabled))
    }
}

/// The file's numbers for the two sets of texture coordinates that `material` reads on `mesh`.
pub fn uv_sets(material: &ufbx::Material, mesh: &ufbx::Mesh, import: &mut Import) -> [u32; 2] {
    let textures = Role::ALL.into_iter().filter_map(|role| role.texture(material)?.file_textures.first());
    uv_sets::choose(textures.map(|texture| uv_set(texture, mesh)), import)
}

/// The first set stands in for one that the mesh lacks.
fn uv_set(texture: &Texture, mesh: &ufbx::Mesh) -> u32 {
    mesh.uv_sets.iter().position(|set| *set.name == *texture.uv_set).unwrap_or(0) as u32
}

/// A texture of the file, with its image opened.
#[derive(Clone, Copy)]
pub struct Map {
    image: ImageId,
    uv_set: UvSet,
    transform: Affine2,
    wrap: [Wrap; 2],
}

/// The texture that `recipe` makes of `maps`, placed as the first of them is.
pub fn slot(
    recipe: Recipe,
    maps: [Option<Map>; 2],
    import: &mut Import,
) -> Result<Option<TextureSlot>, Cause> {
    let texture = import.texture(recipe, maps.map(|map| Some(map?.image)))?;
    Ok(texture.zip(maps[0].or(maps[1])).map(|(texture, Map { uv_set, transform, wrap, .. })| TextureSlot {
        texture,
        uv_set,
        transform,
        wrap,
        filter: Filter::Linear,
    }))
}

/// The images that have been opened, by the file's number for them. Several textures may show one.
#[derive(Default)]
pub struct Images(HashMap<u32, Option<ImageId>>);

impl Images {
    /// `second_uvs` is the name of the mesh's second set of coordinates.
    pub fn open(
        &mut self,
        texture: &Texture,
        second_uvs: Option<&str>,
        import: &mut Import,
    ) -> Result<Option<Map>, Cause> {
        if texture.file_textures.count != 1 {
            import.warn("a layered or procedural texture is approximated by its first image, if it has one");
        }
        let Some(texture) = texture.file_textures.first() else { return Ok(None) };
        let image = match self.0.get(&texture.file_index).filter(|_| texture.has_file) {
            Some(&image) => image,
            None => read_image(texture, import)?,
        };
        self.0.insert(texture.file_index, image);
        Ok(image.map(|image| Map {
            image,
            uv_set: if second_uvs == Some(&*texture.uv_set) { UvSet::Second } else { UvSet::First },
            transform: uv_transform(texture),
            wrap: [texture.wrap_u, texture.wrap_v]
                .map(|mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
        }))
    }
}

fn read_image(texture: &Texture, import: &mut Import) -> Result<Option<ImageId>, Cause> {
    let names =
        [&texture.raw_relative_filename, &texture.raw_absolute_filename].map(|name| text::decode(name));
    let found = names.iter().find(|name| import.finder.locate(&import.folder, name).is_some());
    let name =
        found.or(names.iter().find(|name| !name.is_empty())).map_or(&*texture.element.name, |name| name);
    match texture.content.is_empty() {
        true => import.image_file(&import.folder.clone(), name),
        false => import.image(name, Ok(texture.content.to_vec())),
    }
}

/// From a mesh's coordinates to the image's. The translation and rotation move the image's frame over the mesh,
/// so coordinates go the other way. The scaling counts the image's repeats within that frame.
fn uv_transform(texture: &Texture) -> Affine2 {
    let given = |name| property(&texture.element, name);
    let about = |pivot, transform: DAffine3| {
        let shift = DAffine3::from_translation(given(pivot).unwrap_or_default());
        shift * transform * shift.inverse()
    };
    let angles = given("Rotation").unwrap_or_default();
    // Blender writes radians, with the opposite sign.
    let DVec3 { x, y, z } =
        if is_from_blender(&texture.element.scene) { -angles } else { angles.map(f64::to_radians) };
    let frame = DAffine3::from_translation(given("Translation").unwrap_or_default())
        * about("TextureRotationPivot", DAffine3::from_quat(DQuat::from_euler(EulerRot::ZYX, z, y, x)));
    let repeats = about("TextureScalingPivot", DAffine3::from_scale(given("Scaling").unwrap_or(DVec3::ONE)));
    let whole = (repeats * frame.inverse()).as_affine3a();
    let [u, v, origin] = [whole.x_axis, whole.y_axis, whole.translation].map(|column| column.truncate());
    let is_swapped = given("UVSwap").is_some_and(|swap| swap.x != 0.0);
    let upward = if is_swapped { Affine2::from_cols(v, u, origin) } else { Affine2::from_cols(u, v, origin) };
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    Some(flip * upward * flip).filter(Affine2::is_finite).unwrap_or_default()
}
