//! A system with files and threads.

use std::{
    io,
    path::{Path, PathBuf},
};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

pub const IS_BROWSER: bool = false;

/// Absolute, and with links followed, since `..` leads out of the real folder.
pub fn real_folder(folder: &Path) -> io::Result<PathBuf> {
    folder.join(".").canonicalize().or_else(|_| std::path::absolute(folder))
}

/// Whether a file is there that writing to `path` would replace.
pub fn would_replace(path: &Path) -> bool {
    path.exists()
}

/// Runs `load`, whose files are all at hand.
pub async fn with_files<T>(load: impl Fn() -> T) -> T {
    load()
}

/// The file that settings in `folder` call `name`: the one that was `found` there, and no other.
pub fn named_file(_folder: &Path, _name: &str, found: Option<PathBuf>) -> Option<PathBuf> {
    found
}

/// What settings in `folder` call a file to which no path leads. Here there is no such file.
pub fn name_of(_folder: &Path, _path: &Path) -> Option<String> {
    None
}

/// Where on the web a file came from. Here none does.
pub fn address_of(_path: &Path) -> Option<String> {
    None
}

/// Whether writing to `path` would take the name of another file.
pub fn is_taken(path: &Path) -> bool {
    path.exists()
}

/// Starts `work` on a thread, in a pool of its own, so that the window's parallel work never queues behind it.
pub fn spawn(work: impl AsyncFnOnce() + Send + 'static) {
    let run = move || pollster::block_on(work());
    std::thread::spawn(move || run_in(ThreadPoolBuilder::new().build(), run));
}

/// Work that cannot have a pool shares the window's.
fn run_in(pool: Result<ThreadPool, ThreadPoolBuildError>, run: impl FnOnce() + Send) {
    match pool {
        Ok(pool) => pool.install(run),
        Err(_) => run(),
    }
}

/// Runs something short that waits for the GPU. It has ended when this returns.
pub fn run_soon(future: impl Future<Output = ()> + 'static) {
    pollster::block_on(future);
}

/// The window goes on drawing beside its jobs, and shows their progress itself.
pub fn show_progress(_title: &str, _share: f32) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_runs_even_if_its_pool_gets_no_threads() {
        let refused =
            ThreadPoolBuilder::new().spawn_handler(|_| Err(io::ErrorKind::WouldBlock.into())).build();
        assert!(refused.is_err());
        let mut has_run = false;
        run_in(refused, || has_run = true);
        assert!(has_run);
    }
}
