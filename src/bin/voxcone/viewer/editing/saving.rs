//! Writes what is being edited, and suggests names for it.

use std::{
    hash::BuildHasher,
    path::{Path, PathBuf},
};

use voxcone::io::{self, Output, SaveError};
use web_time::SystemTime;

use super::editor::Editor;
use crate::{
    document::{self, Document},
    platform,
};

/// A name beside `settings`, such as `house.sculpture-3f9a1c07d2.glb`, that no other sculpture gets.
pub fn named_by_content(settings: &Path, glb: &[u8]) -> PathBuf {
    let hash = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one(glb);
    settings.with_extension(format!("sculpture-{:010x}.glb", hash >> 24))
}

impl Editor {
    /// The settings file, or else the scene's.
    pub fn path(&self) -> Option<&Path> {
        let sculpture = || self.document().sculpture.as_ref().map(|place| place.file.as_path());
        self.opened.file.as_deref().or(self.document().first_file()).or_else(sculpture)
    }

    /// Of the open file, for people.
    pub fn name(&self) -> String {
        let name = self.path().and_then(|path| path.file_name()).unwrap_or("untitled".as_ref());
        name.to_string_lossy().replace(char::is_control, " ")
    }

    /// Every file that the models and the sky were read from.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.opened
            .model
            .files
            .iter()
            .cloned()
            .chain(self.document().sky_files().map(Path::to_owned))
            .collect()
    }

    pub fn sculpture_revision(&self) -> u64 {
        self.sculpture_revision
    }

    /// For work that was restored from a copy, and is in none of its own files.
    pub fn mark_unsaved(&mut self) {
        (self.saved, self.is_sculpture_saved) = (Document::default(), self.opened.sculpture.is_none());
    }

    /// A name beside the open file for another kind of file, such as `house.png`.
    pub fn suggest(&self, extension: &str) -> PathBuf {
        let path = self.path().filter(|path| path.file_name().is_some()).unwrap_or(Path::new("untitled"));
        document::builtin_name(path).map_or(path, Path::new).with_extension(extension)
    }

    /// A name such as `house.picture-2.png` that no file has yet.
    pub fn suggest_unused(&self, kind: &str, extension: &str) -> PathBuf {
        let file = self.suggest(extension);
        let mut names = (1..).map(|number| file.with_extension(format!("{kind}-{number}.{extension}")));
        names.find(|name| !platform::is_taken(name)).unwrap_or_default()
    }

    /// A name for a bake's GLB. A browser renames a download whose name is taken, and the GLB would then name the
    /// lightmaps of an earlier visit. So there the name has the time in it, as in `house.baked-6b3a1c07.glb`.
    pub fn suggest_for_bake(&self) -> PathBuf {
        if platform::IS_BROWSER {
            let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            self.suggest(&format!("baked-{:x}.glb", now.as_secs()))
        } else {
            self.suggest_unused("baked", "glb")
        }
    }

    pub fn save_sculpture(&mut self, path: &Path) -> Result<(), SaveError> {
        if let (Some(sculpture), Some(place)) = (&self.opened.sculpture, &mut self.opened.document.sculpture)
        {
            io::save_sculpture(path, sculpture)?;
            (place.file, self.is_sculpture_saved) = (path.to_owned(), true);
            self.disown(path);
        }
        Ok(())
    }

    /// Writes the settings file, and before it the sculpture if that has changed. A sculpture that
    /// has no file yet gets an unused name beside the settings.
    pub fn save(&mut self, path: &Path) -> Result<(), SaveError> {
        if platform::IS_BROWSER {
            self.save_sculpture_by_content(path)?;
        } else if let Some(place) = self.document().sculpture.as_ref().filter(|_| !self.is_sculpture_saved) {
            let numbered = (2..).map(|number| format!("sculpture-{number}.glb"));
            let mut names =
                ["sculpture.glb".into()].into_iter().chain(numbered).map(|end| path.with_extension(end));
            let own = Some(place.file.clone()).filter(|file| file != Path::new(""));
            self.save_sculpture(&own.or_else(|| names.find(|name| !name.exists())).unwrap_or_default())?;
        }
        self.document().write(path, self.opened.file.as_deref())?;
        (self.opened.file, self.saved) = (Some(path.to_owned()), self.document().clone());
        Ok(())
    }

    /// A browser renames a download whose name is taken, and does not tell. Under any name that was used
    /// before, the settings would then open an older sculpture.
    fn save_sculpture_by_content(&mut self, settings: &Path) -> Result<(), SaveError> {
        if let (Some(sculpture), Some(place)) = (&self.opened.sculpture, &mut self.opened.document.sculpture)
        {
            let bytes = io::sculpture_glb(sculpture).map_err(|cause| SaveError::new(settings, cause))?;
            let file = named_by_content(settings, &bytes);
            if place.file.file_name() != file.file_name() {
                Output::create(&file)?.write(&bytes)?;
                place.file = file;
            }
            self.is_sculpture_saved = true;
        }
        Ok(())
    }
}
