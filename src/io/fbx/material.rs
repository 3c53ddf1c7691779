//! Materials, which the library brings to one physical model whichever program wrote them.

use std::collections::HashMap;

use glam::{Affine2, DVec4, Vec2, Vec3};
use ufbx::{MaterialMap, ShaderType, WrapMode};

use super::values::number;
use crate::{
    io::{
        Cause,
        import::{self, Import},
        texels::Recipe,
        text,
        textures::{ImageId, lose_emission_map},
    },
    scene::{AlphaMode, Encoding, Filter, Id, Material, TextureSlot, UvSet, Wrap},
};

#[derive(Default)]
pub struct Materials {
    /// By the file's material and the name of the second set of coordinates, if it uses that.
    known: HashMap<(usize, Option<String>), Id<Material>>,
    /// For surfaces with no material, without and with colours of their own.
    plain: [Option<Id<Material>>; 2],
    /// By the file's texture.
    images: HashMap<usize, Option<ImageId>>,
}

/// A texture of the file, with its image opened.
type Map<'a> = (ImageId, &'a ufbx::Texture);

impl Materials {
    /// `source` as `mesh` wears it.
    pub fn get(
        &mut self,
        source: Option<&ufbx::Material>,
        mesh: &ufbx::Mesh,
        import: &mut Import,
    ) -> Result<Id<Material>, Cause> {
        let Some(source) = source else {
            let is_colored = mesh.vertex_color.exists;
            let add = || import.model.scene.materials.add(import::plain_material(is_colored));
            return Ok(*self.plain[usize::from(is_colored)].get_or_insert_with(add));
        };
        let second = mesh.uv_sets.get(1).map(|set| &*set.name).filter(|&name| {
            name != &*mesh.uv_sets[0].name && source.textures.iter().any(|used| used.texture.uv_set == name)
        });
        let key = (number(&source.element), second.map(str::to_owned));
        if let Some(&id) = self.known.get(&key) {
            return Ok(id);
        }
        let mut material = factors(source);
        self.add_maps(source, second, &mut material, import)?;
        let may_cut_out = material.alpha_mode == AlphaMode::Opaque;
        let id = import.model.scene.materials.add(material);
        if may_cut_out {
            import.textures.mask_if_cut_out(id);
        }
        self.known.insert(key, id);
        Ok(id)
    }

    /// A map takes the place of its value.
    fn add_maps(
        &mut self,
        source: &ufbx::Material,
        second_uvs: Option<&str>,
        material: &mut Material,
        import: &mut Import,
    ) -> Result<(), Cause> {
        let (pbr, classic) = (&source.pbr, &source.fbx);
        let color = self.map(&pbr.base_color, import)?;
        let see_through = [&pbr.opacity, &classic.transparency_color, &classic.transparency_factor];
        let opacity =
            see_through.into_iter().find_map(|map| self.map(map, import).transpose()).transpose()?;
        let (emission, metalness) =
            (self.map(&pbr.emission_color, import)?, self.map(&pbr.metalness, import)?);
        // A Phong material's map is one of exponents.
        let (rough, glossy) = match source.shader_type {
            ShaderType::FbxPhong => (None, None),
            _ => (self.map(&pbr.roughness, import)?, self.map(&pbr.glossiness, import)?),
        };
        let normal = self.map(&pbr.normal_map, import)?;
        let normal = if normal.is_some() { normal } else { self.map(&classic.bump, import)? };
        let mut slot = |recipe: Recipe, maps: [Option<Map>; 2]| -> Result<Option<TextureSlot>, Cause> {
            let texture = import.texture(recipe, maps.map(|map| map.map(|(image, _)| image)))?;
            Ok(texture.zip(maps[0].or(maps[1])).map(|(texture, (_, source))| TextureSlot {
                texture,
                uv_set: if second_uvs == Some(&*source.uv_set) { UvSet::Second } else { UvSet::First },
                transform: uv_transform(source),
                wrap: [source.wrap_u, source.wrap_v]
                    .map(|mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
                filter: Filter::Linear,
            }))
        };
        let srgb = Recipe::Plain(Encoding::Srgb);
        material.base_color_texture =
            slot(if opacity.is_some() { Recipe::ColorAndOpacity } else { srgb }, [color, opacity])?;
        material.emission_texture = slot(srgb, [emission, None])?;
        material.normal_texture = slot(Recipe::Bump, [normal, None])?;
        let finish = if rough.is_none() && glossy.is_some() {
            Recipe::GlossinessAndMetalness
        } else {
            Recipe::RoughnessAndMetalness
        };
        material.metallic_roughness_texture = slot(finish, [rough.or(glossy), metalness])?;
        if color.is_some() {
            material.base_color = Vec3::ONE.extend(material.base_color.w);
        }
        if opacity.is_some() {
            (material.base_color.w, material.alpha_mode) = (1.0, AlphaMode::Mask(0.5));
        }
        if emission.is_some() {
            material.emission = Vec3::splat(scalar(&pbr.emission_factor).unwrap_or(1.0));
        } else if pbr.emission_color.texture.is_some() {
            lose_emission_map(material);
        }
        if rough.or(glossy).is_some() {
            material.roughness = 1.0;
        }
        if metalness.is_some() {
            material.metallic = 1.0;
        }
        Ok(())
    }

    fn map<'a>(&mut self, map: &'a MaterialMap, import: &mut Import) -> Result<Option<Map<'a>>, Cause> {
        let Some(texture) = map.texture.as_ref().filter(|_| map.texture_enabled) else { return Ok(None) };
        if texture.file_textures.count != 1 {
            import.warn("a layered or procedural texture is approximated by its first image, if it has one");
        }
        let Some(texture) = texture.file_textures.first().map(AsRef::as_ref) else { return Ok(None) };
        // Several textures may show one file.
        let key = texture.file_index as usize;
        if let Some(&image) = self.images.get(&key).filter(|_| texture.has_file) {
            return Ok(image.map(|image| (image, texture)));
        }
        let names =
            [&texture.raw_relative_filename, &texture.raw_absolute_filename].map(|name| text::decode(name));
        let found = names.iter().find(|name| import.finder.locate(&import.folder, name).is_some());
        let name =
            found.or(names.iter().find(|name| !name.is_empty())).map_or(&*texture.element.name, |name| name);
        let image = match texture.content.is_empty() {
            true => import.image_file(&import.folder.clone(), name)?,
            false => import.image(name, Ok(texture.content.to_vec()))?,
        };
        self.images.insert(key, image);
        Ok(image.map(|image| (image, texture)))
    }
}

fn value(map: &MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, w } = map.value_vec4;
    let value = if map.value_components == 1 { DVec4::splat(x) } else { DVec4::new(x, y, z, w) };
    Some(value.truncate().as_vec3())
        .filter(|value| map.has_value && value.is_finite())
        .map(|v| v.max(Vec3::ZERO))
}

fn scalar(map: &MaterialMap) -> Option<f32> {
    value(map).map(|value| value.element_sum() / 3.0).filter(|value| value.is_finite())
}

fn factors(source: &ufbx::Material) -> Material {
    let (pbr, plain) = (&source.pbr, import::plain_material(false));
    let scaled = |color: &MaterialMap, factor: &MaterialMap| {
        Some(value(color)? * scalar(factor).unwrap_or(1.0)).filter(|product| product.is_finite())
    };
    let unit = |map: &MaterialMap| scalar(map).map(|value| value.min(1.0));
    let is_physical = source.features.pbr.enabled;
    let opacity = if is_physical { unit(&pbr.opacity) } else { classic_opacity(source) };
    // Nobody means a surface to be invisible.
    let opacity = opacity.filter(|&opacity| opacity > 0.0).unwrap_or(1.0);
    let highlight = scaled(&pbr.specular_color, &pbr.specular_factor).unwrap_or_default();
    let from_exponent = scalar(&source.fbx.specular_exponent).map(import::roughness_of_exponent);
    Material {
        name: source.element.name.to_string(),
        base_color: scaled(&pbr.base_color, &pbr.base_factor)
            .map_or(plain.base_color, |c| c.min(Vec3::ONE).extend(1.0))
            .with_w(opacity),
        metallic: unit(&pbr.metalness).unwrap_or(0.0),
        roughness: if is_physical { unit(&pbr.roughness) } else { from_exponent }.unwrap_or(1.0),
        emission: scaled(&pbr.emission_color, &pbr.emission_factor).unwrap_or_default(),
        // As in MTL, a highlight of 0.5 is an ordinary dielectric's.
        specular: if is_physical { 1.0 } else { (2.0 * highlight.max_element()).min(1.0) },
        transmission: unit(&pbr.transmission_factor).filter(|_| is_physical).unwrap_or(0.0),
        alpha_mode: if opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
        ..plain
    }
}

/// Programs disagree on how the factor and colour of transparency combine, but most also write the result.
fn classic_opacity(source: &ufbx::Material) -> Option<f32> {
    let written =
        ufbx::find_prop(&source.element.props, "Opacity").map(|opacity| opacity.value_vec4.x as f32);
    let combined = || {
        Some(
            1.0 - scalar(&source.fbx.transparency_factor)?
                * scalar(&source.fbx.transparency_color).unwrap_or(1.0),
        )
    };
    written.or_else(combined).map(|opacity| opacity.min(1.0))
}

fn uv_transform(texture: &ufbx::Texture) -> Affine2 {
    let m = &texture.texture_to_uv;
    let upward =
        Affine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|number| number as f32));
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    Some(flip * upward * flip)
        .filter(|transform| texture.has_uv_transform && transform.is_finite())
        .unwrap_or_default()
}
