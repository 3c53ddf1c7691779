//! What a command shows: a scene, its light, a moment of its animation and a camera.

mod choice;
mod light;
mod materials;
mod models;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use glam::DVec3;
use voxcone::{
    io::{Inputs, Model},
    scene::{Camera, Projection, Scene},
};

use super::{CliError, allowed::AllowedArgs, console, options::GivenSettings, values};
use crate::document::{self, Opened, View};
use choice::choose;

#[derive(Clone, Debug, Default, Args)]
pub struct StageArgs {
    /// Models, which make one scene: files, or builtin:atrium|cornell|studio|town|town-night. The first may be a
    /// settings file (.toml) [default: builtin:atrium]
    #[arg(value_name = "SCENE", value_hint = ValueHint::FilePath)]
    pub scenes: Vec<PathBuf>,

    /// One of the model's material variants [default: its own materials]
    #[arg(long, value_name = "NAME|INDEX", allow_negative_numbers = true)]
    pub variant: Option<String>,

    #[command(flatten)]
    pub allowed: AllowedArgs,

    #[command(flatten)]
    pub models: models::ModelArgs,

    #[command(flatten)]
    pub materials: materials::MaterialArgs,

    #[command(flatten)]
    pub light: light::LightArgs,

    #[command(flatten)]
    pub settings: GivenSettings<true>,

    /// Saved views or cameras for the camera to fly through, in the film's duration
    #[arg(long, value_name = "NAME,NAME,...", help_heading = "Film", value_delimiter = ',')]
    #[arg(conflicts_with_all = ["eye", "camera"])]
    pub path: Vec<String>,

    /// Where the camera stands; +Y is up
    #[arg(long, value_name = "X,Y,Z", help_heading = "Camera")]
    #[arg(value_parser = values::point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,

    /// What the camera looks at [default with --eye: the scene's centre]
    #[arg(long, value_name = "X,Y,Z", help_heading = "Camera")]
    #[arg(value_parser = values::point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,

    /// The vertical angle of view [default: the file's, or 50]
    #[arg(long, value_name = "DEG", help_heading = "Camera")]
    #[arg(value_parser = values::field_of_view, allow_hyphen_values = true)]
    pub fov: Option<f32>,

    /// One of the file's cameras or saved views [default: the first, or a view that shows the model]
    #[arg(long, value_name = "NAME|INDEX", help_heading = "Camera", allow_negative_numbers = true)]
    pub camera: Option<String>,

    /// Pose the animation at this many seconds; the last key holds [default: the rest pose]
    #[arg(long, value_name = "S", help_heading = "Animation")]
    #[arg(value_parser = values::seconds, allow_hyphen_values = true)]
    pub time: Option<f32>,

    /// The clip to play [default: all if they move different things, or else the first]
    #[arg(long, value_name = "NAME|INDEX", help_heading = "Animation", allow_negative_numbers = true)]
    pub clip: Option<String>,
}

/// A scene that is loaded, lit and posed, and the view of it.
#[derive(Debug)]
pub struct Stage {
    /// With the settings file's edits and the options' lights.
    pub model: Model,
    pub camera: Camera,
    /// Its document holds the options too, but for those of the camera.
    pub opened: Opened,
    /// Every file that was read for it, even one that an option has replaced.
    pub inputs: Inputs,
    /// Whether nothing lit the scene, so that it was given a sun and a sky.
    pub has_default_light: bool,
    /// The camera before a film moves it, and whether one may.
    still: Camera,
    follows_film: bool,
    /// The file's camera that the view follows.
    followed: Option<usize>,
    /// What the options change about that camera.
    target: Option<DVec3>,
    fov: Option<f32>,
}

impl StageArgs {
    /// Loads the scene and prints its warnings. `aspect` is the image's width over its height.
    pub fn load(&self, aspect: f32) -> Result<Stage, CliError> {
        self.arrange(self.open()?, aspect, Opened::light_if_dark, Opened::framing)
    }

    /// The same, but a lone object that no option lights or looks at stands in the showroom.
    pub fn load_for_picture(&self, aspect: f32) -> Result<Stage, CliError> {
        let light = if self.eye.is_none() { self.first_light() } else { Opened::light_if_dark };
        self.arrange(self.open()?, aspect, light, Opened::framing)
    }

    /// A lone object that no option lights stands in the showroom, and a building is seen from within.
    pub fn load_for_window(&self, aspect: f32) -> Result<Stage, CliError> {
        self.arrange(self.open()?, aspect, self.first_light(), Opened::first_view)
    }

    fn first_light(&self) -> fn(&mut Opened) {
        if self.light.is_given(&self.settings) {
            Opened::light_if_dark
        } else {
            Opened::light_for_a_first_look
        }
    }

    fn open(&self) -> Result<Opened, CliError> {
        if self.eye.is_some() && self.eye == self.target {
            return Err(CliError::Usage("--eye and --target must be different points".into()));
        }
        let (path, others) = self
            .scenes
            .split_first()
            .map_or((Path::new(document::DEFAULT_SCENE), &[][..]), |(first, others)| (first, others));
        if let Some(late) = others.iter().find(|path| document::is_settings_file(path)) {
            return Err(CliError::Usage(format!(
                "{} is a settings file, which can only be the first SCENE",
                late.display()
            )));
        }
        let opened = Opened::open_all(path, others, &self.allowed.folders()?).map_err(|error| {
            match document::builtin_name(&error.path) {
                Some(_) => CliError::Usage(error.to_string()),
                None => error.into(),
            }
        })?;
        opened.model.warnings.iter().for_each(console::warn);
        Ok(opened)
    }

    /// Applies every option but SCENE. They override what a settings file says.
    fn arrange(
        &self,
        mut opened: Opened,
        aspect: f32,
        light_by_default: fn(&mut Opened),
        view_by_default: fn(&Opened, Option<f32>, f32) -> Camera,
    ) -> Result<Stage, CliError> {
        let mut inputs = opened.inputs();
        if let Some(wanted) = &self.variant {
            let names = opened.model.variants.names();
            opened.document.variant = Some(names[choose("variant", "variant", wanted, names)?].clone());
            // Whether the scene is dark depends on its materials.
            opened.update();
        }
        self.models.apply(&mut opened.document)?;
        self.materials.apply(&mut opened)?;
        self.settings.apply(&mut opened.document);
        self.light.apply(&mut opened, &self.settings)?;
        inputs.add(opened.document.sky_files());
        let lights = opened.document.lights.len();
        light_by_default(&mut opened);
        let has_default_light = opened.document.lights.len() > lights;
        self.choose_moment_and_views(&mut opened)?;
        opened.update();
        opened.shut_in_lamps().iter().for_each(console::warn);

        let (document, model) =
            (&opened.document, with!(Model { scene: opened.scene(), ..opened.model.clone() }));
        let follows = self.eye.is_none() && document.view.is_none() && !model.scene.cameras.is_empty();
        let camera = match self.eye {
            Some(eye) => {
                let target = self.target.unwrap_or(model.scene.subject_bounds().center());
                Camera::look_at(eye, target, self.fov.unwrap_or(Camera::DEFAULT_FOV))
            }
            None => {
                document.camera_in(&model.scene).unwrap_or_else(|| view_by_default(&opened, self.fov, aspect))
            }
        };
        let mut stage = Stage {
            followed: follows.then(|| document.camera.unwrap_or(0)),
            follows_film: self.time.is_some(),
            still: camera.clone(),
            model,
            camera,
            opened,
            inputs,
            has_default_light,
            target: self.target,
            fov: self.fov,
        };
        stage.aim();
        Ok(stage)
    }

    fn choose_moment_and_views(&self, Opened { document, model, .. }: &mut Opened) -> Result<(), CliError> {
        let clips: Vec<_> = model.animation.clips().iter().map(|clip| clip.name()).collect();
        let clip = self.clip.as_ref().map(|wanted| choose("clip", "clip", wanted, &clips)).transpose()?;
        document.clip = clip.or(document.clip);
        document.time = self.time.or(clip.map(|_| 0.0)).or(document.time);
        let (own, saved) = (&model.scene.cameras, &document.views);
        let names: Vec<_> =
            own.iter().map(|camera| &camera.name).chain(saved.iter().map(|view| &view.name)).collect();
        if let Some(wanted) = &self.camera {
            let index = choose("camera", "camera", wanted, &names)?;
            document.view = index.checked_sub(own.len()).map(|index| saved[index].clone());
            document.camera = (index < own.len()).then_some(index);
        }
        if !self.path.is_empty() || self.eye.is_some() || self.camera.is_some() {
            let stop = |wanted: &String| {
                let index = choose("path", "camera", wanted, &names)?;
                Ok(if names[index].is_empty() { index.to_string() } else { names[index].clone() })
            };
            document.film.path = self.path.iter().map(stop).collect::<Result<_, CliError>>()?;
        }
        Ok(())
    }
}

impl Stage {
    /// Poses the scene at another time. The camera moves too, if it is the file's or the film's.
    pub fn pose(&mut self, seconds: f32) {
        (self.opened.document.time, self.follows_film) = (Some(seconds), true);
        self.opened.update();
        self.model.scene = self.opened.scene();
        self.aim();
    }

    pub fn posed(&mut self, seconds: f32) -> (Scene, Camera) {
        self.pose(seconds);
        (self.model.scene.clone(), self.camera.clone())
    }

    /// Everything as a document that can be edited further, the camera included.
    pub fn into_opened(mut self) -> Opened {
        let (document, scene) = (&mut self.opened.document, &self.model.scene);
        if document.camera_in(scene).as_ref() != Some(&self.still) {
            let distance =
                self.still.position.distance(self.target.unwrap_or(scene.subject_bounds().center()));
            let distance = if distance.is_normal() { distance } else { 1.0 };
            (document.view, document.camera) = (Some(View::of(&self.still, distance)), None);
        }
        self.opened
    }

    fn aim(&mut self) {
        let (target, fov) = (self.target, self.fov);
        let adjusted = |mut camera: Camera| {
            if let Some(target) = target {
                camera.rotation = Camera::look_at(camera.position, target, Camera::DEFAULT_FOV).rotation;
            }
            with!(Camera {
                projection: fov.map_or(camera.projection, |fov| Projection::Perspective { fov }),
                ..camera
            })
        };
        self.still = adjusted(
            self.followed
                .and_then(|index| self.model.scene.cameras.get(index))
                .unwrap_or(&self.still)
                .clone(),
        );
        let view = self.opened.document.view.as_ref().filter(|view| view.eye == self.still.position);
        let filmed =
            || adjusted(self.opened.film_camera(self.still.clone(), target.or(view.map(|view| view.target))));
        self.camera = if self.follows_film { filmed() } else { self.still.clone() };
    }
}
