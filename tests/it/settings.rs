//! A settings file in the place of a scene.

use std::fs;

use crate::program::Program;

const SMALL: &str = "--size 40x30 --frames 2";

const SETTINGS: &str = r#"
version = 1
scene = "builtin:cornell"
sky = [20, 30, 60]

[view]
eye = [0, 1, 3]
target = [0, 1, 0]
fov = 60

[[lights]]
kind = "sun"
direction = [0, 0, -1]
intensity = 700

[[views]]
name = "Near"
eye = [0, 1.6, 0.5]
target = [0, 1.6, 0]

[voxels]
resolution = 16
quality = "low"

[cones]
bounces = 1
"#;

#[test]
fn a_settings_file_gives_the_picture_of_the_same_options_and_options_override_it() {
    let program = Program::new();
    fs::write(program.path("Look.TOML"), SETTINGS).unwrap();
    let options =
        "--sky 20,30,60 --sun 0,0,1,700 --eye 0,1,3 --target 0,1,0 --fov 60 --resolution 16 --quality low";
    program.run(&format!("render Look.TOML -o file.exr {SMALL}"));
    program.run(&format!("render builtin:cornell -o options.exr {SMALL} {options} --bounces 1"));
    assert!(program.picture("file.exr") == program.picture("options.exr"));
    assert!(program.picture("file.exr").get_pixel(20, 8).0[0] > 100.0, "the sun lights the back wall");

    program.run(&format!("render Look.TOML -o near.exr {SMALL} --camera Near --layer depth"));
    assert!((program.picture("near.exr").get_pixel(20, 15).0[0] - 1.5).abs() < 1e-3);
    assert!(program.run("info Look.TOML --resolution 32 --json").contains("\"resolution\": 32"));
}

#[test]
fn a_settings_file_finds_its_scene_from_its_own_folder() {
    let program = Program::new();
    fs::create_dir(program.path("looks")).unwrap();
    fs::write(program.path("sheet.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let settings = "version = 1\nscene = '../sheet.obj'\n[[materials]]\nname = 'Gone'\nroughness = 0\n";
    fs::write(program.path("looks/a.toml"), settings).unwrap();
    let output = program.command("info looks/a.toml --json --resolution 16").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["triangles"], &report["lights"]), (&1.into(), &1.into()));
    assert_eq!(report["warnings"][0], "the scene has no material 'Gone' to change");
}

#[test]
fn a_bad_settings_file_is_refused_in_one_line_by_every_command() {
    let program = Program::new();
    fs::write(program.path("key.toml"), SETTINGS.replace("bounces", "bounce")).unwrap();
    fs::write(program.path("lost.toml"), SETTINGS.replace("builtin:cornell", "gone.glb")).unwrap();
    fs::write(program.path("loop.toml"), SETTINGS.replace("builtin:cornell", "loop.toml")).unwrap();
    for command in ["view", "info", "render -o a.png"] {
        program.refuse(&format!("{command} key.toml"), 1, "key.toml: line 26: unknown field `bounce`");
        program.refuse(&format!("{command} lost.toml"), 1, "lost.toml: there is no file 'gone.glb'");
        program.refuse(&format!("{command} loop.toml"), 1, "loop.toml");
    }
}
