//! Where loaders get their bytes.

use std::{
    collections::HashMap,
    ffi::OsString,
    io,
    path::{Component, Path, PathBuf},
};

/// Gives [`load_from`](super::load_from) a scene's files, from an archive, the network or memory. A
/// `HashMap` from relative paths to contents is one.
///
/// The paths are the scene's own, and its folder joined with the names that it holds. Those may
/// contain `..` or be absolute, so confine them if the scene is not trusted.
pub trait Resolver: Send + Sync {
    /// A file's length in bytes. For a folder, the error is [`io::ErrorKind::IsADirectory`].
    fn size(&self, path: &Path) -> io::Result<u64>;

    /// A file's content.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The names in a folder, by which a file is found whose name differs in letter case.
    fn list(&self, _folder: &Path) -> Vec<OsString> {
        Vec::new()
    }
}

impl Resolver for HashMap<PathBuf, Vec<u8>> {
    fn size(&self, path: &Path) -> io::Result<u64> {
        Ok(self.get(&normalized(path)).ok_or(io::ErrorKind::NotFound)?.len() as u64)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.get(&normalized(path)).ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let folder = normalized(folder);
        self.keys()
            .filter_map(|path| Some(path.strip_prefix(&folder).ok()?.iter().next()?.to_owned()))
            .collect()
    }
}

/// Without `.` and `..`.
fn normalized(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, step| {
        match step {
            Component::CurDir => {}
            Component::ParentDir => _ = path.pop(),
            _ => path.push(step),
        }
        path
    })
}
