//! What a file is asked for.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use voxcone::io;

use crate::{document, film::Format};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    Open,
    SaveSettings,
    Screenshot,
    Sky,
    OpenSculpture,
    SaveSculpture,
    Element,
    AddModel,
    Points,
    SaveTable,
    SavePlan,
    Film,
    Weather,
    SaveReport,
    SaveBake,
    Export,
    /// It is a folder that is asked for.
    AllowFolder,
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a scene or a settings file",
            Self::SaveSettings => "Save the settings",
            Self::Screenshot => "Save the picture",
            Self::Sky => "Choose a panorama",
            Self::OpenSculpture => "Open a sculpture",
            Self::SaveSculpture => "Save the sculpture",
            Self::Element => "Choose a model for the elements",
            Self::AddModel => "Add a model to the scene",
            Self::Points => "Choose a file of sensors",
            Self::SaveTable => "Save the readings",
            Self::SavePlan => "Save the plan",
            Self::Weather => "Choose a weather file",
            Self::SaveReport => "Save the report",
            Self::Film => "Render a video, or numbered pictures",
            Self::SaveBake => "Save the baked scene",
            Self::Export => "Export the scene",
            Self::AllowFolder => "Allow models to name the files in a folder",
        }
    }

    /// The first is added to a name that has none of them.
    pub fn extensions(self) -> Vec<&'static str> {
        match self {
            Self::Open => [&[document::EXTENSION], io::EXTENSIONS].concat(),
            Self::SaveSettings => vec![document::EXTENSION],
            Self::Screenshot => Format::PICTURES.into(),
            Self::Sky => vec!["hdr", "exr"],
            Self::OpenSculpture | Self::SaveSculpture | Self::SaveBake | Self::Export => vec!["glb"],
            Self::Element | Self::AddModel => io::EXTENSIONS.to_vec(),
            Self::Points => vec!["pts", "csv", "txt", "tsv"],
            Self::SaveTable => vec!["csv", "npy"],
            Self::Weather => vec!["epw", "wea"],
            Self::SaveReport => vec!["html"],
            Self::SavePlan => vec!["png"],
            Self::Film => [&Format::VIDEOS[..], Format::PICTURES].concat(),
            Self::AllowFolder => Vec::new(),
        }
    }

    pub fn accepts(self, path: &Path) -> bool {
        self.extensions().contains(&io::files::extension(path).as_str())
    }

    /// Of files that came together, such as a scene and its textures, the one that is meant: a
    /// settings file before a scene, and then the one in the fewest folders.
    pub fn pick(self, paths: &[PathBuf]) -> Option<&PathBuf> {
        let fitting = paths.iter().filter(|path| self.accepts(path));
        fitting.min_by_key(|path| (!document::is_settings_file(path), path.components().count()))
    }

    /// Whether the file becomes part of what is edited.
    pub fn loads(self) -> bool {
        !self.writes() && !matches!(self, Self::Points | Self::AllowFolder)
    }

    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::SaveSettings
                | Self::Screenshot
                | Self::SaveSculpture
                | Self::SaveTable
                | Self::SavePlan
                | Self::SaveReport
                | Self::Film
                | Self::SaveBake
                | Self::Export
        )
    }

    pub fn completed(self, path: PathBuf) -> PathBuf {
        if self.writes() && !self.accepts(&path) {
            path.with_added_extension(self.extensions()[0])
        } else {
            path
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Answer {
    Pending,
    Cancelled,
    Chosen(PathBuf),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_that_is_meant_is_picked_from_those_that_came_with_it() {
        let pick = |purpose: Purpose, names: &str| {
            let paths: Vec<_> = names.split(' ').map(PathBuf::from).collect();
            purpose.pick(&paths).map(|path| path.display().to_string())
        };
        assert_eq!(pick(Purpose::Open, "a.bin parts/b.glb a.png A.GLTF").unwrap(), "A.GLTF");
        assert_eq!(pick(Purpose::Open, "a.obj a.mtl looks/a.toml").unwrap(), "looks/a.toml");
        assert_eq!(pick(Purpose::AddModel, "a.toml a.obj").unwrap(), "a.obj");
        assert_eq!(pick(Purpose::Sky, "a.obj"), None);
    }
}
