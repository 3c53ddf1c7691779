//! Notices when files change on disk.
//!
//! It asks for their size and date twice a second. That also works on network drives, and when an
//! exporter replaces a file instead of writing into it.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, SystemTime},
};

const INTERVAL: Duration = Duration::from_millis(500);

type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Watches until it is dropped.
#[derive(Debug)]
pub struct Watcher {
    changes: mpsc::Receiver<()>,
    _stop: mpsc::Sender<()>,
}

impl Watcher {
    /// Wakes `context` after any of `files` has changed from how it is now.
    pub fn new(context: &egui::Context, files: Vec<PathBuf>) -> Self {
        let stamps = move || files.iter().map(|file| stamp(file)).collect::<Vec<_>>();
        let (context, mut reported) = (context.clone(), stamps());
        let ((sender, changes), (_stop, stopped)) = (mpsc::channel(), mpsc::channel());
        // A browser has no threads, and its files never change.
        _ = std::thread::Builder::new().spawn(move || {
            let mut previous = reported.clone();
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let now = stamps();
                // A file that is still being written is left until it holds still.
                if now == previous && now != reported {
                    reported.clone_from(&now);
                    _ = sender.send(());
                    context.request_repaint();
                }
                previous = now;
            }
        });
        Self { changes, _stop }
    }

    /// Whether there was a change since the last call.
    pub fn take_change(&self) -> bool {
        self.changes.try_iter().count() > 0
    }
}
