//! A folder with a locked file in it.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use voxcone::io::Output;

const LOCK: &str = "lock";

/// Dropping it leaves its files for another window to find.
#[derive(Debug)]
pub struct Locker {
    folder: PathBuf,
    lock: File,
}

impl Locker {
    /// Where this user's lockers are.
    pub fn home() -> io::Result<PathBuf> {
        let folders = etcetera::choose_base_strategy().map_err(io::Error::other)?;
        Ok(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("voxcone").join("recovery"))
    }

    pub fn new(home: &Path) -> io::Result<Self> {
        fs::create_dir_all(home)?;
        Self::claim(tempfile::Builder::new().prefix("").tempdir_in(home)?.keep())
    }

    /// Claims those that hold the file `mark` and belong to nobody. Without the mark, a locker may be
    /// so new that its maker has yet to lock it.
    pub fn abandoned(home: &Path, mark: &str) -> Vec<Self> {
        let folders = fs::read_dir(home).into_iter().flatten().flatten().map(|entry| entry.path());
        folders.filter(|folder| folder.join(mark).exists()).flat_map(Self::claim).collect()
    }

    fn claim(folder: PathBuf) -> io::Result<Self> {
        let lock = File::create(folder.join(LOCK))?;
        lock.try_lock()?;
        Ok(Self { folder, lock })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Replaces the file whole or not at all.
    pub fn put(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        Output::create(path).and_then(|output| output.write(bytes)).map_err(|error| error.cause)
    }

    pub fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    /// What was put is on the disk already, and the files that it was made from can be found where they are.
    pub fn commit(&self, _sources: &[PathBuf]) {}

    pub fn discard(self) -> io::Result<()> {
        fs::remove_dir_all(&self.folder)
    }
}

impl Drop for Locker {
    /// Closing the file is not enough while a child that is being started still shares it.
    fn drop(&mut self) {
        _ = self.lock.unlock();
    }
}
