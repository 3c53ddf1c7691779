//! What a command shows: a scene, its light, a moment of its animation and a camera.

#[cfg(test)]
mod tests;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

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
    io::{self, Model},
    scene::{Animation, Bounds, Camera, Light, Projection, Sky, builtin},
};

/// How many steps of an animation are examined to find the room that it needs.
const SWEEP_STEPS: u16 = 16;

#[derive(Clone, Debug, Default, Args)]
pub struct StageArgs {
    /// A scene file, builtin:atrium or builtin:cornell [default: builtin:atrium]
    #[arg(value_hint = ValueHint::FilePath)]
    pub scene: Option<PathBuf>,

    /// Radiance from outside the scene, in cd/m², or a panorama
    #[arg(long, value_name = "R,G,B|FILE.hdr", help_heading = "Light", allow_hyphen_values = true)]
    #[arg(value_parser = PathBufValueParser::new().try_map(values::sky), value_hint = ValueHint::FilePath)]
    pub sky: Option<SkySource>,

    /// Add a white directional light; X,Y,Z points towards it. May be repeated
    #[arg(long, value_name = "X,Y,Z,LUX", help_heading = "Light")]
    #[arg(value_parser = values::sun, allow_hyphen_values = true)]
    pub sun: Vec<Light>,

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

    /// One of the file's cameras [default: the first, or a view that shows the model]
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
#[derive(Clone, Debug)]
pub struct Stage {
    pub model: Model,
    pub camera: Camera,
    /// The chosen clip, as [`Animation::pose`] takes it.
    pub clip: Option<usize>,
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
        let model = open(self.scene.as_deref())?;
        model.warnings.iter().for_each(console::warn);
        self.arrange(model, aspect)
    }

    /// Applies every option but SCENE to a model in its rest pose.
    pub fn arrange(&self, mut model: Model, aspect: f32) -> Result<Stage, CliError> {
        let clips: Vec<_> = model.animation.clips().iter().map(|clip| clip.name()).collect();
        let clip = self.clip.as_ref().map(|wanted| choose("clip", wanted, &clips)).transpose()?;
        let cameras: Vec<_> = model.scene.cameras.iter().map(|camera| camera.name.as_str()).collect();
        let chosen = self.camera.as_ref().map(|wanted| choose("camera", wanted, &cameras)).transpose()?;
        let followed = chosen.or((!cameras.is_empty()).then_some(0)).filter(|_| self.eye.is_none());
        self.light(&mut model)?;

        let time = self.time.or(clip.map(|_| 0.0));
        let fov = self.fov.unwrap_or(Camera::DEFAULT_FOV);
        let camera = match (self.eye, followed) {
            (Some(eye), _) => Camera::look_at(eye, self.target.unwrap_or(model.scene.bounds().center()), fov),
            (None, Some(index)) => model.scene.cameras[index].clone(),
            (None, None) if time.is_none() => Camera::framing(&model.scene, fov, aspect),
            (None, None) => Camera::framing_bounds(&model.scene, swept_bounds(&model, clip), fov, aspect),
        };
        let mut stage = Stage { model, camera, clip, followed, target: self.target, fov: self.fov };
        match time {
            Some(seconds) => stage.pose(seconds),
            None => stage.aim(),
        }
        Ok(stage)
    }

    fn light(&self, model: &mut Model) -> Result<(), CliError> {
        let scene = &mut model.scene;
        match &self.sky {
            Some(SkySource::Uniform(radiance)) => scene.sky = Sky::Uniform(*radiance),
            Some(SkySource::File(path)) => scene.sky = Sky::Map(Arc::new(io::load_sky(path)?)),
            None if self.sun.is_empty() => _ = scene.light_if_dark(),
            None => {}
        }
        for sun in &self.sun {
            scene.lights.add(sun.clone());
        }
        Ok(())
    }
}

impl Stage {
    /// Poses the scene at another time. The camera moves too, if it is one of the file's.
    pub fn pose(&mut self, seconds: f32) {
        self.model.animation.pose(&mut self.model.scene, self.clip, seconds);
        self.aim();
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

/// Loads a file or a built-in scene, as it is. With no path, that is the atrium.
pub fn open(path: Option<&Path>) -> Result<Model, CliError> {
    let path = path.unwrap_or(Path::new("builtin:atrium"));
    let (scene, animation) = match path.to_str().and_then(|path| path.strip_prefix("builtin:")) {
        None => return Ok(io::load(path)?),
        Some("atrium") => builtin::animated_atrium(),
        Some("cornell") => (builtin::cornell_box(), Animation::default()),
        Some(name) => {
            let message = format!("there is no builtin:{name}; try builtin:atrium or builtin:cornell");
            return Err(CliError::Usage(message));
        }
    };
    Ok(Model { triangles: scene.triangle_count(), scene, animation, ..Model::default() })
}

/// Finds what `--camera` or `--clip` names. A name wins over an index that is spelled the same.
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
fn swept_bounds(model: &Model, clip: Option<usize>) -> Bounds {
    let (mut scene, duration) = (model.scene.clone(), model.animation.duration(clip));
    (0..=SWEEP_STEPS).fold(Bounds::EMPTY, |bounds, step| {
        model.animation.pose(&mut scene, clip, duration * f32::from(step) / f32::from(SWEEP_STEPS));
        bounds.union(scene.bounds())
    })
}
