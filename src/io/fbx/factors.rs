//! A material's values, which the library brings to one physical model whichever program wrote them.

use glam::{DVec4, Vec3};
use ufbx::{MaterialFeatureInfo, MaterialMap, ShaderType};

use crate::{
    io::import,
    scene::{AlphaMode, Extensions, Material},
};

pub fn value(map: &MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, w } = map.value_vec4;
    let value = if map.value_components == 1 { DVec4::splat(x) } else { DVec4::new(x, y, z, w) };
    Some(value.truncate().as_vec3())
        .filter(|value| map.has_value && value.is_finite())
        .map(|v| v.max(Vec3::ZERO))
}

pub fn scalar(map: &MaterialMap) -> Option<f32> {
    value(map).map(|value| value.element_sum() / 3.0).filter(|value| value.is_finite())
}

fn share(map: &MaterialMap) -> Option<f32> {
    scalar(map).map(|value| value.min(1.0))
}

fn weighted(color: &MaterialMap, weight: &MaterialMap) -> Option<Vec3> {
    Some(value(color)? * scalar(weight).unwrap_or(1.0)).filter(|product| product.is_finite())
}

/// A file keeps the values of a feature that is switched off.
pub fn is_on(feature: &MaterialFeatureInfo) -> bool {
    feature.enabled || !feature.is_explicit
}

/// The material without its textures. Glass still has the base's colour.
pub fn read(source: &ufbx::Material) -> Material {
    let (pbr, plain) = (&source.pbr, import::plain_material(false));
    let is_physical = source.features.pbr.enabled;
    let opacity = if is_physical { share(&pbr.opacity) } else { classic_opacity(source) };
    // Nobody means a surface to be invisible.
    let opacity = opacity.filter(|&opacity| opacity > 0.0).unwrap_or(1.0);
    let base = weighted(&pbr.base_color, &pbr.base_factor).unwrap_or(plain.base_color.truncate());
    let common = Material {
        name: source.element.name.to_string(),
        base_color: base.min(Vec3::ONE).extend(opacity),
        emission: weighted(&pbr.emission_color, &pbr.emission_factor).unwrap_or_default(),
        alpha_mode: if opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
        ..plain
    };
    if is_physical {
        return physical(source, common);
    }
    let highlight = weighted(&pbr.specular_color, &pbr.specular_factor).unwrap_or_default();
    Material {
        roughness: scalar(&source.fbx.specular_exponent).map_or(1.0, import::roughness_of_exponent),
        // As in MTL, a highlight of 0.5 is an ordinary dielectric's.
        specular: (2.0 * highlight.max_element()).min(1.0),
        ..common
    }
}

fn physical(source: &ufbx::Material, common: Material) -> Material {
    let (pbr, features, none) = (&source.pbr, &source.features, Extensions::default());
    let ior = scalar(&pbr.specular_ior).filter(|_| is_on(&features.ior)).unwrap_or(none.ior);
    let mut material = Material {
        metallic: share(&pbr.metalness).unwrap_or(0.0),
        roughness: share(&pbr.roughness).or(share(&pbr.glossiness).map(|gloss| 1.0 - gloss)).unwrap_or(1.0),
        transmission: share(&pbr.transmission_factor)
            .filter(|_| is_on(&features.transmission))
            .unwrap_or(0.0),
        extensions: Extensions { ior: ior.clamp(1.0, Extensions::MOST_IOR), ..none },
        ..common
    };
    let more = &mut material.extensions;
    if source.shader_type == ShaderType::E3DsMaxPbrSpecGloss {
        // Its specular colour is the whole reflectance.
        more.ior = Extensions::MOST_IOR;
    }
    if let Some(coat) = share(&pbr.coat_factor).filter(|&coat| coat > 0.0 && is_on(&features.coat)) {
        (more.clearcoat, more.clearcoat_roughness) = (coat, share(&pbr.coat_roughness).unwrap_or(0.0));
    }
    if let Some(sheen) = weighted(&pbr.sheen_color, &pbr.sheen_factor)
        .filter(|&sheen| sheen != Vec3::ZERO && is_on(&features.sheen))
    {
        (more.sheen_color, more.sheen_roughness) =
            (sheen.min(Vec3::ONE), share(&pbr.sheen_roughness).unwrap_or(0.0));
    }
    set_specular(source, [false; 2], &mut material);
    material
}

/// For a physical material. `has_maps` tells whether textures take the place of the weight and of the colour.
pub fn set_specular(source: &ufbx::Material, has_maps: [bool; 2], material: &mut Material) {
    let is_on = is_on(&source.features.specular);
    let color = value(&source.pbr.specular_color).filter(|_| is_on && !has_maps[1]).unwrap_or(Vec3::ONE);
    let weight = match source.shader_type {
        // Blender writes half of its specular level, which is 0.5 for an ordinary dielectric.
        ShaderType::BlenderPhong => scalar(&source.fbx.specular_factor).map(|half| 4.0 * half.min(0.5)),
        _ => share(&source.pbr.specular_factor).filter(|_| is_on && !has_maps[0]),
    };
    // glTF's colour counts only head on, so as much as can be goes into its weight.
    let strength = color.min(Vec3::ONE) * weight.unwrap_or(1.0);
    let is_reflectance = source.shader_type == ShaderType::E3DsMaxPbrSpecGloss;
    material.specular = if is_reflectance { 1.0 } else { strength.max_element().min(1.0) };
    material.extensions.specular_color =
        if material.specular > 0.0 { strength / material.specular } else { Vec3::ONE };
}

/// The colour of the light that goes through a physical material, unless that is its base colour.
pub fn glass_color(source: &ufbx::Material) -> Option<Vec3> {
    let color = value(&source.pbr.transmission_color).unwrap_or(Vec3::ONE).min(Vec3::ONE);
    (source.shader_type != ShaderType::GltfMaterial).then_some(color)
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
