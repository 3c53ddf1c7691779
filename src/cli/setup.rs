//! What the commands without a window start from: a stage, and the settings to render it with.

use clap::Args;
use glam::UVec2;

use super::{
    CliError,
    options::{DEFAULT_SIZE, Options},
    stage::{Stage, StageArgs},
};
use crate::{
    document::Document,
    gi::{Cones, VoxelSettings},
    render::{Headless, Picture, RenderSettings},
    trace::{Film, PathTracer},
};

#[derive(Debug, Args)]
pub struct SetupArgs {
    #[command(flatten)]
    pub options: Options,

    #[command(flatten)]
    pub stage: StageArgs,
}

pub struct Setup {
    pub stage: Stage,
    pub size: UVec2,
    pub voxels: VoxelSettings,
    pub cones: Cones,
    pub render: RenderSettings,
}

impl Setup {
    pub fn load(options: &Options, stage: &StageArgs) -> Result<Self, CliError> {
        let size = options.size.unwrap_or(DEFAULT_SIZE);
        let stage = stage.load(size.x as f32 / size.y as f32)?;
        let mut document = stage.document().clone();
        options.apply(&mut document);
        let Document { voxels, cones, picture: render, .. } = document;
        Ok(Self { stage, size, voxels, cones, render })
    }

    /// Opens the adapter, and voxelizes the scene in its present pose.
    pub fn start(&self) -> Result<Headless, CliError> {
        let mut headless = Headless::new(&self.stage.model.scene, self.size, &self.voxels)?;
        (headless.cones, headless.settings) = (self.cones.clone(), self.render.clone());
        Ok(headless)
    }

    /// The scene in its present pose, with `samples` paths for each pixel.
    pub fn path_trace(&self, samples: u32, on_row: impl Fn() + Sync) -> Result<Picture, CliError> {
        let (camera, size, seed) = (&self.stage.camera, self.size, self.cones.seed);
        let film = Film { camera, size, samples, seed, settings: &self.render };
        let picture = film.expose(&PathTracer::new(&self.stage.model.scene), on_row);
        picture.map_err(|error| CliError::Usage(error.to_string()))
    }
}
