//! A web worker. Its files are those that the page was given or that its link names, and it has one
//! thread, since more would need headers that a plain file host does not send.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use voxcone::io::{FileSystem, Resolver};

use super::host;

pub const IS_BROWSER: bool = true;

fn failure(error: js_sys::Error) -> io::Error {
    let kind = if error.name() == "NotFoundError" { io::ErrorKind::NotFound } else { io::ErrorKind::Other };
    io::Error::new(kind, String::from(error.message()))
}

/// The files of the page.
pub struct PageFiles;

impl Resolver for PageFiles {
    fn size(&self, path: &Path) -> io::Result<u64> {
        let size = host::size(&path.to_string_lossy()).map_err(failure)?;
        size.map(|size| size as u64).ok_or_else(|| io::ErrorKind::IsADirectory.into())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (size, mut bytes) = (usize::try_from(self.size(path)?).unwrap_or(usize::MAX), Vec::new());
        bytes.try_reserve_exact(size).map_err(|_| {
            io::Error::new(io::ErrorKind::OutOfMemory, "the browser has too little memory for this file")
        })?;
        bytes.resize(size, 0);
        host::read(&path.to_string_lossy(), &mut bytes).map_err(failure)?;
        Ok(bytes)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        host::list(&folder.to_string_lossy()).into_iter().map(OsString::from).collect()
    }
}

impl FileSystem for PageFiles {
    /// The file is downloaded. It replaces none of the page's, but settings can name it until the page closes.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        host::write(&path.to_string_lossy(), bytes).map_err(failure)
    }
}

pub fn real_folder(folder: &Path) -> io::Result<PathBuf> {
    Ok(host::absolute(&folder.to_string_lossy()).into())
}

/// A download replaces none of the visitor's files.
pub fn would_replace(_path: &Path) -> bool {
    false
}

/// Runs `load` until it has had all its files. Loaders cannot wait, so one that asks for a linked file goes
/// without it, and runs again when all that it asked for has been downloaded. The viewer goes on meanwhile.
pub async fn with_files<T>(load: impl Fn() -> T) -> T {
    host::begin_load();
    loop {
        host::begin_attempt();
        let outcome = load();
        if !host::end_attempt() {
            return outcome;
        }
        drop(outcome);
        host::download_wanted().await;
    }
}

/// The file that settings in `folder` call `name`: the one that was `found` there, or else the one at that
/// address, or one of that name that came earlier.
pub fn named_file(folder: &Path, name: &str, found: Option<PathBuf>) -> Option<PathBuf> {
    let found = found.as_deref().map(Path::to_string_lossy);
    host::named_file(&folder.to_string_lossy(), name, found.as_deref()).map(PathBuf::from)
}

/// What settings in `folder` call a file to which no path leads, since it came at another time or by a link.
pub fn name_of(folder: &Path, path: &Path) -> Option<String> {
    host::name_of(&folder.to_string_lossy(), &path.to_string_lossy())
}

/// Where on the web a file came from.
pub fn address_of(path: &Path) -> Option<String> {
    host::address_of(&path.to_string_lossy())
}

/// Whether the page has been given or has downloaded a file of this name.
pub fn is_taken(path: &Path) -> bool {
    host::is_taken(&path.to_string_lossy())
}

/// Starts `work` once the present frame is shown. The viewer stands still except where `work` waits.
pub fn spawn(work: impl AsyncFnOnce() + Send + 'static) {
    run_soon(async move {
        host::pause().await;
        work().await;
    });
}

/// Runs something short that waits for the GPU. It ends between later frames.
pub fn run_soon(future: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(future);
}

/// The page shows it while the viewer stands still. A `share` of 0 is unknown.
pub fn show_progress(title: &str, share: f32) {
    host::progress(title, share);
}
