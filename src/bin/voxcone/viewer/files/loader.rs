//! Loading and voxelizing in the background, while the old scene keeps drawing.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use voxcone::{
    gi::{Volume, VoxelSettings},
    io::{self, AllowedFolders, Model},
    sculpt::{ElementModel, Sculpture},
};

use super::watch::Watcher;
use crate::{
    document::{self, Document, Opened, Panorama, WeatherFile, placement::ModelFile},
    viewer::{
        editing::Editor,
        job::{Failure, Job},
        picture::Live,
    },
};

/// What a job has made.
pub enum Loaded {
    Document(Box<Opened>, Volume, Occasion),
    /// The first model, and the same document with its other files, read again.
    Sources(Box<(Model, Document)>, Volume),
    Model(ModelFile),
    Volume(Volume),
    Sky(Panorama),
    Weather(WeatherFile),
    Sculpture(Box<Sculpture>, PathBuf),
    /// With the model that it was made of.
    Element(Arc<ElementModel>, Box<Model>),
}

/// Why a document is opened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occasion {
    Chosen,
    /// The open settings file has changed on disk.
    Changed,
    /// It is the copy of unsaved work that has this place among the offers.
    Restored(usize),
}

/// What has changed on disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// The scene's files or the panorama.
    Sources,
    /// The settings file or the sculpture's.
    Saved,
}

#[derive(Default)]
pub struct Loader {
    /// Only the user adds to them, and they last until the window closes.
    pub allowed: AllowedFolders,
    /// Ends in a new volume. A later job of the kind replaces it.
    scene: Option<Job<Loaded>>,
    is_only_voxelizing: bool,
    /// For a panorama, a further model, a sculpture or an element.
    part: Option<Job<Loaded>>,
    /// The last settings that were tried, so that a failure is not tried again and again.
    tried: Option<VoxelSettings>,
    watchers: [Option<(Vec<PathBuf>, Watcher)>; 2],
}

fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

fn saved_files(Opened { document, file, .. }: &Opened) -> Vec<PathBuf> {
    file.iter().chain(document.sculpture.as_ref().map(|place| &place.file)).cloned().collect()
}

impl Loader {
    pub fn job(&self) -> Option<&Job<Loaded>> {
        self.scene.as_ref().or(self.part.as_ref())
    }

    /// Whether files are being read into another scene.
    pub fn is_opening(&self) -> bool {
        self.scene.is_some() && !self.is_only_voxelizing
    }

    pub fn cancel(&mut self) {
        (self.scene, self.part) = (None, None);
    }

    /// Has the open scene voxelized anew, by the next [`follow`](Self::follow).
    pub fn forget_volume(&mut self) {
        (self.scene, self.tried) = (None, None);
    }

    pub fn finished(&mut self) -> Option<Result<Loaded, Failure>> {
        Job::finish(&mut self.scene).or_else(|| Job::finish(&mut self.part))
    }

    /// Opens a settings file as it is, or a scene file with the settings of `now`.
    pub fn open(
        &mut self,
        context: &egui::Context,
        live: &Live,
        path: PathBuf,
        now: &Document,
        occasion: Occasion,
    ) {
        let title = format!("Opening {}", file_name(&path));
        let carried = now.for_another(&path);
        self.open_with(context, live, title, occasion, move |allowed| {
            if document::is_settings_file(&path) {
                Opened::open_all(&path, &[], allowed)
            } else {
                Opened::load(carried.clone(), allowed)
            }
        });
    }

    pub fn open_with(
        &mut self,
        context: &egui::Context,
        live: &Live,
        title: String,
        occasion: Occasion,
        open: impl Fn(&AllowedFolders) -> Result<Opened, io::LoadError> + Send + 'static,
    ) {
        let (builder, allowed) = (live.builder(), self.allowed.clone());
        (self.is_only_voxelizing, self.tried) =
            (false, self.tried.take().filter(|_| live.volume().is_some()));
        self.scene = Some(Job::start_async(context, title, async move |progress| {
            let mut opened = progress.read(|| open(&allowed)).await?;
            if !matches!(occasion, Occasion::Restored(_)) {
                opened.light_for_a_first_look();
            }
            let volume = builder.build(&opened.scene(), &opened.document.voxels, progress)?;
            Ok(Loaded::Document(Box::new(opened), volume, occasion))
        }));
    }

    /// Reads the scene's files and the panorama again.
    pub fn reload(&mut self, context: &egui::Context, live: &Live, document: Document) {
        let (builder, allowed) = (live.builder(), self.allowed.clone());
        self.is_only_voxelizing = false;
        self.scene = Some(Job::start_async(context, "Reloading", async move |progress| {
            let read = || {
                let mut fresh = document.clone();
                fresh.read_sources(&allowed).map(|model| (model, fresh))
            };
            let (model, fresh) = progress.read(read).await?;
            let mut staged = Opened::new(fresh, model.clone());
            staged.update();
            let volume = builder.build(&staged.scene(), &staged.document.voxels, progress)?;
            Ok(Loaded::Sources(Box::new((model, staged.document)), volume))
        }));
    }

    /// Starts voxelizing if the editor asks for other voxels than there are.
    pub fn follow(&mut self, context: &egui::Context, live: &Live, editor: &Editor) {
        let wanted = &editor.document().voxels;
        if self.is_opening() || self.tried.as_ref() == Some(wanted) {
            return;
        }
        (self.scene, self.tried) = (None, Some(wanted.clone()));
        if live.volume().is_none_or(|volume| volume.voxels().settings() != wanted) {
            let (builder, scene, settings) = (live.builder(), editor.scene().clone(), wanted.clone());
            self.is_only_voxelizing = true;
            self.scene = Some(Job::start(
                context,
                format!("Voxelizing at {}³", settings.resolution),
                move |progress| builder.build(&scene, &settings, progress).map(Loaded::Volume),
            ));
        }
    }

    /// A volume has arrived, whose settings may not be the editor's any more.
    pub fn volume_changed(&mut self) {
        self.tried = None;
    }

    pub fn load_sky(&mut self, context: &egui::Context, path: PathBuf) {
        self.load_part(context, path, |path, _| Ok(Loaded::Sky(Panorama::load(&path)?)));
    }

    pub fn load_weather(&mut self, context: &egui::Context, path: PathBuf) {
        self.load_part(context, path, |path, _| Ok(Loaded::Weather(WeatherFile::load(&path)?)));
    }

    pub fn load_model(&mut self, context: &egui::Context, path: PathBuf) {
        self.load_part(context, path, |path, allowed| Ok(Loaded::Model(ModelFile::load(&path, allowed)?)));
    }

    pub fn load_sculpture(&mut self, context: &egui::Context, path: PathBuf) {
        self.load_part(context, path, |path, _| {
            Ok(Loaded::Sculpture(Box::new(io::load_sculpture(&path)?), path))
        });
    }

    pub fn load_element(&mut self, context: &egui::Context, path: PathBuf) {
        self.load_part(context, path, |path, allowed| {
            let model = io::load_allowing(path, allowed)?;
            Ok(Loaded::Element(Arc::new(ElementModel::from_scene(&model.scene)?), Box::new(model)))
        });
    }

    fn load_part(
        &mut self,
        context: &egui::Context,
        path: PathBuf,
        load: fn(PathBuf, &AllowedFolders) -> Result<Loaded, Failure>,
    ) {
        let (title, allowed) = (format!("Reading {}", file_name(&path)), self.allowed.clone());
        self.part = Some(Job::start_async(context, title, async move |progress| {
            progress.read(|| load(path.clone(), &allowed)).await
        }));
    }

    /// Keeps watching the editor's files, and tells when some have changed. While another scene is
    /// on its way, changes wait.
    pub fn watch(&mut self, context: &egui::Context, editor: &Editor) -> Option<Change> {
        let (sources, saved) = (editor.sources(), saved_files(&editor.opened));
        let lists: [(Change, Vec<PathBuf>); 2] = [(Change::Sources, sources), (Change::Saved, saved)];
        let is_free = self.scene.is_none();
        lists.into_iter().find_map(|(change, files)| {
            let slot = &mut self.watchers[change as usize];
            slot.take_if(|(watched, _)| *watched != files);
            let (_, watcher) = slot.get_or_insert_with(|| (files.clone(), Watcher::new(context, files)));
            (is_free && watcher.take_change()).then_some(change)
        })
    }

    /// The editor has written its own files, which is no news.
    pub fn ignore_own_save(&mut self, context: &egui::Context, editor: &Editor) {
        let files = saved_files(&editor.opened);
        self.watchers[Change::Saved as usize] = Some((files.clone(), Watcher::new(context, files)));
    }
}
