//! Keeps a copy of unsaved work as it goes on, and finds the copies of windows that ended without saving.
//!
//! A copy is a settings file and its sculpture, in a [`Locker`] of the window's own.

use std::{
    io,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use voxcone::{
    gi::VoxelSettings,
    io::{AllowedFolders, LoadError, files, sculpture_glb},
    sculpt::Sculpture,
};
use web_time::{Instant, SystemTime};

use crate::{
    document::{Document, Opened},
    platform::Locker,
    viewer::{
        editing::{Editor, is_edited, named_by_content},
        job::{Failure, Job},
    },
};

const SETTINGS: &str = "recovered.toml";

/// Written last, so a locker that has it has a whole copy.
const ORIGIN: &str = "origin.json";

/// After copying a sculpture, it rests this many times as long, so copies take a tenth of the time.
const REST_FACTOR: u32 = 9;
/// Also the rest after a failure.
const LONGEST_REST: Duration = Duration::from_secs(10);

/// What a copy is of. Restored work is saved to these files again.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Origin {
    name: String,
    settings: Option<PathBuf>,
    sculpture: PathBuf,
    /// The folders that the user had allowed its models to read.
    allowed: Vec<PathBuf>,
    /// Since 1970.
    time: Duration,
}

fn now() -> Duration {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

/// The copy of a window that is gone. No other window offers it until this is dropped.
#[derive(Debug)]
pub struct Offer {
    locker: Locker,
    origin: Origin,
}

impl Offer {
    fn read(locker: Locker) -> Option<Self> {
        let origin = files::read_content(&locker.folder().join(ORIGIN)).ok()?;
        Some(Self { origin: serde_json::from_slice(&origin).ok()?, locker })
    }

    pub fn name(&self) -> &str {
        &self.origin.name
    }

    pub fn age(&self) -> Duration {
        now().saturating_sub(self.origin.time)
    }

    /// Allows again what the user had allowed, as far as it is still there.
    pub fn allow_folders(&self, allowed: &mut AllowedFolders) {
        self.origin.allowed.iter().for_each(|folder| _ = allowed.allow(folder));
    }

    /// What opens it as the work that it was, but no slower to draw than this window's `now`.
    pub fn opener(
        &self,
        now: Document,
    ) -> impl Fn(&AllowedFolders) -> Result<Opened, LoadError> + Send + use<> {
        let (path, origin) = (self.locker.folder().join(SETTINGS), self.origin.clone());
        move |allowed| {
            let mut opened = Opened::open_all(&path, &[], allowed)?;
            opened.document.take_stopgaps(&now);
            opened.file.clone_from(&origin.settings);
            opened.document.sculpture.iter_mut().for_each(|place| place.file.clone_from(&origin.sculpture));
            Ok(opened)
        }
    }

    pub fn discard(self) -> io::Result<()> {
        self.locker.discard()
    }
}

/// The work at one moment.
struct Snapshot {
    document: Document,
    origin: Origin,
    sources: Vec<PathBuf>,
    /// Absent if the copy is to keep the one that it has.
    sculpture: Option<Sculpture>,
}

impl Snapshot {
    fn of(editor: &Editor, allowed: &AllowedFolders, document: Document, with_sculpture: bool) -> Self {
        let Opened { file, sculpture, .. } = &editor.opened;
        // The next window may start in another folder.
        let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let origin = Origin {
            name: editor.name(),
            settings: file.as_deref().map(whole),
            sculpture: document.sculpture.as_ref().map(|place| whole(&place.file)).unwrap_or_default(),
            allowed: allowed.folders().to_vec(),
            time: now(),
        };
        Self {
            origin,
            sources: editor.sources(),
            sculpture: sculpture.as_ref().filter(|_| with_sculpture).map(Sculpture::without_history),
            document,
        }
    }
}

/// This window's copy. Whoever writes it holds the lock around this.
#[derive(Default)]
struct Shelf {
    locker: Option<Locker>,
    sculpture: Option<PathBuf>,
    /// The window is ending, so a write that has yet to begin is out of date.
    is_closed: bool,
}

impl Shelf {
    /// Gives the settings file. The last copy stays whole until that has been replaced.
    fn store(&mut self, home: &Path, mut snapshot: Snapshot) -> io::Result<PathBuf> {
        let locker = self.locker.take().map_or_else(|| Locker::new(home), Ok)?;
        let locker = self.locker.insert(locker);
        let path = locker.folder().join(SETTINGS);
        if let Some(sculpture) = &snapshot.sculpture {
            let bytes = sculpture_glb(sculpture)?;
            let file = named_by_content(&path, &bytes);
            locker.put(&file, &bytes)?;
            self.sculpture = Some(file);
        }
        let place = &mut snapshot.document.sculpture;
        self.sculpture.take_if(|_| place.is_none());
        place.iter_mut().zip(&self.sculpture).for_each(|(place, file)| place.file.clone_from(file));
        place.take_if(|place| place.file == Path::new(""));
        locker.put(&path, snapshot.document.text_for(&path)?.as_bytes())?;
        locker.put(&locker.folder().join(ORIGIN), &serde_json::to_vec(&snapshot.origin)?)?;
        let files = files::list(locker.folder()).into_iter().map(|name| locker.folder().join(name));
        let is_outdated = |file: &PathBuf| {
            file.extension() == Some("glb".as_ref()) && Some(file) != self.sculpture.as_ref()
        };
        files.filter(is_outdated).try_for_each(|file| locker.remove(&file))?;
        locker.commit(&snapshot.sources);
        Ok(path)
    }

    fn clear(&mut self) -> io::Result<()> {
        self.sculpture = None;
        self.locker.take().map_or(Ok(()), Locker::discard)
    }
}

/// What the copy holds, or will once it is written.
#[derive(Default)]
enum Kept {
    #[default]
    Nothing,
    Unknown,
    Work {
        document: Box<Document>,
        sculpture_revision: u64,
    },
}

/// The default keeps nothing.
#[derive(Default)]
pub struct Recovery {
    /// The newest first.
    pub offers: Vec<Offer>,
    home: Option<PathBuf>,
    shelf: Arc<Mutex<Shelf>>,
    kept: Kept,
    /// Gives the time that it took.
    writing: Option<Job<Duration>>,
    rests_until: Option<Instant>,
    is_failing: bool,
}

fn lock(shelf: &Mutex<Shelf>) -> MutexGuard<'_, Shelf> {
    shelf.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recovery {
    pub fn new(home: PathBuf) -> Self {
        let mut offers: Vec<_> =
            Locker::abandoned(&home, ORIGIN).into_iter().filter_map(Offer::read).collect();
        offers.sort_by_key(|offer| std::cmp::Reverse(offer.origin.time));
        Self { offers, home: Some(home), ..Self::default() }
    }

    /// Brings the copy up to date in the background, or discards it once all is saved. Call it whenever
    /// no drag is under way. Of failures in a row, only the first is told.
    ///
    /// `voxels` are the last that were built. Finer ones may be what the memory runs out on, and the copy
    /// has to open.
    pub fn follow(
        &mut self,
        context: &egui::Context,
        editor: &Editor,
        allowed: &AllowedFolders,
        voxels: Option<&VoxelSettings>,
    ) -> Result<(), Failure> {
        let outcome = self.finish_writing();
        if self.writing.is_some() || self.home.is_none() {
            return outcome;
        }
        if editor.has_unsaved_changes() {
            let mut document = editor.document().clone();
            document.voxels = voxels.cloned().unwrap_or(document.voxels);
            self.copy(context, editor, allowed, document);
        } else if !matches!(std::mem::take(&mut self.kept), Kept::Nothing) {
            self.write(context, |shelf| shelf.clear().map(|()| Duration::ZERO));
        }
        outcome
    }

    fn finish_writing(&mut self) -> Result<(), Failure> {
        let Some(outcome) = Job::finish(&mut self.writing) else { return Ok(()) };
        let rest = outcome.as_ref().map_or(LONGEST_REST, |&taken| LONGEST_REST.min(taken * REST_FACTOR));
        self.rests_until = self.rests_until.max(Some(Instant::now() + rest));
        if outcome.is_err() && !matches!(self.kept, Kept::Nothing) {
            self.kept = Kept::Unknown;
        }
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        if was_failing { Ok(()) } else { outcome.map(drop) }
    }

    fn copy(
        &mut self,
        context: &egui::Context,
        editor: &Editor,
        allowed: &AllowedFolders,
        document: Document,
    ) {
        let (began, sculpture_revision) = (Instant::now(), editor.sculpture_revision());
        let is_whole = match &self.kept {
            Kept::Work { document: kept, sculpture_revision: revision }
                if *revision == sculpture_revision =>
            {
                if !is_edited(kept, &document) {
                    return;
                }
                false
            }
            _ => true,
        };
        if let Some(rest) = self.rests_until.and_then(|end| end.checked_duration_since(began))
            && is_whole
        {
            return context.request_repaint_after(rest);
        }
        self.kept = Kept::Work { document: document.clone().into(), sculpture_revision };
        let (snapshot, home) =
            (Snapshot::of(editor, allowed, document, is_whole), self.home.clone().unwrap_or_default());
        let cloning = began.elapsed();
        self.write(context, move |shelf| {
            let (began, has_sculpture) = (Instant::now(), snapshot.sculpture.is_some());
            shelf.store(&home, snapshot)?;
            Ok(if has_sculpture { cloning + began.elapsed() } else { Duration::ZERO })
        });
    }

    fn write(
        &mut self,
        context: &egui::Context,
        work: impl FnOnce(&mut Shelf) -> io::Result<Duration> + Send + 'static,
    ) {
        let shelf = self.shelf.clone();
        self.writing = Some(Job::unseen(context, "Keeping a copy", move || {
            let mut shelf = lock(&shelf);
            Ok(if shelf.is_closed { Duration::ZERO } else { work(&mut shelf)? })
        }));
    }

    /// Other work has been opened. If it came from an offer, that becomes this window's copy, and the
    /// other offers are left for another window.
    pub fn start_over(&mut self, offer: Option<usize>) {
        if let Some(place) = offer {
            let mut shelf = lock(&self.shelf);
            _ = shelf.clear();
            shelf.locker = std::mem::take(&mut self.offers).into_iter().nth(place).map(|offer| offer.locker);
        }
        if offer.is_some() || !matches!(self.kept, Kept::Nothing) {
            self.kept = Kept::Unknown;
        }
    }

    /// The user has chosen to quit, and has saved whatever was to be kept.
    pub fn close(&mut self) {
        let mut shelf = lock(&self.shelf);
        shelf.is_closed = true;
        // At worst, the copy is offered once more.
        _ = shelf.clear();
    }

    /// Writes the copy now, since the window cannot go on, and gives its settings file. A panic in mid-stroke
    /// may have left the sculpture broken, so after one, the last copy of that stays.
    pub fn close_with_copy(
        &mut self,
        editor: &Editor,
        allowed: &AllowedFolders,
        has_panicked: bool,
    ) -> io::Result<PathBuf> {
        let home = self.home.as_deref().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let mut shelf = lock(&self.shelf);
        shelf.is_closed = true;
        let with_sculpture = !has_panicked || shelf.sculpture.is_none();
        let mut store = |with_sculpture| {
            shelf.store(home, Snapshot::of(editor, allowed, editor.document().clone(), with_sculpture))
        };
        panic::catch_unwind(AssertUnwindSafe(|| store(with_sculpture))).unwrap_or_else(|_| store(false))
    }
}
