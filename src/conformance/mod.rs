//! Tests that the shaders and pipelines are standard WebGPU, and not only what wgpu accepts here.
//!
//! Every pipeline is made once and recorded. `scripts/dawn/check` replays the recording in Dawn.

mod coverage;
mod translate;
mod variants;

use crate::gpu::Recording;

/// Set to a file's path, to have the recording written there as JSON.
const OUTPUT: &str = "VOXCONE_PIPELINES";

#[test]
fn every_pipeline_is_recorded_and_translates() {
    let recording = Recording::of(variants::make_every_pipeline);
    if let Some(path) = std::env::var_os(OUTPUT) {
        std::fs::write(path, serde_json::to_string(&recording).unwrap()).unwrap();
    }
    let missed = coverage::missed_entry_points(&recording);
    assert!(missed.is_empty(), "`make_every_pipeline` makes no pipeline with {missed:#?}");
    translate::every_stage(&recording);
}
