//! What the commands without a window start from: a stage, and the settings to render it with.

use clap::Args;
use glam::UVec2;
use voxcone::{
    gpu::Gpu,
    render::{Headless, Layer, RenderError},
};

use super::{
    CliError,
    options::{DEFAULT_SIZE, Options},
    stage::{Stage, StageArgs},
};
use crate::document::Document;

#[derive(Debug, Args)]
pub struct SetupArgs {
    #[command(flatten)]
    pub options: Options,

    #[command(flatten)]
    pub stage: StageArgs,
}

pub struct Setup {
    /// Its document holds the rendering options too.
    pub stage: Stage,
    pub size: UVec2,
}

impl Setup {
    pub fn load(options: &Options, stage: &StageArgs) -> Result<Self, CliError> {
        Self::load_by(options, |aspect| stage.load(aspect))
    }

    /// A finished picture shows a lone object as the window does. Layers of data show the model alone.
    pub fn load_for_picture(options: &Options, stage: &StageArgs) -> Result<Self, CliError> {
        let mut given = Document::default();
        options.apply(&mut given);
        let is_finished = given.picture.layer == Layer::Final && !given.output.panorama;
        Self::load_by(
            options,
            |aspect| if is_finished { stage.load_for_picture(aspect) } else { stage.load(aspect) },
        )
    }

    fn load_by(
        options: &Options,
        load: impl FnOnce(f32) -> Result<Stage, CliError>,
    ) -> Result<Self, CliError> {
        let size = options.size.unwrap_or(DEFAULT_SIZE);
        let mut stage = load(size.x as f32 / size.y as f32)?;
        options.apply(&mut stage.opened.document);
        Ok(Self { stage, size })
    }

    /// Opens the adapter, and voxelizes the scene in its present pose.
    pub fn start(&self) -> Result<Headless, CliError> {
        let (gpu, Stage { model, camera, opened, .. }) =
            (Gpu::headless().map_err(RenderError::from)?, &self.stage);
        let mut headless = Headless::on(gpu, &model.scene, self.size, &opened.document.voxels, Some(camera))?;
        (headless.cones, headless.settings) =
            (opened.document.cones.clone(), opened.document.picture.clone());
        Ok(headless)
    }
}
