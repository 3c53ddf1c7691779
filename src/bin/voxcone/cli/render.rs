//! `voxcone render`: one picture, numbered pictures or a video.

use std::{ops::RangeInclusive, path::PathBuf};

use clap::{Args, ValueHint};
use glam::UVec2;
use indicatif::ProgressBar;
use serde_json::json;
use voxcone::io::Output;

use super::{
    CliError, console,
    sequence::{self, Pattern},
    setup::{Setup, SetupArgs},
    stage::StageArgs,
    values,
};
use crate::film::{self, Format, Layered, PictureSpec, Sequence, Stills, Video};

const EXAMPLES: &str = "\
Examples:
  voxcone render house.glb -o house.png                         A picture for a screen
  voxcone render house.glb -o bounce.exr --layer indirect       Bounced light alone, in cd/m²
  voxcone render house.glb -o best.png --quality reference --resolution 1024 --frames 128
  voxcone render house.glb -o truth.png --path-trace --frames 512    The same by a path tracer
  voxcone render walk.glb --sequence 0..119 --fps 30 -o frame_####.png --skip-existing
  voxcone render house.toml -o walk.mp4 --path Door,Hall,Garden --duration 12
  voxcone render shoe.glb -o shoe.png --showroom --transparent
  voxcone render shoe.glb -o shoe.jpg --showroom --backdrop 1,1,1 --f-number 4
  voxcone render house.glb -o hall.jpg --camera Hall --panorama --size 4096x2048 --white-balance auto";

const PANORAMA_SIZE: UVec2 = UVec2::new(2048, 1024);
/// The rate of `--play`.
const PLAY_FPS: f64 = 30.0;
/// An hour of it.
const MAX_PLAYED_FRAMES: f64 = 3600.0 * PLAY_FPS;

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct RenderArgs {
    /// What to write: .png, .jpg or .webp (exposed and tone-mapped), .exr (linear), or a video (.mp4, .mov, .mkv, .webm)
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

    /// Render these frames, to a video or to OUT with their numbers in place of #### [default for a video: all]
    #[arg(long, value_name = "FIRST..LAST", help_heading = "Film", conflicts_with = "time")]
    #[arg(value_parser = sequence::range, allow_hyphen_values = true)]
    sequence: Option<RangeInclusive<u32>>,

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

pub fn run(args: &RenderArgs) -> Result<(), CliError> {
    let usage = |message: &str| Err(CliError::Usage(format!("--output {} {message}", args.output.display())));
    let Some(format) = Format::of(&args.output) else {
        return usage("must end in .png, .jpg, .webp or .exr, or for a video .mp4, .mov, .mkv or .webm");
    };
    let is_given = |option| args.setup.options.is_given(option);
    match &args.sequence {
        _ if is_given("layers") && format != Format::Exr => usage("cannot hold --layers; an .exr can"),
        _ if is_given("transparent") && format == Format::Video => {
            usage("cannot be --transparent; numbered pictures can")
        }
        _ if is_given("transparent") && !format.has_alpha() => {
            usage("cannot be --transparent; a .png or .webp can")
        }
        _ if is_given("jpeg-quality") && format != Format::Jpeg => usage("has no --jpeg-quality; a .jpg has"),
        Some(frames) if format != Format::Video => render_pictures(args, format, frames.clone()),
        _ if args.skip_existing && args.output.is_file() => Ok(()),
        _ if format != Format::Video => render_one(args, format),
        _ if args.play.is_some() || args.setup.stage.time.is_some() => {
            usage("is a video, which takes --sequence in place of --time or --play")
        }
        _ => render_video(args),
    }
}

fn render_one(args: &RenderArgs, format: Format) -> Result<(), CliError> {
    let output = Output::create(&args.output)?;
    let (Setup { mut stage, .. }, spec) = load(args, format, args.play)?;
    stage.inputs.spare(&args.output)?;
    let end = args.setup.stage.time.unwrap_or(stage.opened.duration());
    let played = args.play.map(|from| played_times(from, end)).transpose()?.unwrap_or_default();
    if let Some(&first) = played.first() {
        stage.pose(first);
    }
    let bar =
        console::progress_bar(played.len() + spec.steps(), if args.path_trace { "rows" } else { "frames" });
    let mut stills = Stills::new(spec);
    pollster::block_on(stills.start(&stage.model.scene, &stage.camera))?;
    for &seconds in &played {
        stage.pose(seconds);
        stills.run(&stage.model.scene, &stage.camera, 1)?;
        bar.inc(1);
    }
    let layered =
        pollster::block_on(stills.take(&stage.model.scene, &stage.camera, args.frames, || bar.inc(1)))?;
    layered.save(&output)?;
    bar.suspend(|| {
        stills.headless.iter().for_each(|headless| console::warn_if_reduced(headless.statistics()))
    });
    report(args, output.path(), &layered, &bar)
}

fn render_pictures(args: &RenderArgs, format: Format, frames: RangeInclusive<u32>) -> Result<(), CliError> {
    let pattern = Pattern::new(&args.output)?;
    let is_wanted = |frame: &u32| !(args.skip_existing && pattern.path(*frame).is_file());
    let wanted: Vec<_> = frames.filter(is_wanted).collect();
    let Some(&first) = wanted.first() else {
        console::note("every frame is already there");
        return Ok(());
    };
    // An output that cannot be written is refused before the scene is loaded.
    Output::create(pattern.path(first))?;
    let (Setup { mut stage, .. }, spec) = load(args, format, Some(0.0))?;
    wanted.iter().try_for_each(|&frame| stage.inputs.spare(&pattern.path(frame)))?;
    let mut sequence = Sequence::new(spec, &stage.opened.document, format);
    let bar = console::progress_bar(wanted.len(), "pictures");
    // Another process may have made a frame in the meantime.
    for (done, frame) in (0..).zip(wanted).filter(|(_, frame)| is_wanted(frame)) {
        bar.set_position(done);
        let output = Output::create(pattern.path(frame))?;
        let layered = sequence.picture(frame, &mut |seconds| stage.posed(seconds))?;
        layered.save(&output)?;
        report(args, output.path(), &layered, &bar)?;
        if bar.is_hidden() {
            console::note(format_args!("wrote {}", output.path().display()));
        }
    }
    Ok(())
}

fn render_video(args: &RenderArgs) -> Result<(), CliError> {
    Output::create(&args.output)?;
    let (Setup { mut stage, .. }, spec) = load(args, Format::Video, Some(0.0))?;
    stage.inputs.spare(&args.output)?;
    let whole = film::frame_count(&stage.opened).checked_sub(1).map(|last| 0..=last.min(sequence::MAX_FRAME));
    let Some(frames) = args.sequence.clone().or(whole) else {
        return Err(CliError::Usage(
            "nothing moves, so the video has no length; give --turntable, --path, --hours or --sequence"
                .into(),
        ));
    };
    let mut video = Video::create(&args.output, spec.size, stage.opened.document.film.fps)?;
    let mut sequence = Sequence::new(spec, &stage.opened.document, Format::Video);
    let bar = console::progress_bar(frames.clone().count(), "pictures");
    for frame in frames {
        let layered = sequence.picture(frame, &mut |seconds| stage.posed(seconds))?;
        video.add(&layered.display())?;
        report(args, &args.output, &layered, &bar)?;
        bar.inc(1);
    }
    Ok(video.finish()?)
}

/// Poses the scene at `--time`, or else at `time`.
fn load(args: &RenderArgs, format: Format, time: Option<f32>) -> Result<(Setup, PictureSpec), CliError> {
    let stage = StageArgs { time: args.setup.stage.time.or(time), ..args.setup.stage.clone() };
    let options = &args.setup.options;
    let mut setup = Setup::load_for_picture(options, &stage)?;
    let document = &setup.stage.opened.document;
    match options.size.filter(|_| document.output.panorama) {
        Some(size) if size.x != 2 * size.y => {
            return Err(CliError::Usage(
                "a panorama needs a --size twice as wide as high, such as 4096x2048".into(),
            ));
        }
        None if document.output.panorama => setup.size = PANORAMA_SIZE,
        _ => {}
    }
    if options.is_given("focus") && document.picture.f_number.is_none() {
        return Err(CliError::Usage("--focus needs --f-number".into()));
    }
    let spec = PictureSpec {
        path_trace: args.path_trace,
        ..PictureSpec::new(document, format, setup.size, args.frames)
    };
    if spec.path_trace && spec.settings.transparent {
        return Err(CliError::Usage("--path-trace cannot make a --transparent picture".into()));
    }
    Ok((setup, spec))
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

fn report(
    args: &RenderArgs,
    output: &std::path::Path,
    layered: &Layered,
    bar: &ProgressBar,
) -> Result<(), CliError> {
    let mut line = json!({ "output": output.to_string_lossy(), "exposure": layered.picture.exposure });
    layered.picture.kelvin.inspect(|kelvin| line["kelvin"] = json!(kelvin.round() as u32));
    if args.json { bar.suspend(|| console::print(line)) } else { Ok(()) }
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
