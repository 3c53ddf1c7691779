//! `voxcone view`: opens the window.

use clap::Args;

use super::{CliError, console, options::DEFAULT_SIZE, setup::SetupArgs, values};
use crate::{
    gi::Quality,
    viewer::{self, Launch},
};

/// What a scene starts with on a software adapter, unless an option or a settings file says otherwise.
const SOFTWARE_QUALITY: Quality = Quality::Low;
const SOFTWARE_RESOLUTION: u32 = 128;
const SOFTWARE_STILL_FRAMES: u32 = 32;

#[derive(Debug, Args)]
pub struct ViewArgs {
    /// Trace this share of the window's pixels across, from 0.25 to 1 [default: 1, or less in software]
    #[arg(long, value_name = "SHARE", value_parser = scale, allow_hyphen_values = true)]
    scale: Option<f32>,

    #[command(flatten)]
    setup: SetupArgs,
}

fn scale(text: &str) -> Result<f32, String> {
    let share = values::number(text)? as f32;
    let (least, most) = viewer::SCALES.into_inner();
    if viewer::SCALES.contains(&share) {
        Ok(share)
    } else {
        Err(format!("it must be from {least} to {most}"))
    }
}

pub fn run(args: &ViewArgs) -> Result<(), CliError> {
    let SetupArgs { options, stage } = &args.setup;
    let aspect = viewer::picture_aspect(options.size.unwrap_or(DEFAULT_SIZE));
    let mut opened = stage.load(aspect)?.into_opened();
    let mut for_software = opened.document.clone();
    if opened.file.is_none() {
        (for_software.voxels.quality, for_software.cones) = (SOFTWARE_QUALITY, SOFTWARE_QUALITY.into());
        (for_software.voxels.resolution, for_software.picture.still_frames) =
            (SOFTWARE_RESOLUTION, SOFTWARE_STILL_FRAMES);
    }
    options.apply(&mut opened.document);
    options.apply(&mut for_software);
    let note = |message: &str| console::note(message);
    Ok(viewer::run(Launch { opened, size: options.size, scale: args.scale, for_software, note })?)
}
