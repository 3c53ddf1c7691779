//! A system with files and threads.

use std::{
    ffi::OsString,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    time::Duration,
};

#[cfg(feature = "app")]
pub use file_id::FileId;
use tempfile::NamedTempFile;

pub const IS_BROWSER: bool = false;

/// A draft's name is this and so many random letters and digits.
const DRAFT_PREFIX: &str = ".voxcone-";
const DRAFT_LETTERS: usize = 6;
/// A draft is written without a pause, so one that has lain for this long has lost its process. The rest
/// allows for the clock of a file server.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// The size of an ordinary file. Reading a pipe or a device might never end.
pub fn file_size(path: &Path) -> io::Result<u64> {
    match fs::metadata(path)? {
        metadata if metadata.is_file() => Ok(metadata.len()),
        metadata if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "this is not an ordinary file")),
    }
}

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path)
}

pub fn list_folder(folder: &Path) -> Vec<OsString> {
    fs::read_dir(folder.join(".")).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
}

/// Absolute, and with links followed, since `..` leads out of the real folder.
#[cfg(feature = "app")]
pub fn real_folder(folder: &Path) -> io::Result<PathBuf> {
    folder.join(".").canonicalize().or_else(|_| std::path::absolute(folder))
}

/// Of something that exists: absolute, and with links followed.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// What all the paths and links to one file share. There is none if nothing is there to be replaced.
#[cfg(feature = "app")]
pub fn file_id(path: &Path) -> Option<FileId> {
    file_id::get_file_id(path).ok()
}

/// Runs `load`, whose files are all at hand.
#[cfg(feature = "app")]
pub async fn with_files<T>(load: impl Fn() -> T) -> T {
    load()
}

/// The file that settings in `folder` call `name`: the one that was `found` there, and no other.
#[cfg(feature = "app")]
pub fn named_file(_folder: &Path, _name: &str, found: Option<PathBuf>) -> Option<PathBuf> {
    found
}

/// What settings in `folder` call a file to which no path leads. Here there is no such file.
#[cfg(feature = "app")]
pub fn name_of(_folder: &Path, _path: &Path) -> Option<String> {
    None
}

/// Where on the web a file came from. Here none does.
#[cfg(feature = "app")]
pub fn address_of(_path: &Path) -> Option<String> {
    None
}

/// Whether writing to `path` would take the name of another file.
#[cfg(feature = "app")]
pub fn is_taken(path: &Path) -> bool {
    path.exists()
}

pub fn check_writable(path: &Path) -> io::Result<()> {
    draft(&link_target(path)).map(drop)
}

/// A file's next content, which is on the disk but does not have its name yet.
pub struct Draft {
    /// A pipe or a device has none.
    file: Option<NamedTempFile>,
    target: PathBuf,
}

impl Draft {
    pub fn new(path: &Path, mut source: impl Read) -> io::Result<Self> {
        let target = link_target(path);
        let mut file = draft(&target)?;
        match &mut file {
            Some(file) => {
                io::copy(&mut source, file.as_file_mut()).and_then(|_| file.as_file().sync_all())?
            }
            None => _ = io::copy(&mut source, &mut fs::File::create(path)?)?,
        }
        Ok(Self { file, target })
    }

    /// Replaces the file in one step. A symbolic link stays, and what it points to is replaced.
    pub fn keep(self) -> io::Result<()> {
        if let Some(file) = self.file {
            file.persist(&self.target)?;
            remove_abandoned_drafts(self.target.parent().unwrap_or(Path::new("")));
        }
        Ok(())
    }
}

pub fn replace_file(path: &Path, source: impl Read) -> io::Result<()> {
    Draft::new(path, source)?.keep()
}

/// Only a file that has a name can replace another, so a process that is killed while it writes leaves its draft.
fn remove_abandoned_drafts(folder: &Path) {
    let is_draft = |name: &OsString| {
        let letters = name.to_str().and_then(|name| name.strip_prefix(DRAFT_PREFIX)).unwrap_or_default();
        letters.len() == DRAFT_LETTERS && letters.chars().all(|letter| letter.is_ascii_alphanumeric())
    };
    for path in list_folder(folder).into_iter().filter(is_draft).map(|name| folder.join(name)) {
        let age = fs::symlink_metadata(&path).ok().and_then(|found| found.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > ABANDONED_AFTER) {
            _ = fs::remove_file(path);
        }
    }
}

fn link_target(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// A temporary file beside the target, or `None` for a pipe or device, which is written in place.
fn draft(target: &Path) -> io::Result<Option<NamedTempFile>> {
    let existing = match fs::metadata(target) {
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
    let created = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .rand_bytes(DRAFT_LETTERS)
        .make_in(folder, |path| fs::File::create_new(path));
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

/// Starts `work` on a thread, in a pool of its own, so that the window's parallel work never queues behind it.
#[cfg(feature = "app")]
pub fn spawn(work: impl AsyncFnOnce() + Send + 'static) {
    let run = move || pollster::block_on(work());
    std::thread::spawn(move || rayon::ThreadPoolBuilder::new().build().map(|pool| pool.install(run)));
}

/// Runs something short that waits for the GPU. It has ended when this returns.
#[cfg(feature = "app")]
pub fn run_soon(future: impl Future<Output = ()> + 'static) {
    pollster::block_on(future);
}

/// The window goes on drawing beside its jobs, and shows their progress itself.
#[cfg(feature = "app")]
pub fn show_progress(_title: &str, _share: f32) {}

#[test]
fn a_write_removes_old_drafts_and_spares_recent_ones_and_other_files() {
    let folder = tempfile::tempdir().unwrap();
    for (name, hours) in [(".voxcone-a1B2c3", 2), (".voxcone-d4E5f6", 0), (".voxcone-notes.txt", 2)] {
        let written = std::time::SystemTime::now() - Duration::from_secs(3600 * hours);
        fs::File::create(folder.path().join(name)).unwrap().set_modified(written).unwrap();
    }
    replace_file(&folder.path().join("new"), &b"text"[..]).unwrap();
    let mut left = list_folder(folder.path());
    left.sort();
    assert_eq!(left, [".voxcone-d4E5f6", ".voxcone-notes.txt", "new"]);
}
