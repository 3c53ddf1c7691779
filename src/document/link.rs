//! A document as part of a web address.

use std::path::{Path, PathBuf};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};

use super::{Document, paths::builtin_name};
use crate::render::RenderSettings;

/// The folder in which a page finds the files of the host that its address names. See `web/files.js`.
const LINKED: &str = "/link";

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// The name of a built-in scene to open, or `None` for the file that the page's address names.
    pub builtin: Option<String>,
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
    /// computer. `linked` is the file that the page's address names.
    pub fn link(&self, linked: Option<&Path>) -> Result<Link, LinkError> {
        let Self { voxels, cones, window, picture: usual, .. } = Self::default();
        let RenderSettings { scale, still_frames, texture_filter, .. } = usual;
        let picture = RenderSettings { scale, still_frames, texture_filter, ..self.picture.clone() };
        let mut shared = Self { voxels, cones, window, picture, ..self.clone() };
        let files: Vec<PathBuf> =
            shared.paths_mut().map(|path| path.clone()).filter(|path| builtin_name(path).is_none()).collect();
        if let Some(local) = files.iter().find(|path| !path.starts_with(LINKED)) {
            return Err(LinkError::Local(
                local.file_name().map_or("the sculpture".into(), |name| name.display().to_string()),
            ));
        }
        let named = if files.is_empty() { self.scene.as_deref() } else { linked };
        let builtin = named.filter(|_| files.is_empty()).map(|path| path.display().to_string());
        shared.scene.take_if(|scene| Some(scene.as_path()) == named);

        let (mut table, mut defaults) =
            (toml::Table::try_from(shared)?, toml::Table::try_from(Self::default())?);
        defaults.remove("version");
        drop_equal(&mut table, &defaults);
        Ok(Link { builtin, fragment: URL_SAFE_NO_PAD.encode(table.to_string()) })
    }

    /// What a link to `named` with this fragment holds.
    #[cfg(any(test, target_family = "wasm"))]
    pub fn from_link(named: &Path, fragment: &str) -> Result<Self, crate::io::Cause> {
        use crate::io::invalid;
        let bytes = URL_SAFE_NO_PAD.decode(fragment).map_err(|error| invalid!("{error}"))?;
        let mut table: toml::Table =
            toml::from_slice(&bytes).map_err(|error| invalid!("{}", error.message()))?;
        if !super::paths::is_settings_file(named) {
            table.entry("scene").or_insert(named.to_string_lossy().as_ref().into());
        }
        Self::parse(&table.to_string())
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
    use crate::{
        document::{LightEdit, SkyChoice, View},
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

    #[test]
    fn a_link_holds_the_view_and_the_light_but_not_the_quality() {
        for (scene, named, builtin) in [
            ("builtin:cornell", "builtin:cornell", Some("builtin:cornell")),
            ("/link/a b/house.glb", "/link/a b/house.glb", None),
            ("/link/a b/house.glb", "/link/dusk.toml", None),
        ] {
            let mut slow = edited(scene);
            (slow.voxels.resolution, slow.picture.scale) = (32, 0.5);
            let link = slow.link(Some(Path::new(named))).unwrap();
            assert_eq!(link.builtin.as_deref(), builtin);
            assert!(link.fragment.len() < 700, "{}", link.fragment);
            assert_eq!(Document::from_link(Path::new(named), &link.fragment).unwrap(), edited(scene));
        }
    }

    #[test]
    fn a_local_file_and_a_damaged_link_are_refused() {
        let refusal = edited("/files/house.glb").link(None).unwrap_err().to_string();
        assert!(refusal.starts_with("house.glb is only on this computer"), "{refusal}");
        let whole = edited("builtin:town").link(None).unwrap().fragment;
        for damaged in ["!", &whole[..8], &whole[1..]] {
            assert!(Document::from_link(Path::new("builtin:town"), damaged).is_err(), "{damaged}");
        }
    }
}
