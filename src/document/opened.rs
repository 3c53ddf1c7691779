//! A document with everything that it names loaded.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::DAffine3;

use super::{Document, LightEdit, Panorama, SkyChoice, builtin_name, is_settings_file};
use crate::{
    io::{self, Cause, LoadError, Model},
    scene::{Animation, Id, Object, Scene, Sky, builtin},
    sculpt::{Sculpture, SculptureView},
};

#[derive(Debug)]
pub struct Opened {
    pub document: Document,
    /// The settings file that the document was read from.
    pub file: Option<PathBuf>,
    /// The scene without the document's edits, but with its sculpture and in its pose.
    pub model: Model,
    pub sculpture: Option<Sculpture>,
    sculpture_view: SculptureView,
    own_objects: usize,
    turned_sky: Option<TurnedSky>,
}

/// Kept here and not in the document, since every step of undo would hold a panorama of its own.
#[derive(Debug)]
struct TurnedSky {
    source: Sky,
    degrees: f32,
    sky: Sky,
}

impl Opened {
    /// Opens a settings file, a scene file or a built-in scene.
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        if !is_settings_file(path) {
            return Self::load(Document::of(path));
        }
        Ok(Self { file: Some(path.to_owned()), ..Self::load(Document::read(path)?)? })
    }

    /// Loads the scene, the panorama and the sculpture that `document` names.
    pub fn load(mut document: Document) -> Result<Self, LoadError> {
        let model = document.scene.as_deref().map(load_model).transpose()?.unwrap_or_default();
        if let Some(SkyChoice::Panorama(panorama)) = &mut document.sky {
            *panorama = Panorama::load(&panorama.path)?;
        }
        let sculpture =
            document.sculpture.as_ref().map(|place| io::load_sculpture(&place.file)).transpose()?;
        let mut opened = Self { sculpture, ..Self::new(document, model) };
        opened.update();
        Ok(opened)
    }

    /// Warns of, and does without, whatever `document` wants and `model` lacks.
    pub fn new(mut document: Document, mut model: Model) -> Self {
        model.warnings.extend(document.unmatched(&model.scene));
        if let Some(camera) = document.camera.take_if(|camera| *camera >= model.scene.cameras.len()) {
            model.warnings.push(format!("the scene has no camera {camera}"));
        }
        if let Some(clip) = document.clip.take_if(|clip| *clip >= model.animation.clips().len()) {
            model.warnings.push(format!("the scene has no clip {clip}"));
        }
        if let Some(variant) = document.variant.take_if(|name| !model.variants.names().contains(name)) {
            model.warnings.push(format!("the scene has no variant '{variant}'"));
        }
        let sculpture_view = SculptureView::new(DAffine3::IDENTITY);
        Self {
            own_objects: model.scene.objects.len(),
            document,
            file: None,
            model,
            sculpture: None,
            sculpture_view,
            turned_sky: None,
        }
    }

    /// Keeps the document and the sculpture, for a scene that was read again.
    pub fn replace_model(&mut self, model: Model) {
        let fresh = Self::new(std::mem::take(&mut self.document), model);
        *self = Self { file: self.file.take(), sculpture: self.sculpture.take(), ..fresh };
    }

    /// Whether an object is part of the sculpture, whose objects come after the scene's own.
    pub fn is_sculpted(&self, object: Id<Object>) -> bool {
        object.index() >= self.own_objects
    }

    /// Brings the model's variant, pose and sculpture up to date, and the sky's rotation.
    pub fn update(&mut self) {
        self.turn_sky();
        let Model { scene, animation, variants, .. } = &mut self.model;
        variants.apply(scene, self.document.variant.as_deref());
        let clip =
            if self.document.time.is_some() { self.document.clip } else { Some(animation.clips().len()) };
        animation.pose(scene, clip, self.document.time.unwrap_or(0.0));
        match (&self.sculpture, &self.document.sculpture) {
            (Some(sculpture), Some(place)) => {
                self.sculpture_view.set_transform(DAffine3::from_translation(place.position));
                self.sculpture_view.update(sculpture, scene);
            }
            _ => self.sculpture_view.remove(scene),
        }
    }

    fn turn_sky(&mut self) {
        let earlier = self.turned_sky.take();
        if let Some(SkyChoice::Panorama(Panorama { sky: source @ Sky::Map(map), .. })) = &self.document.sky
            && let Some(degrees) = self.document.sky_rotation
        {
            let turn = || TurnedSky {
                source: source.clone(),
                degrees,
                sky: Sky::Map(Arc::new(map.rotated(degrees))),
            };
            let kept = earlier.filter(|turned| turned.source == *source && turned.degrees == degrees);
            self.turned_sky = Some(kept.unwrap_or_else(turn));
        }
    }

    /// What is to be drawn.
    pub fn scene(&self) -> Scene {
        let mut scene = self.document.apply_to(&self.model.scene);
        if let Some(turned) = self.turned_sky.as_ref().filter(|turned| turned.source == scene.sky) {
            scene.sky = turned.sky.clone();
        }
        scene
    }

    /// Gives a scene that has no light the default sun and sky, as edits that can be changed.
    pub fn light_if_dark(&mut self) {
        if self.document.sky.is_some() || !self.document.lights.is_empty() {
            return;
        }
        let mut lit = self.model.scene.clone();
        if lit.light_if_dark()
            && self.scene().light_if_dark()
            && let Sky::Uniform(radiance) = lit.sky
        {
            self.document.lights.extend(lit.lights.iter().map(|(_, light)| LightEdit::from(light)));
            self.document.sky = Some(SkyChoice::Uniform(radiance));
        }
    }
}

impl Panorama {
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        Ok(Self { path: path.to_owned(), sky: Sky::Map(Arc::new(io::load_sky(path)?)) })
    }
}

/// Reads a scene file, or makes a built-in scene.
pub fn load_model(path: &Path) -> Result<Model, LoadError> {
    let (scene, animation) = match builtin_name(path) {
        None => return io::load(path),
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
    Ok(Model { triangles: scene.triangle_count(), scene, animation, ..Model::default() })
}
