//! The files of this computer, or of whatever a host has mounted in their place.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock},
    time::Duration,
};

use tempfile::NamedTempFile;

use super::resolver::Resolver;

/// Files that stand in for the computer's own, such as those that a web page has been given. It alone
/// decides what may be read and replaced.
pub trait FileSystem: Resolver {
    /// Stores a whole file.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
}

static MOUNTED: OnceLock<Box<dyn FileSystem>> = OnceLock::new();

/// Has every function that takes a path use `files` from now on. Only a program's first call counts.
pub fn mount(files: impl FileSystem + 'static) {
    MOUNTED.get_or_init(|| Box::new(files));
}

pub fn is_mounted() -> bool {
    MOUNTED.get().is_some()
}

/// Reads what is mounted, or else the computer's files.
pub struct Local;

impl Resolver for Local {
    fn size(&self, path: &Path) -> io::Result<u64> {
        MOUNTED.get().map_or_else(|| ordinary_size(path), |files| files.size(path))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        MOUNTED.get().map_or_else(|| fs::read(path), |files| files.read(path))
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let entries = || fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
        MOUNTED
            .get()
            .map_or_else(|| entries().map(|entry| entry.file_name()).collect(), |files| files.list(folder))
    }
}

/// A draft's name is this prefix, then [`DRAFT_LETTERS`] random letters and digits.
const DRAFT_PREFIX: &str = ".voxcone-";
const DRAFT_LETTERS: usize = 6;
/// A draft is written without a pause, so one that is this old was left by a process that died. The time is
/// generous because a file server's clock may differ from ours.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// The size of an ordinary file. Reading a pipe or a device might never end.
fn ordinary_size(path: &Path) -> io::Result<u64> {
    match fs::metadata(path)? {
        metadata if metadata.is_file() => Ok(metadata.len()),
        metadata if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "this is not an ordinary file")),
    }
}

/// The file's identity, which is the same by every path and link. `None` if it does not exist or files are mounted.
pub fn file_id(path: &Path) -> Option<FileId> {
    cfg_select! {
        target_family = "wasm" => { _ = path; None }
        _ => { file_id::get_file_id(path).ok().filter(|_| !is_mounted()) }
    }
}

cfg_select! {
    target_family = "wasm" => { pub type FileId = std::convert::Infallible; }
    _ => { pub use file_id::FileId; }
}

pub fn check_writable(path: &Path) -> io::Result<()> {
    if is_mounted() { Ok(()) } else { draft(&link_target(path)).map(drop) }
}

/// A file's next content, which does not have its name yet.
pub enum Draft {
    OnDisk {
        file: NamedTempFile,
        target: PathBuf,
    },
    Mounted {
        files: &'static dyn FileSystem,
        target: PathBuf,
        bytes: Vec<u8>,
    },
    /// Already written, straight to a pipe or a device.
    Sent,
}

impl Draft {
    pub fn new(path: &Path, mut source: impl Read) -> io::Result<Self> {
        if let Some(files) = MOUNTED.get() {
            let mut bytes = Vec::new();
            source.read_to_end(&mut bytes)?;
            return Ok(Self::Mounted { files: &**files, target: path.to_owned(), bytes });
        }
        let target = link_target(path);
        let Some(mut file) = draft(&target)? else {
            return io::copy(&mut source, &mut fs::File::create(path)?).map(|_| Self::Sent);
        };
        io::copy(&mut source, file.as_file_mut())?;
        file.as_file().sync_all()?;
        Ok(Self::OnDisk { file, target })
    }

    /// Replaces the file in one step. A symbolic link stays, and what it points to is replaced.
    pub fn keep(self) -> io::Result<()> {
        match self {
            Self::OnDisk { file, target } => {
                file.persist(&target)?;
                remove_abandoned_drafts(target.parent().unwrap_or(Path::new("")));
                Ok(())
            }
            Self::Mounted { files, target, bytes } => files.write(&target, &bytes),
            Self::Sent => Ok(()),
        }
    }
}

/// A draft needs a name in order to be renamed, so a process that is killed while it writes leaves one behind.
/// Each folder is searched only once, since a film may write thousands of pictures to one.
fn remove_abandoned_drafts(folder: &Path) {
    static SEARCHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !SEARCHED.lock().is_ok_and(|mut searched| searched.insert(folder.to_owned())) {
        return;
    }
    let is_draft = |name: &OsString| {
        let letters = name.to_str().and_then(|name| name.strip_prefix(DRAFT_PREFIX)).unwrap_or_default();
        letters.len() == DRAFT_LETTERS && letters.chars().all(|letter| letter.is_ascii_alphanumeric())
    };
    for path in Local.list(folder).into_iter().filter(is_draft).map(|name| folder.join(name)) {
        let age = fs::symlink_metadata(&path).ok().and_then(|found| found.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > ABANDONED_AFTER) {
            _ = fs::remove_file(path);
        }
    }
}

/// The file that `path` leads to through any symbolic links, even if it does not exist yet.
fn link_target(path: &Path) -> PathBuf {
    /// As in Linux. It ends a circle of links.
    const MOST_LINKS: usize = 40;
    if path.exists() {
        // A pipe, such as `/dev/stdout`, may have no real path.
        return fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    }
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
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

#[test]
fn a_write_removes_old_drafts_and_spares_recent_ones_and_other_files() {
    let folder = tempfile::tempdir().unwrap();
    for (name, hours) in [(".voxcone-a1B2c3", 2), (".voxcone-d4E5f6", 0), (".voxcone-notes.txt", 2)] {
        let written = std::time::SystemTime::now() - Duration::from_secs(3600 * hours);
        fs::File::create(folder.path().join(name)).unwrap().set_modified(written).unwrap();
    }
    Draft::new(&folder.path().join("new"), &b"text"[..]).unwrap().keep().unwrap();
    let mut left = Local.list(folder.path());
    left.sort();
    assert_eq!(left, [".voxcone-d4E5f6", ".voxcone-notes.txt", "new"]);
}

#[test]
fn only_the_first_write_to_a_folder_searches_it() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str| Draft::new(&folder.path().join(name), &b"text"[..]).unwrap().keep().unwrap();
    write("first");
    let (old, written) =
        (folder.path().join(".voxcone-a1B2c3"), std::time::SystemTime::now() - 2 * ABANDONED_AFTER);
    fs::File::create(&old).unwrap().set_modified(written).unwrap();
    write("second");
    assert!(old.exists());
}
