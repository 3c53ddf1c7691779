//! The `bench` command. Its times are only checked to be there.

use serde_json::Value;

use crate::program::Program;

#[test]
fn every_motion_reports_its_frames_and_passes() {
    let program = Program::new();
    for motion in ["none", "camera", "light", "objects", "play"] {
        let line =
            format!("bench builtin:cornell --size 32x24 --resolution 16 --frames 2 --motion {motion} --json");
        let report: Value = serde_json::from_str(&program.run(&line)).unwrap();
        let number = |key: &str| report[key].as_f64().unwrap();
        assert!(
            number("frame_p99_ms") >= number("frame_ms")
                && number("build_ms") > 0.0
                && number("gpu_bytes") > 0.0
                && number("view_bytes") > 0.0
        );
        assert!(
            number("cpu_ms") > 0.0 && number("gpu_ms") > number("lighting_ms") && number("lighting_ms") > 0.0
        );
        assert!(["dispatches", "draws", "cones"].into_iter().all(|key| number(key) >= 1.0), "{report}");
        assert!(report["adapter"].is_string() && report["passes"]["g-buffer"].is_f64(), "{report}");
    }
    program.refuse("bench --frames 0", 2, "--frames");
}
