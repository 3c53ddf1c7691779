//! `voxcone completions`: a shell's completion script.

use clap::Args;
use clap_complete::Shell;

use super::{CliError, console};

const EXAMPLES: &str = "\
Examples:
  voxcone completions bash > ~/.local/share/bash-completion/completions/voxcone
  voxcone completions fish > ~/.config/fish/completions/voxcone.fish";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct CompletionsArgs {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: &CompletionsArgs, mut program: clap::Command) -> Result<(), CliError> {
    // The generator panics when a write fails, so it is given memory and not the pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "voxcone", &mut script);
    console::print(String::from_utf8_lossy(&script).trim_end())
}
