//! Several models, the showroom, and pictures with an alpha and layers.

use std::fs;

use crate::program::Program;

const QUICK: &str = "--resolution 16 --quality low";

/// A unit cube that stands on the origin, and a unit square in millimetres that faces +Z.
fn with_models() -> Program {
    let program = Program::new();
    let corners: String = (0..8)
        .map(|i| format!("v {} {} {}\n", f64::from(i & 1) - 0.5, i >> 1 & 1, f64::from(i >> 2) - 0.5))
        .collect();
    fs::write(
        program.path("cube.obj"),
        corners + "f 1 5 7 3\nf 6 2 4 8\nf 1 2 6 5\nf 7 8 4 3\nf 2 1 3 4\nf 5 6 8 7\n",
    )
    .unwrap();
    let header = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
                  element face 1\nproperty list uchar int vertex_indices\nend_header\n";
    fs::write(
        program.path("lid.ply"),
        header.to_owned() + "-500 -500 0\n500 -500 0\n500 500 0\n-500 500 0\n4 0 1 2 3\n",
    )
    .unwrap();
    program
}

#[test]
fn models_of_any_formats_are_placed_by_name() {
    let program = with_models();
    let line =
        "warnock cube.obj lid.ply -o a.exr --layer depth --size 9x9 --eye 0,10,0 --target 0,0,0 --fov 5";
    for (options, depth) in [
        ("--hide lid", 9.0),
        ("--up lid:z --resize lid:0.001 --place 1:0,3,0", 7.0),
        ("--hide 1 --turn 180,0,0", 10.0),
    ] {
        program.run(&format!("{line} {options}"));
        assert!((program.picture("a.exr")[(4, 4)][0] - depth).abs() < 1e-4, "{options}");
    }
    program.refuse(&format!("{line} --place sofa:0,0,0"), 2, "it has 0 'cube', 1 'lid'");
    program.refuse(&format!("{line} missing.stl"), 1, "missing.stl");
    program.refuse(&format!("{line} look.toml"), 2, "the first");
    let alone = program.command(&format!("{line} --sun 0,1,0,100")).output().unwrap();
    assert!(String::from_utf8_lossy(&alone.stderr).contains("leaves the sky black"));
}

#[test]
fn the_showroom_s_ground_meets_its_backdrop_unseen_and_keeps_its_shadow_when_cut_out() {
    let program = with_models();
    let line =
        format!("render cube.obj --showroom {QUICK} --size 48x48 --eye 0,2,9 --target 0,0.5,0 --fov 40");
    program.run(&format!("{line} --frames 12 -o a.exr"));
    let picture = program.picture("a.exr");
    let row = |y| (0..48).map(|x| picture[(x, y)][1]).sum::<f32>() / 48.0;
    assert!(
        (row(44) / row(0) - 1.0).abs() < 0.05 && picture[(24, 24)][1] > 1.5 * row(0),
        "{} and {}",
        row(44),
        row(0)
    );

    program.run(&format!("{line} --frames 64 --transparent --layers depth,normal -o a.exr"));
    let file = exr::prelude::read_first_flat_layer_from_file(program.path("a.exr")).unwrap();
    let channels = &file.layer_data.channel_data.list;
    let names: Vec<_> = channels.iter().map(|channel| channel.name.to_string()).collect();
    assert_eq!(names, ["A", "B", "G", "R", "depth.Z", "normal.B", "normal.G", "normal.R"]);
    let at = |channel: usize, x: usize, y: usize| {
        channels[channel].sample_data.value_by_flat_index(y * 48 + x).to_f32()
    };
    assert_eq!([at(0, 2, 2), at(2, 2, 2), at(0, 24, 24)], [0.0, 0.0, 1.0]);
    let black = (0..48 * 48).map(|i| (i % 48, i / 48)).filter(|&(x, y)| at(2, x, y) == 0.0);
    let shadow = black.map(|(x, y)| at(0, x, y)).fold(0.0, f32::max);
    let open = (0..48).map(|x| at(0, x, 44)).sum::<f32>() / 48.0;
    assert!(shadow > 0.1 && open < 0.01, "the shadow has {shadow}, and the open ground {open}");
    assert!((at(4, 24, 24) - 8.62).abs() < 0.1 && at(5, 24, 24) > 0.99);
}

#[test]
fn the_meter_looks_at_the_subject_in_both_renderers_unless_told_otherwise() {
    let program = with_models();
    let exposure = |options: &str| {
        let line = format!(
            "render cube.obj {QUICK} --size 32x32 --frames 1 --eye 0,0.5,3 --sky 1,1,1 --sun 0,0,1,3000 -o a.png --json {options}"
        );
        serde_json::from_str::<serde_json::Value>(&program.run(&line)).unwrap()["exposure"].as_f64().unwrap()
    };
    let subject = exposure("");
    let shown = program.picture("a.png")[(16, 16)][1];
    assert!((shown - 0.46).abs() < 0.02, "{shown} is not middle grey");
    assert!(
        (exposure("--path-trace") / subject - 1.0).abs() < 0.1
            && exposure("--metering frame") > 20.0 * subject
    );
}
