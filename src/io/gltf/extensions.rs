//! The factors and maps of the `KHR_materials_*` extensions.

use glam::{Vec2, Vec3};
use serde_json::{Value, json, value::RawValue};

use crate::scene::{Encoding, Extensions, Map, Material};

/// Of each map: its extension, its property, and how its texels are encoded.
pub const MAPS: [(Map, &str, &str, Encoding); Map::ALL.len()] = [
    (Map::Transmission, "transmission", "transmissionTexture", Encoding::Linear),
    (Map::Specular, "specular", "specularTexture", Encoding::Linear),
    (Map::SpecularColor, "specular", "specularColorTexture", Encoding::Srgb),
    (Map::Clearcoat, "clearcoat", "clearcoatTexture", Encoding::Linear),
    (Map::ClearcoatRoughness, "clearcoat", "clearcoatRoughnessTexture", Encoding::Linear),
    (Map::ClearcoatNormal, "clearcoat", "clearcoatNormalTexture", Encoding::Linear),
    (Map::SheenColor, "sheen", "sheenColorTexture", Encoding::Srgb),
    (Map::SheenRoughness, "sheen", "sheenRoughnessTexture", Encoding::Linear),
    (Map::Anisotropy, "anisotropy", "anisotropyTexture", Encoding::Linear),
    (Map::Iridescence, "iridescence", "iridescenceTexture", Encoding::Linear),
    (Map::FilmThickness, "iridescence", "iridescenceThicknessTexture", Encoding::Linear),
    (Map::Thickness, "volume", "thicknessTexture", Encoding::Linear),
    (Map::DiffuseTransmission, "diffuse_transmission", "diffuseTransmissionTexture", Encoding::Linear),
    (
        Map::DiffuseTransmissionColor,
        "diffuse_transmission",
        "diffuseTransmissionColorTexture",
        Encoding::Srgb,
    ),
];

/// The thickest film that a G-buffer holds, in nanometres.
const MOST_FILM: f32 = 1275.0;
/// The most dispersion that it holds. Rutile, which has more than any glass, has 2.
const MOST_DISPERSION: f32 = 1000.0;

/// The key in a material's `extras` that marks window glass, which glTF has no factor for.
const PANE: &str = "voxcone_pane";

/// The `extras` of window glass. `gain` is what its base colour was divided by, since glTF's ends at 1.
pub fn pane_extras(gain: f32) -> Value {
    json!({PANE: {"gain": gain}})
}

/// Undoes [`pane_extras`], unless another program has since made the material opaque.
pub fn read_pane(extras: Option<&RawValue>, material: &mut Material) {
    let extras: Value = extras.and_then(|text| serde_json::from_str(text.get()).ok()).unwrap_or_default();
    if let Some(gain) = extras[PANE]["gain"].as_f64().filter(|_| material.transmission > 0.0) {
        let most = Material::glazing(Vec3::ONE).base_color.x;
        material.base_color *= Vec3::splat((gain as f32).clamp(1.0, most)).extend(1.0);
        material.extensions.is_pane = true;
    }
}

/// A property of `KHR_materials_<extension>`, or null.
pub fn property<'a>(all: &'a Value, extension: &str, name: &str) -> &'a Value {
    &all[format!("KHR_materials_{extension}")][name]
}

/// `all` is a material's `extensions`. What is not a finite number takes its default.
pub fn read_factors(all: &Value, material: &mut Material) {
    let finite =
        |value: &Value| value.as_f64().map(|number| number as f32).filter(|number| number.is_finite());
    let number = |extension, name, default| finite(property(all, extension, name)).unwrap_or(default);
    let share = |extension, name, default| number(extension, name, default).clamp(0.0, 1.0);
    let color = |extension, name, default: Vec3| {
        let given = property(all, extension, name);
        Vec3::from([0, 1, 2].map(|i| finite(&given[i]).unwrap_or(default[i]).max(0.0)))
    };
    let none = Extensions::default();
    let film = |name, default| number("iridescence", name, default).clamp(0.0, MOST_FILM);
    let reach = Some(number("volume", "attenuationDistance", 0.0)).filter(|&distance| distance > 0.0);
    let left = color("volume", "attenuationColor", Vec3::ONE).clamp(Vec3::splat(1e-6), Vec3::ONE);
    material.specular = share("specular", "specularFactor", 1.0);
    material.transmission = share("transmission", "transmissionFactor", 0.0);
    material.extensions = Extensions {
        // 0 stands for infinity.
        ior: match number("ior", "ior", none.ior) {
            0.0 => Extensions::MOST_IOR,
            ior => ior.clamp(1.0, Extensions::MOST_IOR),
        },
        dispersion: number("dispersion", "dispersion", 0.0).clamp(0.0, MOST_DISPERSION),
        specular_color: color("specular", "specularColorFactor", none.specular_color),
        clearcoat: share("clearcoat", "clearcoatFactor", 0.0),
        clearcoat_roughness: share("clearcoat", "clearcoatRoughnessFactor", 0.0),
        clearcoat_normal_scale: finite(&property(all, "clearcoat", "clearcoatNormalTexture")["scale"])
            .unwrap_or(1.0),
        sheen_color: color("sheen", "sheenColorFactor", none.sheen_color).min(Vec3::ONE),
        sheen_roughness: share("sheen", "sheenRoughnessFactor", 0.0),
        anisotropy: share("anisotropy", "anisotropyStrength", 0.0),
        anisotropy_direction: Vec2::from_angle(number("anisotropy", "anisotropyRotation", 0.0)),
        iridescence: share("iridescence", "iridescenceFactor", 0.0),
        film_ior: number("iridescence", "iridescenceIor", none.film_ior).clamp(1.0, Extensions::MOST_IOR),
        film_thickness: [
            film("iridescenceThicknessMinimum", none.film_thickness[0]),
            film("iridescenceThicknessMaximum", none.film_thickness[1]),
        ],
        thickness: number("volume", "thicknessFactor", 0.0).max(0.0),
        is_pane: false,
        absorption: reach.map_or(Vec3::ZERO, |reach| (-left.ln() / reach).min(Vec3::splat(1e20))),
        diffuse_transmission: share("diffuse_transmission", "diffuseTransmissionFactor", 0.0),
        diffuse_transmission_color: color(
            "diffuse_transmission",
            "diffuseTransmissionColorFactor",
            Vec3::ONE,
        )
        .min(Vec3::ONE),
    };
}
