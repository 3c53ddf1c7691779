use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use clap::{Args, ValueHint};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::{
    CliError, console,
    sequence::{self, Pattern},
    setup::{Setup, SetupArgs},
    stage::StageArgs,
    values,
};
use crate::{
    io::{self, Output},
    render::{Exposure, Headless, Picture},
};

const EXAMPLES: &str = "\
Examples:
  voxcone render house.glb -o house.png                         A picture for a screen
  voxcone render house.glb -o bounce.exr --layer indirect       Bounced light alone, in cd/m²
  voxcone render house.glb -o best.png --quality reference --resolution 1024 --frames 128
  voxcone render house.glb -o truth.png --path-trace --frames 512    The same by a path tracer
  voxcone render walk.glb --sequence 0..119 --fps 30 -o frame_####.png --skip-existing";

/// The rate of `--play`.
const PLAY_FPS: f64 = 30.0;
/// An hour of it.
const MAX_PLAYED_FRAMES: f64 = 3600.0 * PLAY_FPS;

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct RenderArgs {
    /// The picture to write: .png (exposed and tone-mapped) or .exr (linear)
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    /// Frames to run from a cold start; the last is saved
    #[arg(long, value_name = "N", default_value_t = 32, allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,

    /// First play from this many seconds to --time, at 30 frames a second
    #[arg(long, value_name = "FROM", help_heading = "Animation", conflicts_with = "sequence")]
    #[arg(value_parser = values::seconds, allow_hyphen_values = true)]
    play: Option<f32>,

    /// Render each of these frames on its own, to OUT with its number in place of ####
    #[arg(long, value_name = "FIRST..LAST", help_heading = "Animation", conflicts_with = "time")]
    #[arg(value_parser = sequence::range, allow_hyphen_values = true)]
    sequence: Option<RangeInclusive<u32>>,

    /// Frame n of a sequence shows the time n / N
    #[arg(long, value_name = "N", help_heading = "Animation", default_value_t = 30.0, requires = "sequence")]
    #[arg(value_parser = sequence::rate, allow_hyphen_values = true)]
    fps: f64,

    /// Trace paths on the CPU in place of cones, with --frames samples a pixel. Needs no GPU
    #[arg(long, conflicts_with = "play")]
    path_trace: bool,

    /// Leave pictures that are already there
    #[arg(long)]
    skip_existing: bool,

    /// Print a line of JSON for each picture, with its path and its exposure
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    setup: SetupArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Exr,
}

impl Format {
    fn of(path: &Path) -> Result<Self, CliError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("exr") => Ok(Self::Exr),
            _ => Err(CliError::Usage(format!("--output {} must end in .png or .exr", path.display()))),
        }
    }
}

pub fn run(args: &RenderArgs) -> Result<(), CliError> {
    let format = Format::of(&args.output)?;
    match &args.sequence {
        Some(frames) => render_sequence(args, format, frames.clone()),
        None if args.skip_existing && args.output.is_file() => Ok(()),
        None => render_one(args, format),
    }
}

fn render_one(args: &RenderArgs, format: Format) -> Result<(), CliError> {
    let output = Output::create(&args.output)?;
    let mut setup = load(args, format, args.play)?;
    if args.path_trace {
        let bar = progress_bar(setup.size.y as usize, "rows");
        let exposure = save(format, &output, &setup.path_trace(args.frames, || bar.inc(1))?)?;
        return report(args, &output, exposure, &bar);
    }
    let end = args.setup.stage.time.unwrap_or(setup.stage.model.animation.duration(setup.stage.clip));
    let played = args.play.map(|from| played_times(from, end)).transpose()?.unwrap_or_default();
    if let Some(&first) = played.first() {
        setup.stage.pose(first);
    }
    let mut headless = setup.start()?;
    let bar = progress_bar(played.len() + args.frames as usize, "frames");
    for &seconds in &played {
        setup.stage.pose(seconds);
        headless.frame(&setup.stage.model.scene, &setup.stage.camera)?;
        bar.inc(1);
    }
    let exposure = finish(args, format, &setup, &mut headless, &output, &bar)?;
    bar.suspend(|| console::warn_if_reduced(headless.statistics()));
    report(args, &output, exposure, &bar)
}

/// Every picture starts cold from its own pose, so it does not depend on which others are rendered.
fn render_sequence(args: &RenderArgs, format: Format, frames: RangeInclusive<u32>) -> Result<(), CliError> {
    let pattern = Pattern::new(&args.output)?;
    let is_wanted = |frame: &u32| !(args.skip_existing && pattern.path(*frame).is_file());
    let wanted: Vec<_> = frames.filter(is_wanted).collect();
    let Some(&first) = wanted.first() else {
        console::note("every frame is already there");
        return Ok(());
    };
    Output::create(pattern.path(first))?;
    let seconds = |frame: u32| (f64::from(frame) / args.fps) as f32;
    let mut setup = load(args, format, Some(seconds(first)))?;
    let mut headless = (!args.path_trace).then(|| setup.start()).transpose()?;
    let bar = progress_bar(wanted.len(), "pictures");
    // Another process may have made a frame in the meantime.
    for (done, frame) in (0..).zip(wanted).filter(|(_, frame)| is_wanted(frame)) {
        bar.set_position(done);
        let output = Output::create(pattern.path(frame))?;
        if frame != first {
            setup.stage.pose(seconds(frame));
            headless.iter_mut().try_for_each(|headless| headless.start_over(&setup.stage.model.scene))?;
        }
        let exposure = match &mut headless {
            Some(headless) => finish(args, format, &setup, headless, &output, &ProgressBar::hidden())?,
            None => save(format, &output, &setup.path_trace(args.frames, || ())?)?,
        };
        report(args, &output, exposure, &bar)?;
        if bar.is_hidden() {
            console::note(format_args!("wrote {}", output.path().display()));
        }
    }
    Ok(())
}

/// Poses the scene at `--time`, or else at `time`.
fn load(args: &RenderArgs, format: Format, time: Option<f32>) -> Result<Setup, CliError> {
    let stage = StageArgs { time: args.setup.stage.time.or(time), ..args.setup.stage.clone() };
    let mut setup = Setup::load(&args.setup.options, &stage)?;
    setup.render.still_frames = setup.render.still_frames.max(args.frames);
    if format == Format::Exr {
        // Unlit materials undo the exposure, so this leaves them in their base colour.
        (setup.render.exposure, setup.render.compensation) = (Exposure::Fixed(1.0), 0.0);
    }
    Ok(setup)
}

/// The times from `from` to `to`, both included, forwards or backwards.
fn played_times(from: f32, to: f32) -> Result<Vec<f32>, CliError> {
    let span = f64::from(to) - f64::from(from);
    // Single precision puts a whole number of frames slightly off.
    let steps = (span.abs() * PLAY_FPS - 1e-3).ceil();
    if steps > MAX_PLAYED_FRAMES {
        return Err(CliError::Usage("--play and --time must be at most an hour apart".into()));
    }
    let time = |step: u32| from + (f64::from(step) / PLAY_FPS).copysign(span) as f32;
    Ok((0..steps as u32).map(time).chain([to]).collect())
}

/// Runs `--frames` frames, saves the last, and gives its exposure.
fn finish(
    args: &RenderArgs,
    format: Format,
    setup: &Setup,
    headless: &mut Headless,
    output: &Output,
    bar: &ProgressBar,
) -> Result<f32, CliError> {
    for _ in 0..args.frames {
        headless.frame(&setup.stage.model.scene, &setup.stage.camera)?;
        bar.inc(1);
    }
    save(format, output, &headless.picture()?)
}

/// Gives the picture's exposure.
fn save(format: Format, output: &Output, picture: &Picture) -> Result<f32, CliError> {
    match format {
        Format::Png => io::save_png(output, picture.size, &picture.display),
        Format::Exr => io::save_exr(output, picture.size, &picture.linear),
    }?;
    Ok(picture.exposure)
}

fn report(args: &RenderArgs, output: &Output, exposure: f32, bar: &ProgressBar) -> Result<(), CliError> {
    let line = json!({ "output": output.path().to_string_lossy(), "exposure": exposure });
    if args.json { bar.suspend(|| console::print(line)) } else { Ok(()) }
}

/// It is drawn on standard error, and only if that is a terminal.
fn progress_bar(length: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(length as u64).with_style(style).with_message(unit).with_finish(ProgressFinish::AndClear)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn play_takes_thirty_steps_a_second_and_ends_exactly() {
        let times = played_times(0.0, 1.1).unwrap();
        assert_eq!((times.len(), times[0], times[15], times[33]), (34, 0.0, 0.5, 1.1));
        assert_eq!(played_times(1.0, 0.5).unwrap()[..2], [1.0, 1.0 - 1.0 / 30.0]);
        assert_eq!(played_times(2.0, 2.0).unwrap(), [2.0]);
        assert!(played_times(0.0, 1e9).is_err());
    }
}
