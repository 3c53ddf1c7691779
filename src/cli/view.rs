//! `voxcone view`: opens the window.

use clap::Args;

use super::{CliError, console, options::DEFAULT_SIZE, setup::SetupArgs};
use crate::{
    gi::Quality,
    viewer::{self, Launch},
};

/// What a scene starts with on a software adapter, unless an option or a settings file says otherwise.
const SOFTWARE_QUALITY: Quality = Quality::Low;
const SOFTWARE_RESOLUTION: u32 = 128;
const SOFTWARE_STILL_FRAMES: u32 = 32;
/// What it starts with on a GPU, unless the scale is given.
const FRAME_RATE: u32 = 30;

#[derive(Debug, Args)]
pub struct ViewArgs {
    #[command(flatten)]
    setup: SetupArgs,
}

pub fn run(args: &ViewArgs) -> Result<(), CliError> {
    let SetupArgs { options, stage } = &args.setup;
    let aspect = viewer::picture_aspect(options.size.unwrap_or(DEFAULT_SIZE));
    let mut opened = stage.load_for_window(aspect)?.into_opened();
    let mut for_software = opened.document.clone();
    if opened.file.is_none() {
        (for_software.voxels.quality, for_software.cones) = (SOFTWARE_QUALITY, SOFTWARE_QUALITY.into());
        (for_software.voxels.resolution, for_software.picture.still_frames) =
            (SOFTWARE_RESOLUTION, SOFTWARE_STILL_FRAMES);
        opened.document.window.frame_rate = (!options.is_given("scale")).then_some(FRAME_RATE);
    }
    options.apply(&mut opened.document);
    options.apply(&mut for_software);
    let is_scale_chosen = options.is_given("scale") || for_software.picture.scale < 1.0;
    let note = |message: &str| console::note(message);
    Ok(viewer::run(Launch { opened, size: options.size, is_scale_chosen, for_software, note })?)
}
