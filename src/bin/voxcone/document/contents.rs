//! The fields of a document, which are the keys of a settings file.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use voxcone::{
    bake::MapSettings,
    gi::{Cones, VoxelSettings},
    render::RenderSettings,
    scene::{Camera, Scene, Sky},
    study::{Precision, WorkPlane},
};

use super::{
    area_light::AreaLight,
    daylight::Daylight,
    edits::{self, LightEdit, MaterialEdit},
    film::{FilmSettings, OutputSettings},
    objects::{self, ObjectEdit},
    placement::{self, ModelFile, Placement, is_default},
    settings::Value,
    surroundings::{SkySun, Surroundings},
    view::View,
};

/// The version of the files that are written. Version 1 lacks some keys, and meters the whole picture.
pub const VERSION: i64 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Version(i64);

impl Default for Version {
    fn default() -> Self {
        Self(VERSION)
    }
}

/// What a settings file holds. In memory, paths are as the process would open them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Document {
    pub(super) version: Version,
    /// The first model. Absent when there are only others, or a sculpture.
    pub scene: Option<PathBuf>,
    pub sky: Option<SkyChoice>,
    /// Degrees by which a panorama is turned about +Y, anticlockwise seen from above.
    pub sky_rotation: Option<f32>,
    /// The angular diameter of suns, in degrees, and the radius of lamps, where `lights` gives them none.
    pub sun_size: Option<f32>,
    pub lamp_radius: Option<f32>,
    /// The name of one of the scene's material variants.
    pub variant: Option<String>,
    /// The scene's camera to look through when there is no `view`.
    pub camera: Option<usize>,
    pub clip: Option<usize>,
    /// Seconds into the animation. Absent for the rest pose.
    pub time: Option<f32>,
    /// The points at which a bake makes reflection cubemaps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reflections: Vec<DVec3>,
    pub view: Option<View>,
    /// Of the first model.
    #[serde(skip_serializing_if = "is_default")]
    pub placement: Placement,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<Placement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub area_lights: Vec<AreaLight>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lights: Vec<LightEdit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub materials: Vec<MaterialEdit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<ObjectEdit>,
    pub sculpture: Option<SculpturePlace>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<View>,
    pub surroundings: Surroundings,
    pub daylight: Daylight,
    pub grid: WorkPlane,
    pub measuring: Precision,
    pub bake: MapSettings,
    pub film: FilmSettings,
    pub output: OutputSettings,
    pub voxels: VoxelSettings,
    pub cones: Cones,
    pub picture: RenderSettings,
    pub window: WindowSettings,
    #[serde(skip)]
    pub(super) stopgaps: Vec<Stopgap>,
}

/// A setting that has another value than the one that is saved. See [`Document::as_stopgap`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stopgap {
    pub key: &'static str,
    pub chosen: Value,
    pub used: Value,
}

/// What only the window acts on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WindowSettings {
    /// Frames a second, which the picture's scale is lowered to keep.
    pub frame_rate: Option<u32>,
}

/// A sky in the place of the scene's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "`sky` must be three numbers or the name of a file")]
pub enum SkyChoice {
    Uniform(Vec3),
    Panorama(Panorama),
}

/// A panorama's file, and its light once that has been read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Panorama {
    pub path: PathBuf,
    #[serde(skip)]
    pub(super) sky: Sky,
}

/// Reading the file again is no edit.
impl PartialEq for Panorama {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

/// A sculpture's file, and where its origin stands in the scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SculpturePlace {
    /// Empty until the sculpture has been saved.
    pub file: PathBuf,
    #[serde(default)]
    pub position: DVec3,
}

impl Document {
    /// A document that shows `scene` as its file has it.
    pub fn of(scene: &Path) -> Self {
        Self { scene: Some(scene.to_owned()), ..Self::default() }
    }

    /// The same way of rendering for another scene, without what only suits this one.
    pub fn for_another(&self, scene: &Path) -> Self {
        let (mut voxels, mut cones, mut picture) =
            (self.voxels.clone(), self.cones.clone(), self.picture.clone());
        (voxels.coverage, cones.distance) = Default::default();
        let usual = RenderSettings::default();
        picture = with!(RenderSettings {
            exposure: usual.exposure,
            metering: usual.metering,
            compensation: usual.compensation,
            white_balance: usual.white_balance,
            f_number: usual.f_number,
            focus: usual.focus,
            luminance_range: usual.luminance_range,
            illuminance_range: usual.illuminance_range,
            ..picture
        });
        Self {
            voxels,
            cones,
            picture,
            window: self.window,
            stopgaps: self.stopgaps.clone(),
            ..Self::of(scene)
        }
    }

    /// The sky's file, if it has one.
    pub fn panorama(&self) -> Option<&Path> {
        let Some(SkyChoice::Panorama(panorama)) = &self.sky else { return None };
        Some(&panorama.path)
    }

    /// The files that light it: the panorama and the weather.
    pub fn sky_files(&self) -> impl Iterator<Item = &Path> {
        self.panorama().into_iter().chain(self.daylight.year.as_ref().map(|file| file.path.as_path()))
    }

    /// The first model's file, or else another's.
    pub fn first_file(&self) -> Option<&Path> {
        self.scene.as_deref().or_else(|| Some(&self.models.first()?.file.as_ref()?.path))
    }

    /// By the models' numbers. The first has its place even when there is no such model.
    pub fn placements(&self) -> impl Iterator<Item = &Placement> {
        [&self.placement].into_iter().chain(&self.models)
    }

    pub fn placement_mut(&mut self, model: usize) -> Option<&mut Placement> {
        [&mut self.placement].into_iter().chain(&mut self.models).nth(model)
    }

    /// The number and name of each model.
    pub fn model_names(&self) -> impl Iterator<Item = (usize, String)> {
        let first = self.scene.as_deref().map(|path| (0, placement::stem(path)));
        first.into_iter().chain((1..).zip(self.models.iter().map(|place| place.name.clone())))
    }

    /// Adds a model under a name that no other has, and gives its number.
    pub fn add_model(&mut self, file: ModelFile, place: Placement) -> usize {
        self.add_models([(file, place)]);
        self.models.len()
    }

    pub fn add_models(&mut self, models: impl IntoIterator<Item = (ModelFile, Placement)>) {
        let mut names: placement::Names = self.model_names().map(|(_, name)| name).collect();
        self.models.extend(models.into_iter().map(|(file, place)| {
            let wanted = if place.name.is_empty() { placement::stem(&file.path) } else { place.name.clone() };
            Placement { file: Some(file), name: names.take(&wanted), ..place }
        }));
    }

    /// What has put out the scene's suns, if anything has.
    pub fn replaces_suns(&self) -> Option<&'static str> {
        if self.daylight.site.is_some() {
            Some("daylight")
        } else if self.surroundings.showroom {
            Some("the showroom")
        } else {
            (self.panorama().is_some() && self.surroundings.sky_sun == SkySun::Take).then_some("the panorama")
        }
    }

    /// Whether the two give the same scene from the same models.
    pub fn shows_alike(&self, other: &Self) -> bool {
        let unseen = |document: &Self| Self {
            camera: None,
            view: None,
            views: Vec::new(),
            grid: Default::default(),
            measuring: Default::default(),
            bake: Default::default(),
            reflections: Vec::new(),
            film: FilmSettings {
                hours: document.film.hours,
                duration: document.film.duration,
                ease: document.film.ease,
                ..Default::default()
            },
            output: Default::default(),
            voxels: Default::default(),
            cones: Default::default(),
            picture: Default::default(),
            window: Default::default(),
            stopgaps: Vec::new(),
            ..document.clone()
        };
        unseen(self) == unseen(other)
    }

    /// `own` with the edits made. Whatever they leave alone is still shared with it.
    pub fn apply_to(&self, own: &Scene) -> Scene {
        let mut scene = own.clone();
        let sizes = LightEdit { size: self.sun_size, radius: self.lamp_radius, ..LightEdit::default() };
        edits::apply_to_lights(&self.lights, &sizes, own, &mut scene);
        edits::apply_to_materials(&self.materials, own, &mut scene);
        objects::apply(&self.objects, own, &mut scene);
        self.area_lights.iter().for_each(|light| light.add_to(&mut scene));
        match &self.sky {
            Some(SkyChoice::Uniform(radiance)) => scene.sky = Sky::Uniform(*radiance),
            Some(SkyChoice::Panorama(panorama)) => scene.sky = panorama.sky.clone(),
            None => {}
        }
        scene
    }

    /// The index of the scene's camera of this name or index, unless a saved view has the name.
    pub(super) fn named_camera(&self, scene: &Scene, name: &str) -> Option<usize> {
        let by_index = || name.parse::<usize>().ok().filter(|&index| index < scene.cameras.len());
        let own = scene.cameras.iter().position(|camera| camera.name == name).or_else(by_index);
        own.filter(|_| self.views.iter().all(|view| view.name != name))
    }

    /// The saved view of this name, or else the scene's camera of that name or index.
    pub fn named_view(&self, scene: &Scene, name: &str) -> Option<Camera> {
        let own = || self.named_camera(scene, name).map(|index| scene.cameras[index].clone());
        self.views.iter().find(|view| view.name == name).map(View::camera).or_else(own)
    }

    /// The camera that it chooses in `scene`, if it or the scene has one.
    pub fn camera_in(&self, scene: &Scene) -> Option<Camera> {
        let own = || scene.cameras.get(self.camera.unwrap_or(0)).cloned();
        self.view.as_ref().map(View::camera).or_else(own)
    }
}
