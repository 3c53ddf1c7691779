//! No command writes over what it reads, and only the user lets a model read other folders.

use std::{fs, os::unix::fs::symlink};

use crate::program::Program;

const QUICK: &str = "--size 4x4 --frames 1 --path-trace";
const REPLACES: &str = "would replace the input";
const CORNER: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nf 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 1/1 4/1 3/1\nf 2/1 3/1 4/1\n";

/// A folder with `chair.obj`, whose library has this `map`.
fn with_chair(map: &str) -> Program {
    let program = Program::new();
    fs::create_dir(program.path("chair")).unwrap();
    fs::write(program.path("chair/chair.obj"), format!("mtllib chair.mtl\nusemtl wood\n{CORNER}")).unwrap();
    fs::write(program.path("chair/chair.mtl"), format!("newmtl wood\nmap_Kd {map}\n")).unwrap();
    image::RgbImage::new(2, 2).save(program.path("chair").join(map)).unwrap();
    program
}

impl Program {
    /// Expects `line` to be refused, and to leave `input` as it is.
    #[track_caller]
    fn spare(&self, line: &str, input: &str) {
        let before = fs::read(self.path(input)).unwrap();
        self.refuse(line, 1, REPLACES);
        assert_eq!(fs::read(self.path(input)).unwrap(), before, "{line}");
    }
}

#[test]
fn a_model_s_texture_is_not_replaced_by_any_path_or_link() {
    let (program, texture) = (with_chair("wood_2.png"), "chair/wood_2.png");
    symlink(texture, program.path("soft.png")).unwrap();
    symlink("chair", program.path("seat")).unwrap();
    for name in ["hard.png", "hard.mp4", "hard.svg"] {
        fs::hard_link(program.path(texture), program.path(name)).unwrap();
    }
    for output in [texture, "seat/../chair/./wood_2.png", "soft.png", "hard.png", "hard.mp4 --turntable"] {
        program.spare(&format!("render chair/chair.obj {QUICK} -o {output}"), texture);
    }
    program.spare(
        &format!("render builtin:cornell chair/chair.obj {QUICK} --sequence 0..3 -o seat/wood_#.png"),
        texture,
    );
    assert!(!program.path("chair/wood_0.png").exists());
    program.spare("warnock chair/chair.obj -o hard.svg", texture);
    program.spare("measure chair/chair.obj --grid 0.5 --plan soft.png", texture);

    // A map of a material that nothing uses is never read, but is the model's all the same.
    fs::write(program.path("chair/chair.mtl"), "newmtl wood\nnewmtl spare\nmap_Ks -s 2 2 wood_2.png\n")
        .unwrap();
    program.spare(&format!("render chair/chair.obj {QUICK} -o soft.png"), texture);
    (0..2).for_each(|_| _ = program.run(&format!("render chair/chair.obj {QUICK} -o chair/chair.png")));
}

#[test]
fn a_sky_a_settings_file_and_a_table_of_sensors_are_not_replaced() {
    let program = Program::new();
    image::Rgb32FImage::new(2, 1).save(program.path("sky.exr")).unwrap();
    fs::write(program.path("look.toml"), "version = 2\nscene = 'builtin:cornell'\nsky = 'sky.exr'\n")
        .unwrap();
    fs::write(program.path("desks.csv"), "0,1,0,0,1,0\n").unwrap();
    symlink("look.toml", program.path("look.png")).unwrap();
    for scene in ["builtin:cornell --sky sky.exr", "look.toml", "look.toml --sky 1,1,1"] {
        program.spare(&format!("render {scene} {QUICK} -o sky.exr"), "sky.exr");
    }
    program.spare(&format!("render look.toml {QUICK} -o look.png"), "look.toml");
    program.spare("measure builtin:cornell --points desks.csv -o desks.csv", "desks.csv");
}

#[test]
fn a_sculpture_goes_on_in_place_but_replaces_neither_its_element_nor_its_strokes() {
    let program = Program::new();
    let write = |element: &str| {
        let start = r#""start": {"shape": "sphere", "radius": 1}, "detail": 0.3, "strokes": []"#;
        fs::write(program.path("in.json"), format!(r#"{{{start}, "element": {{"size": 0.8{element}}}}}"#))
            .unwrap();
    };
    write("");
    program.run("sculpt in.json -o heap.glb --canvas ball.ply");
    program.run("sculpt in.json --from heap.glb -o heap.glb");
    symlink("in.json", program.path("strokes.glb")).unwrap();
    symlink("heap.glb", program.path("heap.ply")).unwrap();
    program.spare("sculpt in.json -o strokes.glb", "in.json");
    program.spare("sculpt in.json --from heap.glb -o new.glb --canvas heap.ply", "heap.glb");
    write(r#", "shape": "mesh", "file": "heap.glb""#);
    program.spare("sculpt in.json -o heap.glb", "heap.glb");
    write(r#", "shape": "mesh", "file": "ball.ply""#);
    program.spare("sculpt in.json -o new.glb --canvas ball.ply", "ball.ply");
    assert!(!program.path("new.glb").exists());
}

#[test]
fn an_option_allows_a_folder_and_a_settings_file_cannot() {
    let program = with_chair("../wood.png");
    let look = "version = 2\nscene = 'chair/chair.obj'\n";
    fs::write(program.path("look.toml"), look).unwrap();
    let textures = |line: &str| {
        let report = program.run(&format!("info --resolution 16 --json {line}"));
        serde_json::from_str::<serde_json::Value>(&report).unwrap()["textures"].as_u64().unwrap()
    };
    let lines = [
        "chair/chair.obj",
        "look.toml",
        "look.toml --allow-folder .",
        "builtin:cornell chair/chair.obj --allow-folder .",
    ];
    assert_eq!(lines.map(textures), [0, 0, 1, 1]);
    program.refuse("info look.toml --allow-folder nowhere", 2, "--allow-folder nowhere");
    fs::write(program.path("look.toml"), format!("{look}allow_folder = '.'\n")).unwrap();
    program.refuse("info look.toml", 1, "allow_folder");
}
