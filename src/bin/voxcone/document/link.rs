//! A document as part of a web address.

use std::path::{Path, PathBuf};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use voxcone::render::RenderSettings;

use super::{Document, paths::builtin_name};

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// The first model's address, or its name if it is built in.
    pub scene: Option<String>,
    /// What a settings file would hold beyond the defaults, as base64url. Browsers send it to no server.
    pub fragment: String,
}

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("{0} is only on this computer; put it on a web server, and open it with ?scene= and its address")]
    Local(String),
    #[error(transparent)]
    Toml(#[from] toml::ser::Error),
}

impl Document {
    /// Holds the view and every edit, but not how finely they are rendered, which suits only this
    /// computer. `address_of` tells where on the web a file came from.
    pub fn link(&self, address_of: impl Fn(&Path) -> Option<String>) -> Result<Link, LinkError> {
        let Self { voxels, cones, window, picture: usual, .. } = Self::default();
        let RenderSettings { scale, still_frames, texture_filter, .. } = usual;
        let picture = with!(RenderSettings { scale, still_frames, texture_filter, ..self.picture.clone() });
        let mut shared = Self { voxels, cones, window, picture, ..self.clone() };
        for path in shared.paths_mut().filter(|path| builtin_name(path).is_none()) {
            let name = || path.file_name().map_or("the sculpture".into(), |name| name.display().to_string());
            *path = address_of(path).ok_or_else(|| LinkError::Local(name()))?.into();
        }
        let scene = shared.scene.take().map(|scene| scene.display().to_string());
        // With no word of it, the page would take its usual scene for the first model.
        shared.scene = scene.is_none().then(PathBuf::new);

        let (mut table, mut defaults) =
            (toml::Table::try_from(shared)?, toml::Table::try_from(Self::default())?);
        defaults.remove("version");
        // Beside a weather file, a missing `weather` is read as `recorded`, so the default must be spelled out.
        if self.daylight.year.is_some()
            && let Some(daylight) = defaults.get_mut("daylight").and_then(toml::Value::as_table_mut)
        {
            daylight.remove("weather");
        }
        drop_equal(&mut table, &defaults);
        Ok(Link { scene, fragment: URL_SAFE_NO_PAD.encode(table.to_string()) })
    }

    /// What a link to `named` with this fragment holds. `find` gives the file for each other address.
    #[cfg(any(test, target_family = "wasm"))]
    pub fn from_link(
        named: &Path,
        fragment: &str,
        find: impl Fn(&str) -> Option<PathBuf>,
    ) -> Result<Self, voxcone::io::Cause> {
        use voxcone::io::Cause;
        let bytes = URL_SAFE_NO_PAD.decode(fragment).map_err(|error| Cause::Invalid(error.to_string()))?;
        let mut table: toml::Table =
            toml::from_slice(&bytes).map_err(|error| Cause::Invalid(error.message().into()))?;
        if !super::paths::is_settings_file(named) {
            table.entry("scene").or_insert(named.to_string_lossy().as_ref().into());
        }
        table.retain(|key, value| key != "scene" || value.as_str() != Some(""));
        let mut document = Self::parse(&table.to_string())?;
        for path in document.paths_mut().filter(|path| builtin_name(path).is_none() && *path != named) {
            *path = find(&path.to_string_lossy())
                .ok_or_else(|| Cause::Invalid(format!("{} is no address", path.display())))?;
        }
        Ok(document)
    }
}

/// Goes only into the sections, whose keys can each be left out.
fn drop_equal(table: &mut toml::Table, defaults: &toml::Table) {
    table.retain(|key, value| defaults.get(key) != Some(value));
    for (key, value) in table.iter_mut() {
        if let (Some(section), Some(usual)) = (value.as_table_mut(), defaults.get(key)) {
            section.retain(|key, value| usual.get(key) != Some(value));
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::document::{DEFAULT_SCENE, LightEdit, SkyChoice, View, WeatherFile, placement::ModelFile};
    use voxcone::{
        render::Exposure,
        scene::{Camera, Light},
    };

    fn edited(scene: &str) -> Document {
        let mut document = Document::of(Path::new(scene));
        document.view = Some(View::of(&Camera::look_at(DVec3::new(1.0, 2.0, 3.0), DVec3::ZERO, 0.8), 3.0));
        document.lights.push(LightEdit::from(&Light::point(DVec3::Y, 40.0)));
        document.sky = Some(SkyChoice::Uniform(Vec3::new(0.5, 1.0, 2.0)));
        (document.picture.exposure, document.daylight.north) = (Exposure::Fixed(0.25), 30.0);
        document
    }

    fn address_of(path: &Path) -> Option<String> {
        Some(format!("https://example.org/{}", path.strip_prefix("/web").ok()?.display()))
    }

    fn open(named: &str, fragment: &str) -> Result<Document, voxcone::io::Cause> {
        let find = |name: &str| Some(Path::new("/web").join(name.strip_prefix("https://example.org/")?));
        Document::from_link(Path::new(named), fragment, find)
    }

    #[test]
    fn a_link_holds_the_view_and_the_light_but_not_the_quality() {
        for (scene, address) in
            [("builtin:cornell", "builtin:cornell"), ("/web/a/house.glb", "https://example.org/a/house.glb")]
        {
            let mut slow = edited(scene);
            (slow.voxels.resolution, slow.picture.scale) = (32, 0.5);
            let link = slow.link(address_of).unwrap();
            assert_eq!(link.scene.as_deref(), Some(address));
            assert!(link.fragment.len() < 700, "{}", link.fragment);
            assert_eq!(open(scene, &link.fragment).unwrap(), edited(scene));
        }
    }

    #[test]
    fn a_link_keeps_a_clear_sky_beside_a_weather_file() {
        let mut document = edited("builtin:town");
        document
            .daylight
            .take_year(WeatherFile { path: "/web/quay.epw".into(), climate: Default::default() });
        document.daylight.weather = voxcone::daylight::Weather::Clear;
        let link = document.link(address_of).unwrap();
        assert_eq!(open("builtin:town", &link.fragment).unwrap().daylight.weather, document.daylight.weather);
    }

    #[test]
    fn a_link_to_added_models_alone_gains_no_first_model() {
        let mut document = Document { scene: None, ..edited("") };
        let file = ModelFile { path: "/web/chair.glb".into(), model: Default::default() };
        document.add_model(file, Default::default());
        let link = document.link(address_of).unwrap();
        assert_eq!(link.scene, None);
        assert_eq!(open(DEFAULT_SCENE, &link.fragment).unwrap(), document);
    }

    #[test]
    fn a_local_file_and_a_damaged_link_are_refused() {
        let refusal = edited("/files/house.glb").link(address_of).unwrap_err().to_string();
        assert!(refusal.starts_with("house.glb is only on this computer"), "{refusal}");
        let whole = edited("builtin:town").link(address_of).unwrap().fragment;
        for damaged in ["!", &whole[..8], &whole[1..]] {
            assert!(open("builtin:town", damaged).is_err(), "{damaged}");
        }
    }
}
