use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    edits::{self, LightEdit, MaterialEdit, ObjectEdit},
    view::View,
};
use crate::{
    gi::{Cones, VoxelSettings},
    render::RenderSettings,
    scene::{Camera, Scene, Sky},
};

pub const VERSION: i64 = 1;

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
    /// Absent when there is only a sculpture.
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
    pub view: Option<View>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lights: Vec<LightEdit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub materials: Vec<MaterialEdit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<ObjectEdit>,
    pub sculpture: Option<SculpturePlace>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<View>,
    pub voxels: VoxelSettings,
    pub cones: Cones,
    pub picture: RenderSettings,
    pub window: WindowSettings,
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
    /// Changes nothing about `scene`.
    pub fn of(scene: &Path) -> Self {
        Self { scene: Some(scene.to_owned()), ..Self::default() }
    }

    /// The same way of rendering for another scene, without what only suits this one.
    pub fn for_another(&self, scene: &Path) -> Self {
        let (mut voxels, mut cones, mut picture) =
            (self.voxels.clone(), self.cones.clone(), self.picture.clone());
        (voxels.coverage, cones.distance, picture.exposure) = Default::default();
        Self { voxels, cones, picture, window: self.window, ..Self::of(scene) }
    }

    /// The sky's file, if it has one.
    pub fn panorama(&self) -> Option<&Path> {
        let Some(SkyChoice::Panorama(panorama)) = &self.sky else { return None };
        Some(&panorama.path)
    }

    /// `own` with the edits made. Whatever they leave alone is still shared with it.
    pub fn apply_to(&self, own: &Scene) -> Scene {
        let mut scene = own.clone();
        let sizes = LightEdit { size: self.sun_size, radius: self.lamp_radius, ..LightEdit::default() };
        edits::apply_to_lights(&self.lights, &sizes, own, &mut scene);
        edits::apply_to_materials(&self.materials, own, &mut scene);
        edits::apply_to_objects(&self.objects, own, &mut scene);
        match &self.sky {
            Some(SkyChoice::Uniform(radiance)) => scene.sky = Sky::Uniform(*radiance),
            Some(SkyChoice::Panorama(panorama)) => scene.sky = panorama.sky.clone(),
            None => {}
        }
        scene
    }

    /// The camera that it chooses in `scene`, if it or the scene has one.
    pub fn camera_in(&self, scene: &Scene) -> Option<Camera> {
        let own = || scene.cameras.get(self.camera.unwrap_or(0)).cloned();
        self.view.as_ref().map(View::camera).or_else(own)
    }
}
