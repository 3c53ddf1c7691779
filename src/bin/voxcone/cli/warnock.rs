//! `voxcone warnock`: the visible surfaces, found on the CPU, as a picture or as vectors.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};
use glam::{UVec2, Vec3};
use serde_json::json;
use voxcone::{
    color,
    io::{self, Output, Svg},
    warnock::{Layer, Subdivision},
};

use super::{CliError, console, stage::StageArgs, values};

const EXAMPLES: &str = "\
Examples:
  voxcone warnock house.glb -o house.png --samples 4       A smooth shaded picture
  voxcone warnock house.glb -o squares.png --squares       With the subdivision drawn over it
  voxcone warnock house.glb -o depth.exr --layer depth     Depth at the pixels' centres
  voxcone warnock house.glb -o house.svg --json            Vectors, and what each object covers
  voxcone warnock house.glb -o lines.svg --lines           A line drawing, with hidden lines removed";

/// An SVG is traced along the samples, so by default it gets more of them than a pixel has.
const SVG_SAMPLES: u32 = 4;

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct WarnockArgs {
    /// The picture to write: .png, .exr (linear) or .svg (the visible regions)
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    /// The picture's size, in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720")]
    #[arg(value_parser = values::size, allow_hyphen_values = true)]
    size: UVec2,

    /// What to show of the visible surfaces
    #[arg(long, value_enum, default_value_t = LayerName::Final)]
    layer: LayerName,

    /// Subdivide to N×N parts of a pixel; 1 means pixel centres [default: 1, and 4 for .svg]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=Subdivision::MAX_SAMPLES.into()))]
    samples: Option<u32>,

    /// Draw the finished squares over the picture, coloured by rule
    #[arg(long)]
    squares: bool,

    /// An .svg holds the visible lines alone: silhouettes, creases, and where objects meet
    #[arg(long)]
    lines: bool,

    /// Print how many squares each rule finished, and the share that each object covers
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    stage: StageArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum LayerName {
    /// Shaded from the eye and by the sun, with no shadows
    Final,
    /// The distance along the view axis
    Depth,
    /// The base colour
    Albedo,
    /// The world-space shading normal, as 0.5·n + 0.5
    Normal,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Exr,
    Svg,
}

impl Format {
    fn of(path: &Path) -> Result<Self, CliError> {
        match io::files::extension(path).as_str() {
            "png" => Ok(Self::Png),
            "exr" => Ok(Self::Exr),
            "svg" => Ok(Self::Svg),
            _ => Err(CliError::Usage(format!("--output {} must end in .png, .exr or .svg", path.display()))),
        }
    }
}

pub fn run(args: &WarnockArgs) -> Result<(), CliError> {
    let format = Format::of(&args.output)?;
    if format == Format::Svg && args.layer != LayerName::Final {
        return Err(CliError::Usage("--layer needs a .png or .exr output; an .svg is always shaded".into()));
    }
    if args.lines && format != Format::Svg {
        return Err(CliError::Usage("--lines needs an .svg output".into()));
    }
    let samples = args.samples.unwrap_or(if format == Format::Svg { SVG_SAMPLES } else { 1 });
    let too_large = |error| CliError::Usage(format!("lower --size or --samples: {error}"));
    Subdivision::check_limits(args.size, samples).map_err(too_large)?;
    let output = Output::create(&args.output)?;

    let stage = args.stage.load(args.size.x as f32 / args.size.y as f32)?;
    stage.inputs.spare(&args.output)?;
    let subdivision =
        Subdivision::new(&stage.model.scene, &stage.camera, args.size, samples).map_err(too_large)?;
    if format == Format::Svg {
        output.write(
            Svg::new(&subdivision).with_squares(args.squares).with_lines(args.lines).to_string().as_bytes(),
        )?;
    } else {
        save_image(args, format, &subdivision, &output)?;
    }
    if args.json { console::print(format_args!("{:#}", report(&subdivision, samples))) } else { Ok(()) }
}

fn save_image(
    args: &WarnockArgs,
    format: Format,
    subdivision: &Subdivision,
    output: &Output,
) -> Result<(), CliError> {
    let (layer, encode): (_, fn(f32) -> u8) = match args.layer {
        LayerName::Final => (Layer::Shaded, color::encode_srgb),
        LayerName::Albedo => (Layer::Albedo, color::encode_srgb),
        LayerName::Depth => (Layer::Depth, color::encode_unorm),
        LayerName::Normal => (Layer::Normal, color::encode_unorm),
    };
    let mut image = subdivision.image(layer);
    if (format, layer) == (Format::Png, Layer::Depth) {
        let farthest = image.iter().map(|depth| depth.x).fold(f32::MIN_POSITIVE, f32::max);
        image.iter_mut().for_each(|depth| *depth /= farthest);
    }
    if args.squares {
        subdivision.draw_squares(&mut image);
    }
    if format == Format::Exr {
        return Ok(io::save_exr(output, args.size, &image)?);
    }
    let opaque = |pixel: &Vec3| [encode(pixel.x), encode(pixel.y), encode(pixel.z), u8::MAX];
    Ok(io::save_png(output, args.size, &image.iter().map(opaque).collect::<Vec<_>>())?)
}

fn report(subdivision: &Subdivision, samples: u32) -> serde_json::Value {
    let [empty, single, surrounded, nearest, sample] = subdivision.rule_counts();
    let coverage = subdivision.coverage();
    let objects = coverage.iter().filter_map(|&(id, share)| {
        Some(json!({ "name": subdivision.scene().objects.get(id)?.name, "coverage": share }))
    });
    json!({
        "size": subdivision.size(),
        "samples": samples,
        "polygons": subdivision.polygon_count(),
        "squares": { "empty": empty, "single": single, "surrounded": surrounded, "nearest": nearest, "sample": sample },
        "background": (1.0 - coverage.iter().map(|(_, share)| share).sum::<f64>()).max(0.0),
        "objects": objects.collect::<Vec<_>>(),
    })
}
