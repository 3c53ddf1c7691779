//! Files that are replaced whole or not at all.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::SaveError;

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
        output.draft().map_err(|cause| output.error(cause))?;
        Ok(output)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file in one step.
    pub fn write(&self, bytes: &[u8]) -> Result<(), SaveError> {
        self.copy(bytes)
    }

    /// The same, with all that `source` gives.
    pub fn copy(&self, mut source: impl Read) -> Result<(), SaveError> {
        let mut replace = || {
            let Some(mut draft) = self.draft()? else {
                return io::copy(&mut source, &mut fs::File::create(&self.path)?).map(drop);
            };
            io::copy(&mut source, draft.as_file_mut())?;
            draft.as_file().sync_all()?;
            draft.persist(self.target())?;
            Ok(())
        };
        replace().map_err(|cause| self.error(cause))
    }

    pub(crate) fn error(&self, cause: io::Error) -> SaveError {
        SaveError { path: self.path.clone(), cause }
    }

    /// A symbolic link stays, and what it points to is replaced.
    fn target(&self) -> PathBuf {
        fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone())
    }

    /// A temporary file beside the target, or `None` for a pipe or device, which is written in place.
    fn draft(&self) -> io::Result<Option<NamedTempFile>> {
        let target = self.target();
        let existing = match fs::metadata(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            other => Some(other?),
        };
        let names_folder =
            target.file_name().is_none() || target.to_string_lossy().ends_with(std::path::is_separator);
        match &existing {
            Some(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(metadata) if !metadata.is_file() => return Ok(None),
            Some(metadata) if metadata.permissions().readonly() => {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
            }
            None if names_folder => {
                return Err(io::Error::new(io::ErrorKind::InvalidInput, "no file is named"));
            }
            _ => {}
        }
        let folder = target.parent().unwrap_or(Path::new("")).join(".");
        // Created as any new file is, rather than private to its owner.
        let created =
            tempfile::Builder::new().prefix(".voxcone-").make_in(folder, |path| fs::File::create_new(path));
        let draft = created.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
            _ => error,
        })?;
        if let Some(metadata) = existing {
            // Some file systems have no permissions to keep.
            draft.as_file().set_permissions(metadata.permissions()).ok();
        }
        Ok(Some(draft))
    }
}
