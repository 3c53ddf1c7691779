//! `voxcone measure`: the lux at sensors, or on a work plane.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use clap::{Args, ValueHint};

use super::{
    CliError, console,
    setup::{Setup, SetupArgs},
};
use crate::{
    gpu::Gpu,
    io::{self, Output},
    render::RenderError,
    study::{self, Report, Survey},
};

const EXAMPLES: &str = "\
Examples:
  voxcone measure room.glb --points desks.pts --daylight 52.5,13.4,2026-06-21T14:30+02:00
  voxcone measure room.glb --grid 0.8 --daylight 52,0,2026-03-21T12:00Z --weather overcast -o lux.csv --plan lux.png";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct MeasureArgs {
    /// The sensors, each a line of x y z dx dy dz: a point, and the way that it faces
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with_all = ["grid", "plan"])]
    points: Option<PathBuf>,

    /// Also write each sensor's lux and its parts to this table
    #[arg(short, long, value_name = "OUT.csv", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,

    /// Also draw the work plane from above, in false colour
    #[arg(long, value_name = "OUT.png", value_hint = ValueHint::FilePath)]
    plan: Option<PathBuf>,

    /// Print JSON, with the parts and the statistics
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    setup: SetupArgs,
}

fn create(option: &str, path: Option<&Path>, extension: &str) -> Result<Option<Output>, CliError> {
    match path {
        Some(path) if io::files::extension(path) != extension => {
            Err(CliError::Usage(format!("--{option} {} must end in .{extension}", path.display())))
        }
        _ => Ok(path.map(Output::create).transpose()?),
    }
}

pub fn run(args: &MeasureArgs) -> Result<(), CliError> {
    let (table, plan) =
        (create("output", args.output.as_deref(), "csv")?, create("plan", args.plan.as_deref(), "png")?);
    let listed = args.points.as_deref().map(study::read_points).transpose()?;
    let Setup { mut stage, document, .. } = Setup::load(&args.setup.options, &args.setup.stage)?;
    stage.inputs.add(&args.points);
    args.output.iter().chain(&args.plan).try_for_each(|output| stage.inputs.spare(output))?;
    let scene = &stage.model.scene;
    let (sensors, grid) = match listed {
        Some(sensors) => (sensors, None),
        None if document.grid.height.is_none() => {
            return Err(CliError::Usage("say where to measure, with --points FILE or --grid HEIGHT".into()));
        }
        None => document.grid.lay_out(scene).map(|grid| (grid.sensors(), Some(grid)))?,
    };
    if stage.has_default_light {
        console::warn(
            "the scene has no light, so this measures the default sun and sky; --daylight gives a real place's",
        );
    }
    let (gpu, bar) = (Gpu::headless().map_err(RenderError::from)?, console::progress_bar(100, "per cent"));
    let survey = Survey { scene, sensors: &sensors, voxels: &document.voxels, cones: &document.cones };
    let readings = pollster::block_on(survey.run(&gpu, |share| {
        bar.set_position((100.0 * share) as u64);
        ControlFlow::Continue(())
    }));
    drop(bar);
    let report = Report {
        readings: readings?.unwrap_or_default(),
        sensors,
        overcast_lux: stage.opened.overcast_lux(scene),
    };

    if let Some(table) = table {
        table.write(report.csv().as_bytes())?;
    }
    if let Some((plan, grid)) = plan.zip(grid.as_ref()) {
        let (size, pixels) =
            study::draw_plan(grid, &report, document.picture.illuminance_range, document.daylight.north);
        io::save_png(&plan, size, &pixels)?;
    }
    let lines: Vec<_> = match grid {
        _ if args.json => vec![format!("{:#}", report.json())],
        Some(_) => report
            .summary()
            .into_iter()
            .map(|(name, value)| format!("{:<17}{value}", name.to_lowercase()))
            .collect(),
        None => report.lux().map(|lux| lux.to_string()).collect(),
    };
    console::print(lines.join("\n"))
}
