//! Files that are replaced whole or not at all.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use super::{
    SaveError,
    disk::{self, Draft},
};

/// A place that was found writable. Nothing is on disk until [`write`](Self::write), so a run that
/// is interrupted before then leaves nothing behind.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
}

impl Output {
    /// Checks now, before any long work, that `path` can be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let output = Self { path: path.as_ref().to_owned() };
        disk::check_writable(&output.path).map_err(|cause| output.error(cause))?;
        Ok(output)
    }

    /// As it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file in one step.
    pub fn write(&self, bytes: &[u8]) -> Result<(), SaveError> {
        self.copy(bytes)
    }

    /// The same, with all that `source` gives.
    pub fn copy(&self, source: impl Read) -> Result<(), SaveError> {
        Draft::new(&self.path, source).and_then(Draft::keep).map_err(|cause| self.error(cause))
    }

    pub(crate) fn error(&self, cause: io::Error) -> SaveError {
        SaveError::new(&self.path, cause)
    }
}

/// Writes files that belong together. None is replaced until all have been written.
pub fn save_together(files: &[(PathBuf, Vec<u8>)]) -> Result<(), SaveError> {
    let drafts = files
        .iter()
        .map(|(path, bytes)| Draft::new(path, &bytes[..]).map_err(|cause| SaveError::new(path, cause)));
    let drafts = drafts.collect::<Result<Vec<_>, _>>()?;
    drafts
        .into_iter()
        .zip(files)
        .try_for_each(|(draft, (path, _))| draft.keep().map_err(|cause| SaveError::new(path, cause)))
}
