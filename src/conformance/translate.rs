//! Translates shaders to the language of Direct3D 12, as wgpu does on Windows.

use std::error::Error;

use rayon::prelude::*;
use wgpu::naga::{
    self,
    back::{hlsl, pipeline_constants::process_overrides},
    valid::{ValidationFlags, Validator},
};

use crate::gpu::{Recording, Stage};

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
    let info = Validator::new(ValidationFlags::all(), hlsl::supported_capabilities()).validate(&module)?;
    let is_wanted = |entry: &&naga::EntryPoint| match stage.entry_point {
        Some(name) => entry.name == name,
        None => format!("{:?}", entry.stage).eq_ignore_ascii_case(stage.kind),
    };
    let entry = module.entry_points.iter().find(is_wanted).ok_or("no such entry point")?;
    let constants = stage.constants.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    let (module, info) = process_overrides(&module, &info, Some((entry.stage, &entry.name)), &constants)?;
    let entry_point = Some((entry.stage, entry.name.clone()));

    let (options, pipeline) = (hlsl::Options::default(), hlsl::PipelineOptions { entry_point });
    hlsl::Writer::new(String::new(), &options, &pipeline)
        .write(&module, &info, None)?
        .entry_point_names
        .remove(0)?;
    Ok(())
}
