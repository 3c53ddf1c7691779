//! The `render` command.

use std::fs;

use crate::program::Program;

const SMALL: &str = "--size 16x16 --resolution 16";
const VIEW: &str = "--eye 0,0,2 --target 0,0,0 --fov 90";

/// A white matte triangle around the origin that faces +Z, and backs away by one unit in a second.
const RETREAT: &str = r#"{
  "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
  "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}}],
  "animations": [{"samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
  "buffers": [{"uri": "retreat.bin", "byteLength": 68}], "bufferViews": [{"buffer": 0, "byteLength": 68}],
  "accessors": [
    {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]},
    {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]},
    {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3"}
  ]
}"#;

fn with_retreat() -> Program {
    let program = Program::new();
    let numbers: [f32; 17] = [-1., -1., 0., 1., -1., 0., 0., 1., 0., 0., 1., 0., 0., 0., 0., 0., -1.];
    fs::write(program.path("retreat.gltf"), RETREAT).unwrap();
    fs::write(program.path("retreat.bin"), numbers.map(f32::to_le_bytes).as_flattened()).unwrap();
    program
}

#[test]
fn an_exr_holds_each_layer_in_its_units() {
    let program = with_retreat();
    let sun = 1000.0 / std::f32::consts::PI;
    for (options, surface, background) in [
        ("--layer direct --exposure 7", sun, 50.0),
        ("--layer indirect", 50.0, 0.0),
        ("--layer depth --time 0.5", 2.5, 0.0),
        ("--layer depth --play 0.9 --time 5e0", 3.0, 0.0),
    ] {
        program.run(&format!(
            "render retreat.gltf -o a.exr {SMALL} {VIEW} --frames 2 --sun 0,0,2,1000 --sky 50,50,50 {options}"
        ));
        let picture = program.picture("a.exr");
        for (found, expected) in [(picture[(8, 8)][1], surface), (picture[(0, 0)][1], background)] {
            assert!((found - expected).abs() <= 0.01 * expected, "{options}: {found} is not {expected}");
        }
    }
}

#[test]
fn the_reported_exposure_gives_the_same_picture() {
    let (program, line) = (with_retreat(), format!("render retreat.gltf {SMALL} --frames 2 --json"));
    let report: serde_json::Value = serde_json::from_str(&program.run(&format!("{line} -o a.png"))).unwrap();
    program.run(&format!("{line} -o b.png --exposure {}", report["exposure"]));
    assert!(report["output"] == "a.png" && program.picture("a.png") == program.picture("b.png"));
}

#[test]
fn two_halves_of_a_sequence_equal_the_whole() {
    let program = with_retreat();
    let render = |frames: &str, name: &str| {
        program.run(&format!("render retreat.gltf {SMALL} --frames 2 --fps 4 --sequence {frames} -o {name}_##.exr --skip-existing"));
    };
    let read = |name: &str| [0, 1, 2, 3].map(|frame| program.picture(&format!("{name}_0{frame}.exr")));
    render("0..3", "whole");
    render("2..3", "half");
    render("0..1", "half");
    let whole = read("whole");
    assert!(whole == read("half") && whole[0] != whole[3]);

    fs::write(program.path("whole_01.exr"), "kept").unwrap();
    fs::remove_file(program.path("whole_02.exr")).unwrap();
    render("0..3", "whole");
    assert_eq!(fs::read(program.path("whole_01.exr")).unwrap(), b"kept");
    assert!(program.picture("whole_02.exr") == whole[2]);
}

#[test]
fn failures_are_one_line_and_leave_no_file() {
    let program = with_retreat();
    program.refuse("render -o a.gif", 2, ".webp or .exr");
    program.refuse("render -o a.png --sequence 0..3", 2, "#");
    program.refuse("render -o a#.png --sequence 0..3 --time 1", 2, "--time");
    program.refuse("render -o a.png --aperture 91", 2, "--aperture");
    program.refuse("render missing.glb -o nowhere/a.png", 1, "nowhere");
    program.refuse("render missing.glb -o a.png", 1, "missing.glb");
    program.refuse("render retreat.gltf -o a.png --size 16384x16384", 1, "16384x16384");
    let output =
        program.command("render retreat.gltf -o a.png").env("WGPU_BACKEND", "none").output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("install"));
    assert!(!program.path("a.png").exists());
}

#[test]
fn the_path_tracer_renders_pictures_and_sequences_with_no_graphics_driver() {
    let program = with_retreat();
    let run = |options: &str| {
        let mut command =
            program.command(&format!("render retreat.gltf --path-trace {SMALL} {VIEW} {options}"));
        assert!(command.env("WGPU_BACKEND", "noop").status().unwrap().success(), "{options}");
    };
    let middle = |name: &str| program.picture(name).get_pixel(8, 8).0[0];
    run("--sun 0,0,1,314.159 -o lit.exr");
    assert!((middle("lit.exr") - 100.0).abs() < 0.01);
    run("--layer depth --sequence 0..1 --fps 1 -o depth_#.exr");
    assert!((middle("depth_0.exr") - 2.0).abs() < 1e-4 && (middle("depth_1.exr") - 3.0).abs() < 1e-4);

    program.refuse("render builtin:cornell --path-trace --layer voxels -o a.png", 2, "'voxels'");
    program.refuse("render builtin:cornell --path-trace --size 16384x16384 -o a.png", 2, "pixels");
    program.refuse("render builtin:cornell --path-trace --play 0 -o a.png", 2, "--play");
    assert!(!program.path("a.png").exists());
}
