//! Writes what is being edited, and suggests names for it.

use std::{
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
};

use super::editor::Editor;
use crate::{
    document,
    io::{self, SaveError},
};

/// `file` as `NAME.kind-N.extension`, with the least number that is free.
fn unused(file: &Path, kind: &str, extension: &str) -> PathBuf {
    let mut names = (1..).map(|number| file.with_extension(format!("{kind}-{number}.{extension}")));
    names.find(|name| !name.exists()).unwrap_or_default()
}

impl Editor {
    /// The settings file, or else the scene's.
    pub fn path(&self) -> Option<&Path> {
        let sculpture = || self.document().sculpture.as_ref().map(|place| place.file.as_path());
        self.opened.file.as_deref().or(self.document().first_file()).or_else(sculpture)
    }

    /// A name beside the open file for another kind of file, such as `house.png`.
    pub fn suggest(&self, extension: &str) -> PathBuf {
        let path = self.path().filter(|path| path.file_name().is_some()).unwrap_or(Path::new("untitled"));
        document::builtin_name(path).map_or(path, Path::new).with_extension(extension)
    }

    /// A name such as `house.picture-2.png` that no file has yet.
    pub fn suggest_unused(&self, kind: &str, extension: &str) -> PathBuf {
        unused(&self.suggest(extension), kind, extension)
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
        if let Some(place) = self.document().sculpture.as_ref().filter(|_| !self.is_sculpture_saved) {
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

    /// Saves everything under new names, so that nothing that the user saved is replaced: beside the
    /// open file, or if that cannot be written, in `spare_folder`.
    pub fn rescue(&mut self, spare_folder: &Path) -> Result<PathBuf, SaveError> {
        let beside = self.suggest(document::EXTENSION);
        let spare = spare_folder.join(beside.file_name().unwrap_or_default());
        let [beside, spare] = [beside, spare].map(|file| unused(&file, "recovered", document::EXTENSION));
        let path = if io::Output::create(&beside).is_ok() { beside } else { spare };
        let place = self.document().sculpture.clone();
        if let Some(place) = self.opened.document.sculpture.as_mut().filter(|_| !self.is_sculpture_saved) {
            place.file = PathBuf::new();
        }
        // A panic in mid-stroke may have left the sculpture broken. The other edits are still good.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.save(&path))).unwrap_or_else(|_| {
            self.opened.document.sculpture = place.filter(|place| place.file != Path::new(""));
            self.document().write(&path, self.opened.file.as_deref())
        });
        outcome.map(|()| path)
    }
}
