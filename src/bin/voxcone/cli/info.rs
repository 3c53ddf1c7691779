//! `voxcone info`: a scene's counts, and the size of its octree.

use clap::Args;
use serde_json::json;
use voxcone::{color::luminance, gi::Voxels, render::RenderError};

use super::{
    CliError, console,
    setup::{Setup, SetupArgs},
};

const EXAMPLES: &str = "\
Examples:
  voxcone info house.glb                                   What it holds, and what it will cost
  voxcone info house.glb --resolution 1024 --json          The same at 1024³, for a script";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct InfoArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    setup: SetupArgs,
}

pub fn run(args: &InfoArgs) -> Result<(), CliError> {
    let Setup { stage, .. } = Setup::load(&args.setup.options, &args.setup.stage)?;
    let document = &stage.opened.document;
    let (settings, day) = (document.voxels.clone(), stage.opened.day());
    let (model, scene) = (&stage.model, &stage.model.scene);
    let voxels =
        Voxels::build_seen_from(scene, &settings, &[stage.camera.position]).map_err(RenderError::from)?;
    let octree = voxels.statistics();
    console::warn_if_reduced(octree);
    let build_ms = octree.build_time.as_secs_f64() * 1e3;
    let cameras: Vec<_> = scene.cameras.iter().map(|camera| camera.name.as_str()).collect();
    let clips: Vec<_> = model.animation.clips().iter().map(|clip| clip.name()).collect();
    if args.json {
        let mut report = json!({
            "triangles": model.triangles,
            "objects": scene.objects.len(),
            "materials": scene.materials.len(),
            "textures": scene.textures.len(),
            "lights": scene.lights.len(),
            "cameras": cameras,
            "clips": clips,
            "variants": model.variants.names(),
            "duration": stage.opened.duration(),
            "resolution": settings.resolution,
            "bounds": octree.bounds,
            "voxel_size": octree.voxel_size,
            "voxels": octree.voxels,
            "nodes": octree.nodes,
            "bricks": octree.bricks,
            "gpu_bytes": octree.gpu_bytes,
            "build_ms": build_ms,
            "models": document.model_names().map(|(_, name)| name).collect::<Vec<_>>(),
            "sky_lux": luminance(scene.sky.level_illuminance()),
            "warnings": model.warnings,
        });
        if let Some(count) = model.source_voxels {
            report["source_voxels"] = count.into();
        }
        if let Some(day) = day {
            report["sun"] =
                json!({ "elevation": day.sun.elevation, "azimuth": day.sun.azimuth, "lux": day.sun_lux() });
        }
        return console::print(format_args!("{report:#}"));
    }
    let rows = [
        ("triangles", Some(model.triangles.to_string())),
        ("source voxels", model.source_voxels.map(|count| count.to_string())),
        ("objects", Some(scene.objects.len().to_string())),
        ("materials", Some(scene.materials.len().to_string())),
        ("textures", Some(scene.textures.len().to_string())),
        ("lights", Some(scene.lights.len().to_string())),
        (
            "sun",
            day.map(|day| {
                format!(
                    "{:.1}° high at an azimuth of {:.1}°, {:.0} lx",
                    day.sun.elevation,
                    day.sun.azimuth,
                    day.sun_lux()
                )
            }),
        ),
        ("cameras", (!cameras.is_empty()).then(|| format!("{cameras:?}"))),
        ("clips", (!clips.is_empty()).then(|| format!("{clips:?}"))),
        (
            "variants",
            Some(model.variants.names()).filter(|names| !names.is_empty()).map(|names| format!("{names:?}")),
        ),
        ("resolution", Some(format!("{}³, voxels of {}", settings.resolution, octree.voxel_size as f32))),
        ("bounds", Some(format!("{} to {}", octree.bounds.min.as_vec3(), octree.bounds.max.as_vec3()))),
        ("voxels", Some(octree.voxels.to_string())),
        ("nodes", Some(octree.nodes.to_string())),
        ("bricks", Some(octree.bricks.to_string())),
        ("GPU memory", Some(indicatif::HumanBytes(octree.gpu_bytes).to_string())),
        ("build", Some(format!("{build_ms:.0} ms"))),
    ];
    let lines = rows.into_iter().filter_map(|(name, value)| Some(format!("{name:<15}{}", value?)));
    console::print(lines.collect::<Vec<_>>().join("\n"))
}
