//! `voxcone view`: opens the window.

use clap::Args;

use super::{CliError, console, options::DEFAULT_SIZE, setup::SetupArgs};
use crate::viewer::{self, Launch};

#[derive(Debug, Args)]
pub struct ViewArgs {
    #[command(flatten)]
    pub setup: SetupArgs,
}

pub fn run(args: &ViewArgs) -> Result<(), CliError> {
    let SetupArgs { options, stage } = &args.setup;
    let aspect = viewer::picture_aspect(options.size.unwrap_or(DEFAULT_SIZE));
    let opened = stage.load_for_window(aspect)?.into_opened();
    let mut launch = Launch { size: options.size, ..Launch::new(opened, |message| console::note(message)) };
    launch.allowed = stage.allowed.folders()?;
    if options.is_given("scale") {
        launch.is_scale_chosen = true;
        // A chosen scale holds, so this drops the frame rate that a GPU would lower it for.
        launch.opened.document.window = launch.for_software.window;
    }
    options.apply(&mut launch.opened.document);
    options.apply(&mut launch.for_software);
    Ok(viewer::run(launch)?)
}
