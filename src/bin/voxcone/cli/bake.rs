//! `voxcone bake` and `voxcone export`: the scene as one GLB file, with its light or without.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use glam::DVec3;
use voxcone::{
    bake::{self, BakeError, Baked},
    gpu::Gpu,
    io::{self, Inputs, Output},
};

use super::{
    CliError, console,
    setup::{Setup, SetupArgs},
    values,
};
use crate::document::Opened;

const EXAMPLES: &str = "\
Examples:
  voxcone bake level.glb -o baked/level.glb
  voxcone bake level.toml -o baked/level.glb --direct --texel-density 20 --reflection 0,1.6,0";

#[derive(Debug, Args)]
pub struct ExportArgs {
    /// The file to write
    #[arg(short, long, value_name = "OUT.glb", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    #[command(flatten)]
    setup: SetupArgs,
}

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct BakeArgs {
    /// Also bake a reflection cubemap at this point. May be repeated
    #[arg(long, value_name = "X,Y,Z", help_heading = "Bake")]
    #[arg(value_parser = values::point, allow_hyphen_values = true)]
    reflection: Vec<DVec3>,

    #[command(flatten)]
    export: ExportArgs,
}

impl ExportArgs {
    fn open(&self) -> Result<(Output, Opened, Inputs), CliError> {
        if io::files::extension(&self.output) != "glb" {
            return Err(CliError::Usage(format!("--output {} must end in .glb", self.output.display())));
        }
        let output = Output::create(&self.output)?;
        let Setup { stage, .. } = Setup::load(&self.setup.options, &self.setup.stage)?;
        let inputs = stage.inputs.clone();
        inputs.spare(output.path())?;
        Ok((output, stage.into_opened(), inputs))
    }
}

pub fn export(args: &ExportArgs) -> Result<(), CliError> {
    let (output, opened, _) = args.open()?;
    Ok(opened.export().save(&output)?)
}

pub fn run(args: &BakeArgs) -> Result<(), CliError> {
    let (output, mut opened, inputs) = args.export.open()?;
    Baked::replaces(output.path()).iter().try_for_each(|file| inputs.spare(file))?;
    if !args.reflection.is_empty() {
        opened.document.reflections.clone_from(&args.reflection);
    }
    let (gpu, settings) = (Gpu::headless().map_err(BakeError::from)?, opened.document.bake_settings());
    let baked = pollster::block_on(bake::bake_on(&gpu, opened.export(), &settings, console::percent_bar()))?;
    baked.warnings().iter().for_each(console::warn);
    baked.save(output.path())?;
    console::print(
        baked.summary().map(|(name, value)| format!("{:<13}{value}", name.to_lowercase())).join("\n"),
    )
}
