//! `voxcone measure`: the lux at sensors or on a work plane, at one moment or through a year.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use glam::DVec3;
use voxcone::{
    gpu::Gpu,
    io::{self, Output},
    study::{self, Figure, Lighting, Places, Report, Study, StudyError},
};

use super::{
    CliError, console,
    setup::{Setup, SetupArgs},
    stage::StageArgs,
    values,
};
use crate::document::Period;

const EXAMPLES: &str = "\
Examples:
  voxcone measure room.glb --grid 0.85 --year berlin.epw --glazing Glass:0.65 --report room.html
  voxcone measure room.glb --points desks.pts --daylight 52.5,13.4,2026-06-21T14:30+02:00
  voxcone measure room.glb --grid 0.85 --daylight 52,0,2026-03-21T12:00Z --weather overcast -o lux.csv --plan lux.png";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct MeasureArgs {
    /// The sensors, each a line of x y z dx dy dz: a point, and the way that it faces, in the model's own coordinates
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with_all = ["grid", "plan", "room"])]
    points: Option<PathBuf>,

    /// Measure only the room around this point, in the model's own coordinates [default: every room]
    #[arg(long, value_name = "X,Y,Z", help_heading = "Work plane", conflicts_with = "grid-area")]
    #[arg(value_parser = values::point, allow_hyphen_values = true)]
    room: Option<DVec3>,

    /// Also write each sensor's results to a table, or its lux in each hour to a NumPy array. May be repeated
    #[arg(short, long, value_name = "OUT.csv|OUT.npy", value_hint = ValueHint::FilePath)]
    output: Vec<PathBuf>,

    /// Also draw the work plane's lux from above, in false colour
    #[arg(long, value_name = "OUT.png", value_hint = ValueHint::FilePath)]
    plan: Option<PathBuf>,

    /// Also write a page with each room's plans and verdicts, and every assumption
    #[arg(long, value_name = "OUT.html", value_hint = ValueHint::FilePath)]
    report: Option<PathBuf>,

    /// Measure another model or settings file with the same options, and set the two side by side in the report
    #[arg(long, value_name = "SCENE", value_hint = ValueHint::FilePath, requires = "report")]
    compare: Option<PathBuf>,

    /// Print JSON, with each sensor's results and each room's statistics
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    setup: SetupArgs,
}

/// Prepares the file that `option` names, if it has one of these extensions.
fn create(option: &str, path: &Path, extensions: &[&str]) -> Result<Output, CliError> {
    if !extensions.contains(&io::files::extension(path).as_str()) {
        return Err(CliError::Usage(format!(
            "--{option} {} must end in .{}",
            path.display(),
            extensions.join(" or .")
        )));
    }
    Ok(Output::create(path)?)
}

impl MeasureArgs {
    /// What is to be measured in `stage`, and the lux at the two ends of a plan's colour scale.
    fn study(&self, stage: &StageArgs) -> Result<(Study, [f32; 2]), CliError> {
        let listed = self.points.as_deref().map(study::read_points).transpose()?;
        let period = if stage.light.has_moment() { Period::Moment } else { Period::Year };
        let Setup { mut stage, .. } = Setup::load(&self.setup.options, stage)?;
        stage.inputs.add(&self.points);
        self.output
            .iter()
            .chain(&self.plan)
            .chain(&self.report)
            .try_for_each(|output| stage.inputs.spare(output))?;
        let document = &stage.opened.document;
        let mut grid = document.grid;
        if self.room.is_some() {
            (grid.room, grid.area) = (self.room, None);
        }
        let places = listed.map(Places::Points).or(grid.height.map(|_| Places::Plane(grid)));
        let places = places.ok_or_else(|| {
            CliError::Usage("say where to measure, with --points FILE or --grid HEIGHT".into())
        })?;
        if stage.has_default_light {
            console::warn(
                "the scene has no light, so this measures the default sun and sky; --daylight gives a real place's",
            );
        }
        Ok((stage.opened.study(&stage.model.scene, places, period), document.picture.illuminance_range))
    }
}

fn measure(study: &Study) -> Result<Report, StudyError> {
    let gpu = Gpu::headless()?;
    pollster::block_on(study.run(&gpu, console::percent_bar()))
}

fn summary(report: &Report) -> String {
    let blocks = report.summaries().into_iter().map(|(title, figures)| {
        let lines = figures.into_iter().map(|Figure { name, value, .. }| {
            let is_word = name.chars().skip(1).all(|letter| !letter.is_uppercase());
            format!("{:<17}{value}", if is_word { name.to_lowercase() } else { name.into() })
        });
        title
            .map(|title| title.replace(char::is_control, " "))
            .into_iter()
            .chain(lines)
            .collect::<Vec<_>>()
            .join("\n")
    });
    blocks.collect::<Vec<_>>().join("\n\n")
}

pub fn run(args: &MeasureArgs) -> Result<(), CliError> {
    let tables = args
        .output
        .iter()
        .map(|path| create("output", path, &["csv", "npy"]))
        .collect::<Result<Vec<_>, _>>()?;
    let plan = args.plan.as_deref().map(|path| create("plan", path, &["png"])).transpose()?;
    let page = args.report.as_deref().map(|path| create("report", path, &["html"])).transpose()?;
    let (study, range) = args.study(&args.setup.stage)?;
    let other = args.compare.as_ref().map(|path| {
        let mut stage = args.setup.stage.clone();
        stage.scenes.splice(..stage.scenes.len().min(1), [path.clone()]);
        args.study(&stage)
    });
    let other = other.transpose()?;
    let report = measure(&study)?;

    for table in tables {
        table.write(&if io::files::extension(table.path()) == "npy" {
            report.npy()
        } else {
            report.csv()
        })?;
    }
    if let Some((plan, (size, pixels))) =
        plan.and_then(|plan| Some((plan, study::draw_plan(&report, range)?)))
    {
        io::save_png(&plan, size, &pixels)?;
    }
    if let Some(page) = page {
        let other = other.map(|(study, _)| measure(&study)).transpose()?;
        page.write(study::page(&Vec::from_iter([&report].into_iter().chain(&other))).as_bytes())?;
    }
    console::print(if args.json {
        format!("{:#}", report.json())
    } else if report.layout.is_some() || matches!(study.lighting, Lighting::Year(_)) {
        summary(&report)
    } else {
        report.lux().iter().map(f64::to_string).collect::<Vec<_>>().join("\n")
    })
}
