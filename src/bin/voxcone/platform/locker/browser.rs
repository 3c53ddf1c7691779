//! Records in the browser's database, which `web/lockers.js` keeps. It reports its own failures, later.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::platform::host;

/// Dropping it leaves its files for another page to find.
#[derive(Debug)]
pub struct Locker {
    folder: String,
}

impl Locker {
    /// A browser has one place for each site, so this names none.
    pub fn home() -> io::Result<PathBuf> {
        Ok(PathBuf::new())
    }

    pub fn new(_home: &Path) -> io::Result<Self> {
        Ok(Self { folder: host::new_locker() })
    }

    /// Those that belonged to nobody when the page started, and that it has claimed.
    pub fn abandoned(_home: &Path, _mark: &str) -> Vec<Self> {
        host::abandoned_lockers().into_iter().map(|folder| Self { folder }).collect()
    }

    pub fn folder(&self) -> &Path {
        Path::new(&self.folder)
    }

    pub fn put(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        host::keep(&path.to_string_lossy(), Some(bytes.into()));
        Ok(())
    }

    pub fn remove(&self, path: &Path) -> io::Result<()> {
        host::keep(&path.to_string_lossy(), None);
        Ok(())
    }

    /// Stores all that was put and removed, in one step. The visitor's own among `sources` are kept with it,
    /// since a later page could not read them otherwise.
    pub fn commit(&self, sources: &[PathBuf]) {
        host::commit_locker(&self.folder, host::names(sources));
    }

    pub fn discard(self) -> io::Result<()> {
        host::discard_locker(&self.folder);
        Ok(())
    }
}

impl Drop for Locker {
    fn drop(&mut self) {
        host::release_locker(&self.folder);
    }
}
