//! The `info` command.

use std::fs;

use serde_json::Value;

use crate::program::Program;

/// A square of side 1, and a degenerate triangle.
const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\nf 1 1 2\n";

#[test]
fn counts_need_no_adapter_and_follow_the_resolution() {
    let program = Program::new();
    fs::write(program.path("square.obj"), SQUARE).unwrap();
    let [coarse, fine] = [32, 64].map(|resolution| {
        let mut command =
            program.command(&format!("info square.obj --json --bounds scene --resolution {resolution}"));
        let report: Value =
            serde_json::from_slice(&command.env("WGPU_BACKEND", "none").output().unwrap().stdout).unwrap();
        let side = report["voxels"].as_f64().unwrap().sqrt();
        assert!((f64::from(resolution - 6)..=resolution.into()).contains(&side), "{report}");
        assert!(
            report["triangles"] == 3 && report["warnings"].is_array() && report["source_voxels"].is_null()
        );
        assert!(report["build_ms"].as_f64().unwrap() > 0.0);
        report
    });
    for key in ["nodes", "bricks", "gpu_bytes"] {
        assert!(fine[key].as_u64().unwrap() > coarse[key].as_u64().unwrap(), "{key}");
    }
    assert!(program.run("info square.obj --resolution 16").starts_with("triangles      3\n"));
}

#[test]
fn what_cannot_be_voxelized_is_refused_in_one_line() {
    let program = Program::new();
    fs::write(program.path("empty.obj"), "v 0 0 0\n").unwrap();
    program.refuse("info empty.obj", 1, "empty.obj");
    program.refuse("info builtin:cornell --resolution 100", 2, "power of two");
    program.refuse("info builtin:cornell --resolution 65536", 1, "resolution");
    program.refuse("info builtin:cornell --resolution 2048 --bounds scene --memory-budget 100", 1, "budget");
    program.refuse("info builtin:cornell --memory-budget 1", 1, "budget");
}
