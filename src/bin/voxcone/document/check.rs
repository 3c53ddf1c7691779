//! Refuses numbers that make no sense, and names their key.

use std::ops::RangeInclusive;

use voxcone::scene::KELVINS;

use super::{
    Document, SkyChoice, View,
    placement::SCALES,
    settings::{MAX_MAGNITUDE, SETTINGS},
};

const SHARE: RangeInclusive<f64> = 0.0..=1.0;
const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=MAX_MAGNITUDE;
const POSITIVE: RangeInclusive<f64> = 1e-18..=MAX_MAGNITUDE;
const MOST_MODELS: usize = 4096;

/// TOML has `nan` and `inf`, and no setting does.
pub fn numbers(table: &toml::Table) -> Result<(), String> {
    fn walk(key: &str, value: &toml::Value) -> Result<(), String> {
        match value {
            toml::Value::Float(number) => within(key, [*number], -MAX_MAGNITUDE..=MAX_MAGNITUDE),
            toml::Value::Array(items) => items.iter().try_for_each(|item| walk(key, item)),
            toml::Value::Table(table) => {
                table.iter().try_for_each(|(inner, value)| walk(&format!("{key}.{inner}"), value))
            }
            _ => Ok(()),
        }
    }
    table.iter().try_for_each(|(key, value)| walk(key, value))
}

fn within<T: Into<f64> + std::fmt::Debug + Copy>(
    key: &str,
    values: impl IntoIterator<Item = T>,
    range: RangeInclusive<f64>,
) -> Result<(), String> {
    match values.into_iter().find(|&value| !range.contains(&value.into())) {
        Some(value) => {
            Err(format!("`{key}` has {value:?}, but must be from {:?} to {:?}", range.start(), range.end()))
        }
        None => Ok(()),
    }
}

fn require(is_true: bool, message: &str) -> Result<(), String> {
    if is_true { Ok(()) } else { Err(message.into()) }
}

fn channels(color: Option<glam::Vec3>) -> impl Iterator<Item = f32> {
    color.into_iter().flat_map(|color| color.to_array())
}

pub fn ranges(document: &Document) -> Result<(), String> {
    require(document.first_file().is_some() || document.sculpture.is_some(), "`scene` is missing")?;
    let first = &document.placement;
    require(
        first.file.is_none() && first.name.is_empty(),
        "`placement` is that of `scene`, and takes no `file` or `name`",
    )?;
    require(document.models.len() <= MOST_MODELS, &format!("there may be {MOST_MODELS} `models`"))?;
    within("placement.scale", first.scale, SCALES)?;
    within("models.scale", document.models.iter().filter_map(|place| place.scale), SCALES)?;
    within("objects.scale", document.objects.iter().filter_map(|edit| edit.scale), SCALES)?;
    let kelvins = f64::from(*KELVINS.start())..=f64::from(*KELVINS.end());
    for light in &document.area_lights {
        within("area_lights.size", light.size, SCALES)?;
        within("area_lights.lumens", [light.lumens], NOT_NEGATIVE)?;
        within("area_lights.color", light.color.to_array(), NOT_NEGATIVE)?;
        within("area_lights.kelvin", light.kelvin, kelvins.clone())?;
        require(light.direction != glam::DVec3::ZERO, "`area_lights.direction` must not be zero")?;
    }
    if let Some(SkyChoice::Uniform(radiance)) = document.sky {
        within("sky", radiance.to_array(), NOT_NEGATIVE)?;
    }
    document.view.iter().try_for_each(|one| view("view", one))?;
    document.views.iter().try_for_each(|one| view("views", one))?;
    within("sun_size", document.sun_size, 0.0..=90.0)?;
    within("lamp_radius", document.lamp_radius, NOT_NEGATIVE)?;
    for light in &document.lights {
        within("lights.size", light.size, 0.0..=90.0)?;
        within("lights.radius", light.radius, NOT_NEGATIVE)?;
        within("lights.intensity", light.intensity, NOT_NEGATIVE)?;
        within("lights.lumens", light.lumens, NOT_NEGATIVE)?;
        within("lights.kelvin", light.kelvin, kelvins.clone())?;
        within("lights.full_angles", light.full_angles.into_iter().flatten(), 0.0..=180.0)?;
        require(
            light.full_angles.is_none_or(|[inner, outer]| inner <= outer),
            "`lights.full_angles` must have the inner one first",
        )?;
        require(
            light.lumens.is_none() || light.kind != Some(super::edits::Kind::Sun),
            "a sun takes `intensity` in lux, and no `lights.lumens`",
        )?;
        within("lights.color", channels(light.color), NOT_NEGATIVE)?;
        within("lights.angles", light.angles.into_iter().flatten(), 0.0..=90.0)?;
        require(
            light.angles.is_none_or(|[inner, outer]| inner <= outer),
            "`lights.angles` must have the inner one first",
        )?;
        require(light.direction != Some(glam::Vec3::ZERO), "`lights.direction` must not be zero")?;
    }
    for material in &document.materials {
        within("materials.color", channels(material.color), SHARE)?;
        within("materials.roughness", material.roughness, SHARE)?;
        within("materials.metallic", material.metallic, SHARE)?;
        within("materials.specular", material.specular, SHARE)?;
        within("materials.glazing", material.glazing, SHARE)?;
        within("materials.reflectance", material.reflectance, SHARE)?;
        require(
            material.glazing.is_none() || material.reflectance.is_none(),
            "a material takes `materials.glazing` or `materials.reflectance`, not both",
        )?;
        within("materials.emission", channels(material.emission), NOT_NEGATIVE)?;
    }
    settings(document)
}

fn view(table: &str, view: &View) -> Result<(), String> {
    require(
        view.eye != view.target,
        &format!("`{table}.eye` and `{table}.target` must be different points"),
    )?;
    within(&format!("{table}.fov"), [view.fov], View::FOVS)?;
    within(&format!("{table}.height"), view.height, POSITIVE)?;
    within(&format!("{table}.near"), view.near, NOT_NEGATIVE)
}

fn settings(document: &Document) -> Result<(), String> {
    SETTINGS.iter().filter(|setting| !setting.is_unlimited_in_files).try_for_each(|setting| {
        let (key, value) = (setting.place.key, setting.get(document));
        let spelled = || setting.spell(value).unwrap_or_default();
        setting.check(value).map_err(|cause| format!("`{key}` has {}, but {cause}", spelled()))
    })
}
