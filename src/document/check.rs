//! Refuses numbers that make no sense, and names their key.

use std::ops::RangeInclusive;

use super::{
    Document, SkyChoice, View,
    settings::{MAX_MAGNITUDE, SETTINGS},
};

const SHARE: RangeInclusive<f64> = 0.0..=1.0;
const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=MAX_MAGNITUDE;
const POSITIVE: RangeInclusive<f64> = 1e-18..=MAX_MAGNITUDE;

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
    require(document.scene.is_some() || document.sculpture.is_some(), "`scene` is missing")?;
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
