//! The command line. Each command is one file, with its arguments and a `run`.

mod allowed;
mod bake;
mod bench;
mod completions;
mod console;
mod error;
mod info;
mod measure;
mod options;
mod render;
mod sculpt;
mod sequence;
mod setup;
mod stage;
mod values;
mod view;
mod warnock;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use error::CliError;

const EXAMPLES: &str = "\
Examples:
  voxcone                                          Fly through the built-in atrium
  voxcone house.glb                                Open a scene in the window
  voxcone render house.glb -o house.png            Render it without a window
  voxcone render house.glb -o noon.exr --sun 0.2,1,0.3,90000 --eye -4,1.6,2 --target 0,1,0
  voxcone render shoe.glb -o shoe.mp4 --showroom --turntable
  voxcone measure house.glb --grid 0.8 --daylight 52,0,2026-03-21T12:00Z --plan lux.png
  voxcone bake house.glb -o baked/house.glb        Bake its light for an engine
  voxcone info house.glb --json                    Count its triangles and voxels
  voxcone warnock builtin:cornell -o box.svg       Draw the visible surfaces as vectors
  voxcone sculpt strokes.json -o heap.glb          Sculpt a heap of stones from a stroke file

Exit status: 0 done, 1 failed, 2 wrong usage.";

/// Real-time bounced light, by cone tracing a sparse voxel octree.
#[derive(Debug, Parser)]
#[command(name = "voxcone", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    view: view::ViewArgs,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Open the window; this is also what happens with no command
    View(Box<view::ViewArgs>),
    /// Render a picture or a sequence of them, without a window
    Render(Box<render::RenderArgs>),
    /// Print the lux at sensors, or on a work plane
    Measure(Box<measure::MeasureArgs>),
    /// Bake lightmaps and probes, and write the scene with them for an engine
    Bake(Box<bake::BakeArgs>),
    /// Write the scene, with its edits and lights, as one GLB file; needs no GPU
    Export(Box<bake::ExportArgs>),
    /// Load and voxelize a scene, and print its counts; needs no GPU
    Info(Box<info::InfoArgs>),
    /// Time frames, and each pass of them
    Bench(Box<bench::BenchArgs>),
    /// Find the visible surfaces on the CPU, by area subdivision
    Warnock(Box<warnock::WarnockArgs>),
    /// Replay brush strokes on a heap of pebbles, leaves, berries or bricks
    Sculpt(sculpt::SculptArgs),
    /// Print a shell's completion script
    Completions(completions::CompletionsArgs),
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    voxcone::gpu::silence_device_panics();
    let outcome = match Cli::try_parse() {
        Err(help) if !help.use_stderr() => console::printed(help.print()),
        parsed => check_first_word().and_then(|()| run(parsed?)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::note(&error);
            error.exit_code()
        }
    }
}

/// A misspelled command would be taken for a scene to view, and one of its options would be blamed.
fn check_first_word() -> Result<(), CliError> {
    let Some(word) = std::env::args_os().nth(1).filter(|word| values::is_bare_word(word.as_ref())) else {
        return Ok(());
    };
    let names = Vec::from_iter(Cli::command().get_subcommands().map(|command| command.get_name().to_owned()));
    if word == "help" || names.iter().any(|name| word == **name) {
        return Ok(());
    }
    let commands = names.join(", ");
    Err(CliError::Usage(format!(
        "there is no command or file '{}'; the commands are {commands}",
        word.display()
    )))
}

fn run(cli: Cli) -> Result<(), CliError> {
    match cli.command {
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Measure(args)) => measure::run(&args),
        Some(Command::Bake(args)) => bake::run(&args),
        Some(Command::Export(args)) => bake::export(&args),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::Bench(args)) => bench::run(&args),
        Some(Command::Warnock(args)) => warnock::run(&args),
        Some(Command::Sculpt(args)) => sculpt::run(&args),
        Some(Command::Completions(args)) => completions::run(&args, Cli::command()),
        Some(Command::View(args)) => view::run(&args),
        None => {
            let is_command =
                |scene| values::is_bare_word(scene) && Cli::command().find_subcommand(scene).is_some();
            match cli.view.setup.stage.scenes.iter().find(|scene| is_command(scene)) {
                Some(command) => Err(CliError::misplaced(command.display())),
                None => view::run(&cli.view),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// clap checks this only in debug builds, and the tests run in release.
    #[test]
    fn no_command_has_an_option_twice() {
        let program = Cli::command();
        for command in program.get_subcommands().chain([&program]) {
            let mut names: Vec<_> = command.get_arguments().filter_map(clap::Arg::get_long).collect();
            names.sort_unstable();
            assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None, "{}", command.get_name());
        }
    }
}
