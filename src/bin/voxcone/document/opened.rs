//! A document with everything that it names loaded.

use std::{
    cell::RefCell,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::DAffine3;
use voxcone::{
    io::{self, AllowedFolders, Cause, Inputs, LoadError, Model},
    scene::{Animation, Id, Object, Scene, Sheets, Sky, builtin},
    sculpt::{Sculpture, SculptureView},
};

use super::{
    assembly::Assembly,
    contents::{Document, Panorama, SkyChoice},
    daylight::WeatherFile,
    edits::LightEdit,
    paths::{builtin_name, is_settings_file},
    placement::ModelFile,
    surroundings::MadeSky,
};

#[derive(Debug)]
pub struct Opened {
    pub document: Document,
    /// The settings file that the document was read from.
    pub file: Option<PathBuf>,
    /// All the models as one, in its pose and with the sculpture, but neither placed nor edited.
    pub model: Model,
    pub sculpture: Option<Sculpture>,
    sculpture_view: SculptureView,
    /// The first model as it was read, and whether `model` holds it.
    pub(super) first: Arc<Model>,
    has_first: bool,
    pub(super) assembly: Assembly,
    /// All the models in their rest pose.
    pub(super) rest: Scene,
    /// Kept here and not in the document, since every step of undo would hold a panorama of its own.
    pub(super) sky: RefCell<Option<MadeSky>>,
    pub(super) sheets: RefCell<Sheets>,
}

impl Opened {
    /// Opens a settings file, a scene file or a built-in scene.
    #[cfg(test)]
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        Self::open_all(path, &[], &AllowedFolders::default())
    }

    /// Opens a settings file, a scene file or a built-in scene, with more models beside it.
    pub fn open_all(path: &Path, others: &[PathBuf], allowed: &AllowedFolders) -> Result<Self, LoadError> {
        let file = is_settings_file(path).then(|| path.to_owned());
        let mut document = if file.is_some() { Document::read(path)? } else { Document::of(path) };
        let unread = |path: &PathBuf| ModelFile { path: path.clone(), model: Arc::default() };
        document.add_models(others.iter().map(|path| (unread(path), Default::default())));
        Ok(Self { file, ..Self::load(document, allowed)? })
    }

    /// Loads the models, the panorama and the sculpture that `document` names.
    pub fn load(mut document: Document, allowed: &AllowedFolders) -> Result<Self, LoadError> {
        let model = document.read_sources(allowed)?;
        let sculpture =
            document.sculpture.as_ref().map(|place| io::load_sculpture(&place.file)).transpose()?;
        let mut opened = Self { sculpture, ..Self::new(document, model) };
        opened.update();
        Ok(opened)
    }

    /// Warns of, and does without, whatever `document` wants and the models lack.
    pub fn new(document: Document, first: Model) -> Self {
        Self::assembled(document, Arc::new(first), true)
    }

    fn assembled(mut document: Document, first: Arc<Model>, has_first: bool) -> Self {
        let mut model = if has_first { Model::clone(&first) } else { Model::default() };
        let assembly = Assembly::new(&mut model, &document.models);
        model.warnings.extend(document.unmatched(&model.scene));
        model.warnings.extend(document.daylight.year.as_ref().and_then(|file| file.climate.warning()));
        if let Some(camera) = document.camera.take_if(|camera| *camera >= model.scene.cameras.len()) {
            model.warnings.push(format!("the scene has no camera {camera}"));
        }
        if let Some(clip) = document.clip.take_if(|clip| *clip >= model.animation.clips().len()) {
            model.warnings.push(format!("the scene has no clip {clip}"));
        }
        if let Some(variant) = document.variant.take_if(|name| !model.variants.names().contains(name)) {
            model.warnings.push(format!("the scene has no variant '{variant}'"));
        }
        let lost = document.film.path.iter().filter(|name| document.named_view(&model.scene, name).is_none());
        model.warnings.extend(
            lost.map(|name| format!("there is no view '{name}' for the film's path")).collect::<Vec<_>>(),
        );
        let sculpture_view = SculptureView::new(DAffine3::IDENTITY);
        let (rest, sky) = (model.scene.clone(), RefCell::default());
        Self {
            document,
            file: None,
            model,
            sculpture: None,
            sculpture_view,
            first,
            has_first,
            assembly,
            rest,
            sky,
            sheets: RefCell::default(),
        }
    }

    /// Keeps the document and the sculpture, for a first model that was read again.
    pub fn replace_model(&mut self, first: Model) {
        self.assemble(Arc::new(first));
    }

    fn assemble(&mut self, first: Arc<Model>) {
        let has_first = self.document.scene.is_some();
        let fresh = Self::assembled(std::mem::take(&mut self.document), first, has_first);
        *self = Self {
            file: self.file.take(),
            sculpture: self.sculpture.take(),
            sky: self.sky.take().into(),
            ..fresh
        };
    }

    /// Another that can be posed by itself.
    pub fn duplicate(&self) -> Self {
        Self {
            sculpture: self.sculpture.clone(),
            ..Self::assembled(self.document.clone(), self.first.clone(), self.has_first)
        }
    }

    /// The files of its models and its sky, which nothing is to be saved over.
    pub fn sources(&self) -> Inputs {
        let mut inputs = Inputs::default();
        let others = self.document.models.iter().filter_map(|place| Some(&place.file.as_ref()?.model));
        others.chain([&self.first]).for_each(|model| inputs.add_model(model));
        inputs.add(self.document.sky_files());
        inputs
    }

    /// Its sources, its settings file and its sculpture's.
    #[cfg(not(target_family = "wasm"))]
    pub fn inputs(&self) -> Inputs {
        let mut inputs = self.sources();
        inputs.add(self.file.iter().chain(self.document.sculpture.as_ref().map(|place| &place.file)));
        inputs
    }

    /// The number of the model that an object came with.
    pub fn owner(&self, object: Id<Object>) -> Option<usize> {
        self.assembly.owner(object)
    }

    pub fn objects_of(&self, model: usize) -> &[Id<Object>] {
        self.assembly.members.get(model).map_or(&[], |member| &member.objects)
    }

    pub fn is_sculpted(&self, object: Id<Object>) -> bool {
        self.owner(object).is_none() && self.model.scene.objects.get(object).is_some()
    }

    /// Brings the list of models, their variant and pose, and the sculpture up to date.
    pub fn update(&mut self) {
        let was_removed = self.document.scene.is_none() && !self.document.models.is_empty();
        let has_other_first = if self.has_first { was_removed } else { self.document.scene.is_some() };
        if has_other_first || !self.assembly.holds(&self.document.models) {
            self.assemble(self.first.clone());
        }
        let (Model { scene, animation, variants, .. }, document) = (&mut self.model, &self.document);
        variants.apply(scene, document.variant.as_deref());
        // An index past the last clip gives the rest pose.
        let clip = if document.time.is_some() { document.clip } else { Some(animation.clips().len()) };
        animation.pose(scene, clip, document.time.unwrap_or(0.0));
        self.assembly.pose(scene, document.variant.as_deref(), document.time);
        match (&self.sculpture, &document.sculpture) {
            (Some(sculpture), Some(place)) => {
                self.sculpture_view.set_transform(DAffine3::from_translation(place.position));
                self.sculpture_view.update(sculpture, scene);
            }
            _ => self.sculpture_view.remove(scene),
        }
    }

    /// `models` with each in its place, which is what the document's edits apply to.
    pub fn placed(&self, models: &Scene) -> Scene {
        let mut placed = models.clone();
        self.assembly.place(&mut placed, self.document.placements());
        placed
    }

    /// Placed and edited, but with nothing around it.
    pub fn subject(&self) -> Scene {
        self.document.apply_to(&self.placed(&self.model.scene))
    }

    /// Gives a scene that has no light the default sun and sky, as edits that can be changed.
    pub fn light_if_dark(&mut self) {
        let document = &self.document;
        if document.sky.is_some()
            || !document.lights.is_empty()
            || !document.area_lights.is_empty()
            || document.replaces_suns().is_some()
        {
            return;
        }
        let mut lit = self.placed(&self.model.scene);
        if lit.light_if_dark()
            && self.subject().light_if_dark()
            && let Sky::Uniform(radiance) = lit.sky
        {
            self.document.lights.extend(lit.lights.iter().map(|(_, light)| LightEdit::from(light)));
            self.document.sky = Some(SkyChoice::Uniform(radiance));
        }
    }
}

impl Document {
    /// Reads the panorama, the weather and the further models into it, each file once, and gives the first model.
    pub fn read_sources(&mut self, allowed: &AllowedFolders) -> Result<Model, LoadError> {
        let first =
            self.scene.as_deref().map(|path| load_model(path, allowed)).transpose()?.unwrap_or_default();
        let mut read: HashMap<_, _> =
            self.scene.iter().map(|path| (path.clone(), Arc::new(first.clone()))).collect();
        for file in self.models.iter_mut().filter_map(|place| place.file.as_mut()) {
            *file = match read.get(&file.path) {
                Some(model) => ModelFile { path: file.path.clone(), model: model.clone() },
                None => ModelFile::load(&file.path, allowed)?,
            };
            read.insert(file.path.clone(), file.model.clone());
        }
        if let Some(SkyChoice::Panorama(panorama)) = &mut self.sky {
            *panorama = Panorama::load(&panorama.path)?;
        }
        if let Some(file) = &mut self.daylight.year {
            *file = WeatherFile::load(&file.path)?;
        }
        Ok(first)
    }

    /// Takes what `fresh` has read of the files that both name.
    pub fn take_sources(&mut self, fresh: &Self) {
        if self.panorama().is_some() && self.panorama() == fresh.panorama() {
            self.sky.clone_from(&fresh.sky);
        }
        if self.daylight.year == fresh.daylight.year {
            self.daylight.year.clone_from(&fresh.daylight.year);
        }
        let files: HashMap<_, _> = fresh
            .models
            .iter()
            .filter_map(|place| place.file.as_ref())
            .map(|file| (&file.path, &file.model))
            .collect();
        for file in self.models.iter_mut().filter_map(|place| place.file.as_mut()) {
            file.model = files.get(&file.path).map_or(&file.model, |&model| model).clone();
        }
    }
}

impl ModelFile {
    pub fn load(path: &Path, allowed: &AllowedFolders) -> Result<Self, LoadError> {
        Ok(Self { path: path.to_owned(), model: Arc::new(load_model(path, allowed)?) })
    }
}

impl Panorama {
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        Ok(Self { path: path.to_owned(), sky: Sky::Map(Arc::new(io::load_sky(path)?)) })
    }
}

/// Reads a scene file, or makes a built-in scene.
fn load_model(path: &Path, allowed: &AllowedFolders) -> Result<Model, LoadError> {
    let (scene, animation) = match builtin_name(path) {
        None => return io::load_allowing(path, allowed),
        Some("atrium") => builtin::animated_atrium(),
        Some("cornell") => (builtin::cornell_box(), Animation::default()),
        Some("town") => (builtin::town(), Animation::default()),
        Some("studio") => (builtin::studio(), Animation::default()),
        Some("town-night") => (builtin::town_at_night(), Animation::default()),
        Some(_) => {
            let advice = "there is no such scene; try builtin:atrium, builtin:cornell, builtin:studio, builtin:town or builtin:town-night";
            return Err(LoadError::new(path, Cause::Unsupported(advice.into())));
        }
    };
    Ok(with!(Model { triangles: scene.triangle_count(), scene, animation, ..Model::default() }))
}
