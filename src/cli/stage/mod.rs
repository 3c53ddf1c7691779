//! What a command shows: a scene, its light, a moment of its animation and a camera.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use clap::{
    Args, ValueHint,
    builder::{PathBufValueParser, TypedValueParser},
};
use glam::DVec3;

use super::{
    CliError, console,
    values::{self, SkySource},
};
use crate::{
    document::{self, Document, LightEdit, Opened, Panorama, SkyChoice, View},
    io::Model,
    scene::{Bounds, Camera, Light, Projection},
};

/// How many steps of an animation are examined to find the room that it needs.
const SWEEP_STEPS: u16 = 16;

#[derive(Clone, Debug, Default, Args)]
pub struct StageArgs {
    /// A scene file, a settings file (.toml), or builtin:atrium|cornell|studio|town|town-night [default: builtin:atrium]
    #[arg(value_hint = ValueHint::FilePath)]
    pub scene: Option<PathBuf>,

    /// One of the model's material variants [default: its own materials]
    #[arg(long, value_name = "NAME|INDEX", allow_negative_numbers = true)]
    pub variant: Option<String>,

    /// Radiance from outside the scene, in cd/m², or a panorama
    #[arg(long, value_name = "R,G,B|FILE.hdr", help_heading = "Light", allow_hyphen_values = true)]
    #[arg(value_parser = PathBufValueParser::new().try_map(values::sky), value_hint = ValueHint::FilePath)]
    pub sky: Option<SkySource>,

    /// Turn a panorama about +Y, anticlockwise seen from above [default: 0]
    #[arg(long, value_name = "DEG", help_heading = "Light")]
    #[arg(value_parser = values::degrees, allow_hyphen_values = true)]
    pub sky_rotation: Option<f32>,

    /// Add a white directional light; X,Y,Z points towards it. May be repeated
    #[arg(long, value_name = "X,Y,Z,LUX", help_heading = "Light")]
    #[arg(value_parser = values::sun, allow_hyphen_values = true)]
    pub sun: Vec<Light>,

    /// The angular diameter of every sun, for soft shadows [default: 0.53]
    #[arg(long, value_name = "DEG", help_heading = "Light")]
    #[arg(value_parser = values::sun_size, allow_hyphen_values = true)]
    pub sun_size: Option<f32>,

    /// Point and spot lights are balls of this radius, in the scene's units [default: 0]
    #[arg(long, value_name = "R", help_heading = "Light")]
    #[arg(value_parser = values::radius, allow_hyphen_values = true)]
    pub lamp_radius: Option<f32>,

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
    /// The chosen clip, as [`crate::scene::Animation::pose`] takes it.
    pub clip: Option<usize>,
    /// Its document holds the options too, but for those of the camera.
    opened: Opened,
    /// The file's camera that the view follows.
    followed: Option<usize>,
    /// What the options change about that camera.
    target: Option<DVec3>,
    fov: Option<f32>,
}

impl StageArgs {
    /// Loads the scene and prints its warnings. `aspect` is the image's width over its height.
    pub fn load(&self, aspect: f32) -> Result<Stage, CliError> {
        if self.eye.is_some() && self.eye == self.target {
            return Err(CliError::Usage("--eye and --target must be different points".into()));
        }
        let path = self.scene.as_deref().unwrap_or(Path::new(document::DEFAULT_SCENE));
        let opened = Opened::open(path).map_err(|error| match document::builtin_name(path) {
            Some(_) => CliError::Usage(error.to_string()),
            None => error.into(),
        })?;
        opened.model.warnings.iter().for_each(console::warn);
        self.arrange(opened, aspect)
    }

    /// Applies every option but SCENE. They come before what a settings file says.
    fn arrange(&self, mut opened: Opened, aspect: f32) -> Result<Stage, CliError> {
        if let Some(wanted) = &self.variant {
            let names: Vec<_> = opened.model.variants.names().iter().map(String::as_str).collect();
            opened.document.variant = Some(names[choose("variant", wanted, &names)?].to_owned());
            // Whether the scene is dark depends on its materials.
            opened.update();
        }
        self.light(&mut opened)?;
        let Opened { document, model, .. } = &mut opened;
        let clips: Vec<_> = model.animation.clips().iter().map(|clip| clip.name()).collect();
        let clip = self.clip.as_ref().map(|wanted| choose("clip", wanted, &clips)).transpose()?;
        document.clip = clip.or(document.clip);
        document.time = self.time.or(clip.map(|_| 0.0)).or(document.time);
        if let Some(wanted) = &self.camera {
            let (own, saved) = (&model.scene.cameras, &document.views);
            let names = own
                .iter()
                .map(|camera| camera.name.as_str())
                .chain(saved.iter().map(|view| view.name.as_str()));
            let index = choose("camera", wanted, &names.collect::<Vec<_>>())?;
            document.view = index.checked_sub(own.len()).map(|index| saved[index].clone());
            document.camera = (index < own.len()).then_some(index);
        }
        opened.update();

        let (document, model) = (&opened.document, Model { scene: opened.scene(), ..opened.model.clone() });
        let follows = self.eye.is_none() && document.view.is_none() && !model.scene.cameras.is_empty();
        let fov = self.fov.unwrap_or(Camera::DEFAULT_FOV);
        let camera = match (self.eye, document.camera_in(&model.scene)) {
            (Some(eye), _) => Camera::look_at(eye, self.target.unwrap_or(model.scene.bounds().center()), fov),
            (None, Some(camera)) => camera,
            (None, None) if document.time.is_none() => Camera::framing(&model.scene, fov, aspect),
            (None, None) => Camera::framing_bounds(&model.scene, swept_bounds(&opened), fov, aspect),
        };
        let (clip, followed) = (document.clip, follows.then(|| document.camera.unwrap_or(0)));
        let mut stage = Stage { model, camera, clip, opened, followed, target: self.target, fov: self.fov };
        stage.aim();
        Ok(stage)
    }

    fn light(&self, opened: &mut Opened) -> Result<(), CliError> {
        match &self.sky {
            Some(SkySource::Uniform(radiance)) => opened.document.sky = Some(SkyChoice::Uniform(*radiance)),
            Some(SkySource::File(path)) => {
                opened.document.sky = Some(SkyChoice::Panorama(Panorama::load(path)?))
            }
            None => {}
        }
        if self.sky_rotation.is_some() && opened.document.panorama().is_none() {
            return Err(CliError::Usage("--sky-rotation needs a panorama; give one with --sky".into()));
        }
        opened.document.sky_rotation = self.sky_rotation.or(opened.document.sky_rotation);
        opened.document.sun_size = self.sun_size.or(opened.document.sun_size);
        opened.document.lamp_radius = self.lamp_radius.or(opened.document.lamp_radius);
        for light in &mut opened.document.lights {
            light.size = light.size.filter(|_| self.sun_size.is_none());
            light.radius = light.radius.filter(|_| self.lamp_radius.is_none());
        }
        opened.document.lights.extend(self.sun.iter().map(LightEdit::from));
        opened.light_if_dark();
        Ok(())
    }
}

impl Stage {
    /// The settings file, or the defaults for a scene that came without one.
    pub fn document(&self) -> &Document {
        &self.opened.document
    }

    /// Poses the scene at another time. The camera moves too, if it is one of the file's.
    pub fn pose(&mut self, seconds: f32) {
        self.opened.document.time = Some(seconds);
        self.opened.update();
        self.model.scene = self.opened.scene();
        self.aim();
    }

    /// Everything as a document that can be edited further, the camera included.
    pub fn into_opened(mut self) -> Opened {
        let (document, scene) = (&mut self.opened.document, &self.model.scene);
        if document.camera_in(scene).as_ref() != Some(&self.camera) {
            let distance = self.camera.position.distance(self.target.unwrap_or(scene.bounds().center()));
            let distance = if distance.is_normal() { distance } else { 1.0 };
            (document.view, document.camera) = (Some(View::of(&self.camera, distance)), None);
        }
        self.opened
    }

    fn aim(&mut self) {
        if let Some(camera) = self.followed.and_then(|index| self.model.scene.cameras.get(index)) {
            self.camera = camera.clone();
        }
        if let Some(target) = self.target {
            self.camera.rotation =
                Camera::look_at(self.camera.position, target, Camera::DEFAULT_FOV).rotation;
        }
        if let Some(fov) = self.fov {
            self.camera.projection = Projection::Perspective { fov };
        }
    }
}

/// Finds what `--camera`, `--clip` or `--variant` names. A name wins over an index that is spelled the same.
fn choose(option: &str, wanted: &str, names: &[&str]) -> Result<usize, CliError> {
    const LISTED: usize = 12;
    let by_index = wanted.parse().ok().filter(|&index: &usize| index < names.len());
    names.iter().position(|&name| name == wanted).or(by_index).ok_or_else(|| {
        let listed = names.iter().take(LISTED).enumerate().map(|(index, name)| format!("{index} '{name}'"));
        let more = (names.len() > LISTED).then(|| format!("and {} more", names.len() - LISTED));
        let known = listed.chain(more).collect::<Vec<_>>().join(", ");
        let known = if names.is_empty() { "none" } else { &known };
        CliError::Usage(format!("--{option} '{wanted}' is not one of the scene's {option}s; it has {known}"))
    })
}

/// The room that a clip takes from start to end, so that one view serves every `--time`.
fn swept_bounds(Opened { document, model, .. }: &Opened) -> Bounds {
    let clip = document.clip;
    let (mut scene, duration) = (model.scene.clone(), model.animation.duration(clip));
    (0..=SWEEP_STEPS).fold(Bounds::EMPTY, |bounds, step| {
        model.animation.pose(&mut scene, clip, duration * f32::from(step) / f32::from(SWEEP_STEPS));
        bounds.union(document.apply_to(&scene).bounds())
    })
}
