//! Translates shaders to the languages of Metal and Direct3D 12, as wgpu does on those systems.

use std::error::Error;

use naga::{
    back::{hlsl, msl, pipeline_constants::process_overrides},
    valid::{Capabilities, ValidationFlags, Validator},
};
use rayon::prelude::*;

use crate::gpu::{Recording, Stage};

/// That of macOS 10.14, the first with invariant positions.
const METAL_VERSION: (u8, u8) = (2, 1);

pub fn every_stage(recording: &Recording) {
    let mut stages = Vec::new();
    for stage in recording.stages() {
        if !stages.contains(&stage) {
            stages.push(stage);
        }
    }
    stages.par_iter().for_each(|stage| {
        let Stage { module, entry_point, constants, .. } = stage;
        translate(stage)
            .unwrap_or_else(|error| panic!("{} {entry_point:?} {constants:?}: {error:?}", module.label));
    });
}

fn translate(stage: &Stage) -> Result<(), Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(&stage.module.code)?;
    let validate = |capabilities| {
        Validator::new(ValidationFlags::all(), capabilities).validate(&module).map_err(Box::new)
    };
    let common = hlsl::supported_capabilities() & msl::supported_capabilities();
    let info = validate(common | Capabilities::CLIP_DISTANCES)?;
    // A device has that feature only if its language does.
    let [has_msl, has_hlsl] =
        [msl::supported_capabilities(), hlsl::supported_capabilities()].map(|own| validate(own).is_ok());
    let is_wanted = |entry: &&naga::EntryPoint| match stage.entry_point {
        Some(name) => entry.name == name,
        None => format!("{:?}", entry.stage).eq_ignore_ascii_case(stage.kind),
    };
    let entry = module.entry_points.iter().find(is_wanted).ok_or("no such entry point")?;
    let constants = stage.constants.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    let (module, info) = process_overrides(&module, &info, Some((entry.stage, &entry.name)), &constants)?;
    let entry_point = Some((entry.stage, entry.name.clone()));

    let options = msl::Options { lang_version: METAL_VERSION, ..Default::default() };
    let pipeline = msl::PipelineOptions { entry_point: entry_point.clone(), ..Default::default() };
    if has_msl {
        msl::write_string(&module, &info, &options, &pipeline)?.1.entry_point_names.remove(0)?;
    }

    let (options, pipeline) = (hlsl::Options::default(), hlsl::PipelineOptions { entry_point });
    if has_hlsl {
        hlsl::Writer::new(String::new(), &options, &pipeline)
            .write(&module, &info, None)?
            .entry_point_names
            .remove(0)?;
    }
    Ok(())
}
