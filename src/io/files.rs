//! Reading files, and finding the ones that a scene names. A host can treat its own files as the loaders do.

use std::{
    borrow::Cow,
    collections::HashMap,
    ffi::OsString,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Cause,
    disk::{self, Local},
    error::invalid,
    fence::{AllowedFolders, Content, Fence},
    limits,
    resolver::Resolver,
    text,
};

pub use super::text::decode;

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The size of a local file.
pub fn size(path: &Path) -> Result<u64, Cause> {
    size_in(&Local, path)
}

pub(crate) fn size_in(resolver: &dyn Resolver, path: &Path) -> Result<u64, Cause> {
    resolver.size(path).map_err(|error| match error.kind() {
        ErrorKind::IsADirectory => invalid!("this is a folder, not a file"),
        ErrorKind::InvalidData => invalid!("{error}"),
        _ => error.into(),
    })
}

/// The names in a folder, or none if it cannot be read.
pub fn list(folder: &Path) -> Vec<OsString> {
    Local.list(folder)
}

/// A file's bytes. An empty file is an error, and so is what a failed download leaves in a file's place.
pub fn read_content(path: &Path) -> Result<Vec<u8>, Cause> {
    read_from(&Local, path)
}

/// [`read_content`], from any resolver.
pub(crate) fn read_from(resolver: &dyn Resolver, path: &Path) -> Result<Vec<u8>, Cause> {
    limits::FILE_BYTES.check(size_in(resolver, path)?)?;
    let bytes = resolver.read(path)?;
    let start = without_bom(&bytes).trim_ascii_start();
    let starts_with =
        |text: &str| start.get(..text.len()).is_some_and(|s| s.eq_ignore_ascii_case(text.as_bytes()));
    if bytes.is_empty() {
        Err(invalid!("the file is empty"))
    } else if starts_with("<!doctype html") || starts_with("<html") {
        Err(invalid!("this is an HTML page; download the raw file instead"))
    } else if starts_with("version https://git-lfs") {
        Err(invalid!("this is a Git LFS pointer; run `git lfs pull` to get the file"))
    } else {
        Ok(bytes)
    }
}

/// UTF-8, or whatever a byte-order mark says.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Finds the file that a scene in `folder` calls `name`. Either slash separates, letter case is free, and
/// leading folders are dropped until what is left lies in `folder` or in its `textures`.
pub fn locate(folder: &Path, name: &str) -> Option<PathBuf> {
    Finder::new(Arc::new(Local)).locate(folder, name)
}

/// Remembers the folders that it has listed, since a scene may name thousands of files in one.
pub(crate) struct Finder {
    pub(super) resolver: Arc<dyn Resolver>,
    /// Without one, whatever the resolver has may be read.
    fence: Option<Fence>,
    /// Each folder's entries, by their names in lower case.
    listings: HashMap<PathBuf, HashMap<String, OsString>>,
}

impl Finder {
    /// The most folders of a name that the search tries.
    const DEEPEST_PATH: usize = 16;

    pub fn new(resolver: Arc<dyn Resolver>) -> Self {
        Self { resolver, fence: None, listings: HashMap::new() }
    }

    /// For the local files that `file` names. `kind` is what a refusal calls it.
    pub fn around(file: &Path, kind: &'static str, allowed: &AllowedFolders) -> Self {
        let fence = (!disk::is_mounted()).then(|| Fence::around(file, kind, allowed));
        Self { fence, ..Self::new(Arc::new(Local)) }
    }

    /// Reads a buffer or a material library that the scene names.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Cause> {
        self.check(path, Content::Data).and_then(|()| read_from(&*self.resolver, path))
    }

    pub fn read_image(&self, path: &Path) -> Result<Vec<u8>, Cause> {
        self.check(path, Content::Image).and_then(|()| read_from(&*self.resolver, path))
    }

    pub fn check(&self, path: &Path, content: Content) -> Result<(), Cause> {
        self.fence.as_ref().map_or(Ok(()), |fence| fence.check(path, content))
    }

    /// Names are often right only on their author's machine. So either slash separates, letter case
    /// is free, and leading folders are dropped one by one until what is left lies in
    /// `folder` or in its `textures`.
    pub fn locate(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        self.search(folder, &name.replace('\\', "/"))
    }

    /// If `found` may not be read, the file that its `name` would find on a machine that lacks it, and
    /// why that is taken. Models are often copied with their textures, and go on naming the originals.
    pub fn stand_in(
        &mut self,
        folder: &Path,
        name: &str,
        found: &Path,
        content: Content,
    ) -> Option<(PathBuf, Cause)> {
        let refusal = self.check(found, content).err()?;
        let may_be_read = |finder: &Self, path: &Path| finder.check(path, content).is_ok();
        let copy = self.search_tails(folder, &name.replace('\\', "/"), may_be_read)?;
        Some((copy, refusal))
    }

    fn search(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        // On Windows, merely looking at `//host/share` sends a request to that host.
        let is_remote = name.starts_with("//") || name.starts_with("/??/") || name.contains("://");
        if !is_remote && self.resolver.size(&folder.join(name)).is_ok() {
            return Some(folder.join(name));
        }
        self.search_tails(folder, name, |_, _| true)
    }

    fn search_tails(
        &mut self,
        folder: &Path,
        name: &str,
        fits: impl Fn(&Self, &Path) -> bool,
    ) -> Option<PathBuf> {
        let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let starts = parts.len().saturating_sub(Self::DEEPEST_PATH)..parts.len();
        let mut tails = starts.map(|start| parts[start..].to_vec()).chain([vec!["textures", parts.last()?]]);
        tails.find_map(|tail| {
            let path = tail.iter().try_fold(folder.to_owned(), |path, part| self.child(&path, part))?;
            (self.resolver.size(&path).is_ok() && fits(self, &path)).then_some(path)
        })
    }

    fn child(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let exists = |path: &Path| {
            self.resolver.size(path).err().is_none_or(|error| error.kind() == ErrorKind::IsADirectory)
        };
        if !name.contains(':') && exists(&folder.join(name)) {
            return Some(folder.join(name));
        }
        let listing = self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let mut names = self.resolver.list(folder);
            // Of names that differ only in case, the least is kept.
            names.sort_unstable_by(|a, b| b.cmp(a));
            names
                .into_iter()
                .map(|name| (text::decode(name.as_encoded_bytes()).to_lowercase(), name))
                .collect()
        });
        Some(folder.join(listing.get(&name.to_lowercase())?))
    }
}
