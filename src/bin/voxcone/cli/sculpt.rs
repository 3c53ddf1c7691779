//! `voxcone sculpt`: replays a stroke file.

use std::path::PathBuf;

use voxcone::{
    io::{self, Cause, Inputs, LoadError, Output, StrokeFile},
    sculpt::{SculptError, Sculpture, Settings},
};

use super::{CliError, allowed::AllowedArgs, console};

#[derive(Debug, clap::Args)]
pub struct SculptArgs {
    /// The start shape, the elements and the strokes, as docs/sculpting.md describes them
    #[arg(value_name = "STROKES.json")]
    strokes: PathBuf,
    /// The sculpture to write; it opens as a scene, and again with --from
    #[arg(short, long, value_name = "OUT.glb", value_parser = |text: &str| with_extension(text, "glb"))]
    output: PathBuf,
    /// Continue this sculpture, with its own settings, instead of the file's start shape
    #[arg(long, value_name = "IN.glb")]
    from: Option<PathBuf>,
    /// Also write the surface under the elements, with shared vertices
    #[arg(long, value_name = "OUT.ply", value_parser = |text: &str| with_extension(text, "ply"))]
    canvas: Option<PathBuf>,
    #[command(flatten)]
    allowed: AllowedArgs,
}

fn with_extension(text: &str, extension: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    if io::files::extension(&path) == extension {
        Ok(path)
    } else {
        Err(format!("the name must end in .{extension}"))
    }
}

pub fn run(args: &SculptArgs) -> Result<(), CliError> {
    let output = Output::create(&args.output)?;
    let canvas = args.canvas.as_ref().map(Output::create).transpose()?;
    let file = io::load_strokes_allowing(&args.strokes, &args.allowed.folders()?)?;
    let mut inputs = Inputs::default();
    inputs.add([&args.strokes]);
    inputs.merge(&file.inputs);
    inputs.spare(&args.output)?;
    // Only the sculpture may take the place of the one that it continues.
    inputs.add(&args.from);
    args.canvas.iter().try_for_each(|canvas| inputs.spare(canvas))?;
    file.warnings.iter().for_each(console::warn);
    let mut sculpture = begin(args, &file)?;

    let refuse = |number: usize, error: SculptError| refusal(args, format!("stroke {number}: {error}"));
    for (stroke, number) in file.strokes.iter().zip(1..) {
        sculpture.check(stroke).map_err(|error| refuse(number, error))?;
    }
    let progress = console::progress_bar(file.strokes.len(), "strokes");
    for (stroke, number) in progress.wrap_iter(file.strokes.iter()).zip(1..) {
        if !sculpture.apply(stroke).map_err(|error| refuse(number, error))? {
            progress.suspend(|| console::warn(format_args!("stroke {number} changes nothing")));
        }
    }

    io::save_sculpture(output.path(), &sculpture)?;
    if let Some(canvas) = canvas {
        canvas.write(&io::ply_bytes(&sculpture.canvas_mesh()))?;
    }
    let (elements, faces) = (sculpture.element_count(), sculpture.face_count());
    console::print(format_args!(
        "{}: {elements} elements on a canvas of {faces} faces",
        args.output.display()
    ))
}

fn begin(args: &SculptArgs, file: &StrokeFile) -> Result<Sculpture, LoadError> {
    if let Some(from) = &args.from {
        let sculpture = io::load_sculpture(from)?;
        let own = sculpture.settings();
        if file
            .settings
            .clone()
            .is_some_and(|settings| with!(Settings { seed: own.seed, ..settings }) != *own)
        {
            console::warn(format_args!("{} keeps its own `detail` and `element`", from.display()));
        }
        return Ok(sculpture);
    }
    let (Some(start), Some(settings)) = (file.start, file.settings.clone()) else {
        let missing = if file.start.is_none() { "`start` is" } else { "both `detail` and `element` are" };
        return Err(refusal(args, format!("{missing} needed, unless --from names a sculpture to continue")));
    };
    Sculpture::new(start, settings).map_err(|error| refusal(args, error.to_string()))
}

fn refusal(args: &SculptArgs, cause: String) -> LoadError {
    LoadError::new(&args.strokes, Cause::Invalid(cause))
}
