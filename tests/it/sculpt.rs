//! `voxcone sculpt`, and its two file formats.

use std::fs;

use serde_json::{Value, json};
use voxcone::{
    glam::{DAffine3, DVec3, Vec3},
    io,
    scene::Scene,
    sculpt::{Brush, Sculpture, SculptureView, Settings, Shape, Start, Stroke},
};

use crate::program::Program;

const STROKES: &str = include_str!("../fixtures/strokes-v1.json");
const SCULPTURE: &[u8] = include_bytes!("../fixtures/sculpture-v1.glb");
/// The counts in `SCULPTURE`.
const FACES: usize = 214;
const ELEMENTS: usize = 154;

fn strokes() -> Value {
    serde_json::from_str(STROKES).unwrap()
}

/// Replays a stroke file with some more options, and gives the sculpture's file.
fn replay(program: &Program, strokes: impl ToString, options: &str) -> Vec<u8> {
    fs::write(program.path("in.json"), strokes.to_string()).unwrap();
    program.run(&format!("sculpt in.json -o out.glb {options}"));
    fs::read(program.path("out.glb")).unwrap()
}

fn shown(sculpture: &Sculpture) -> Scene {
    let mut scene = Scene::default();
    SculptureView::new(DAffine3::IDENTITY).update(sculpture, &mut scene);
    scene
}

/// The mean of every triangle's corners in the world.
fn centroid(scene: &Scene) -> DVec3 {
    let mut sum = DVec3::ZERO;
    for (_, object) in scene.objects.iter() {
        let mesh = scene.meshes.get(object.mesh).unwrap();
        for &corner in mesh.triangles().as_flattened() {
            let point = mesh.positions()[corner as usize].as_dvec3();
            sum += object.transforms.iter().map(|place| place.transform_point3(point)).sum::<DVec3>();
        }
    }
    sum / (3 * scene.triangle_count()) as f64
}

#[test]
fn version_1_of_the_stroke_file_is_read() {
    let program = Program::new();
    fs::write(program.path("in.json"), STROKES).unwrap();
    let file = io::load_strokes(program.path("in.json")).unwrap();
    let mut settings = Settings::new(0.4, 0.4);
    (settings.seed, settings.look.shape) = (7, Shape::Berry);
    (settings.look.squish, settings.look.emission) = (0.9, Vec3::new(4.0, 2.0, 0.0));
    assert_eq!(
        (file.start, file.settings),
        (Some(Start::Box { size: Vec3::new(1.2, 0.8, 1.0) }), Some(settings))
    );
    let brushes: Vec<_> = file.strokes.iter().map(|stroke| (stroke.brush, stroke.amount)).collect();
    let twist = Brush::Twist { axis: Some(Vec3::Y) };
    assert_eq!(
        brushes,
        [
            (Brush::Sweep, 1.0),
            (Brush::Inflate, 0.1),
            (Brush::Inflate, -0.05),
            (twist, 0.5),
            (Brush::Smooth, 0.5)
        ]
    );
}

#[test]
fn version_1_of_the_sculpture_file_is_read_and_sculpted_on() {
    let program = Program::new();
    fs::write(program.path("old.glb"), SCULPTURE).unwrap();
    let mut sculpture = io::load_sculpture(program.path("old.glb")).unwrap();
    assert_eq!((sculpture.face_count(), sculpture.element_count()), (FACES, ELEMENTS));
    assert_eq!((sculpture.settings().seed, &sculpture.settings().look.shape), (7, &Shape::Berry));
    let drawn = io::load(program.path("old.glb")).unwrap().scene;
    assert!(centroid(&shown(&sculpture)).distance(centroid(&drawn)) < 1e-3);
    assert!(sculpture.apply(&Stroke::new(Brush::Inflate, 0.8, 0.2, [Vec3::X * 0.6])).unwrap());
}

#[test]
fn a_sculpture_opens_as_the_scene_that_it_shows_and_its_canvas_as_a_mesh() {
    let program = Program::new();
    for shape in ["pebble", "leaf", "berry", "brick"] {
        let mut file = strokes();
        file["element"]["shape"] = json!(shape);
        replay(&program, file, "--canvas canvas.ply");
        let sculpture = io::load_sculpture(program.path("out.glb")).unwrap();
        let (expected, opened) = (shown(&sculpture), io::load(program.path("out.glb")).unwrap());
        assert_eq!((opened.triangles, opened.warnings.len()), (expected.triangle_count(), 0));
        assert!(centroid(&opened.scene).distance(centroid(&expected)) < 1e-6);
        let glow = Vec3::new(4.0, 2.0, 0.0);
        assert_eq!(
            opened.scene.materials.iter().filter(|(_, material)| material.emission == glow).count(),
            8
        );

        let canvas = io::load(program.path("canvas.ply")).unwrap().scene;
        let (_, mesh) = canvas.meshes.iter().next().unwrap();
        assert_eq!(mesh.triangles(), sculpture.canvas_mesh().triangles());
        assert_eq!(mesh.positions().len(), sculpture.face_count() / 2 + 2);
    }
}

#[test]
fn saving_and_continuing_loses_nothing() {
    let program = Program::new();
    let mut file = strokes();
    (file["detail"], file["element"]["size"], file["seed"]) = (json!(0.15), json!(0.12), json!(u64::MAX));
    let (whole, all) = (replay(&program, &file, ""), file["strokes"].take());
    file["strokes"] = json!([]);
    let mut pieced = replay(&program, &file, "");
    for stroke in all.as_array().unwrap() {
        pieced = replay(&program, json!({"strokes": [stroke]}), "--from out.glb");
    }
    assert!(pieced == whole);
    assert!(replay(&program, &file, "--from out.glb") == whole);
}

#[test]
fn a_sculpture_saved_in_mid_stroke_is_saved_at_rest() {
    let program = Program::new();
    let mut sculpture = Sculpture::new(Start::Sphere { radius: 1.0 }, Settings::new(0.2, 0.2)).unwrap();
    sculpture.begin_stroke(Brush::Sweep, 0.7, Vec3::Y).unwrap();
    sculpture.continue_stroke(Vec3::Y * 1.6, 1.0).unwrap();
    io::save_sculpture(program.path("early.glb"), &sculpture).unwrap();
    sculpture.end_stroke();
    assert!(sculpture.settle());
    while sculpture.settle() {}
    io::save_sculpture(program.path("late.glb"), &sculpture).unwrap();
    assert!(fs::read(program.path("early.glb")).unwrap() == fs::read(program.path("late.glb")).unwrap());
}

#[test]
fn a_loaded_mesh_is_the_element_and_is_saved_with_the_sculpture() {
    let program = Program::new();
    image::RgbImage::from_pixel(2, 2, image::Rgb([200, 90, 10])).save(program.path("skin.png")).unwrap();
    fs::write(program.path("tile.mtl"), "newmtl skin\nmap_Kd skin.png\n").unwrap();
    let tile = "mtllib tile.mtl\nusemtl skin\nv 0 0 0\nv 0 0 9\nv 9 2 0\nvt 0 0\nvt 1 1\nf 1/1 2/2 3/1\n";
    fs::write(program.path("tile.obj"), tile).unwrap();
    let mut file = strokes();
    file["element"] = json!({"shape": "mesh", "file": "tile.obj", "size": 0.3});
    let saved = replay(&program, file, "");
    fs::remove_file(program.path("tile.obj")).unwrap();
    assert!(replay(&program, json!({"strokes": []}), "--from out.glb") == saved);
    let sculpture = io::load_sculpture(program.path("out.glb")).unwrap();
    let scene = io::load(program.path("out.glb")).unwrap().scene;
    assert_eq!(scene.triangle_count() as usize, sculpture.face_count() + sculpture.element_count());
    assert_eq!(scene.textures.iter().next().unwrap().1.size().to_array(), [2, 2]);
}

#[test]
fn the_seed_matters_and_the_way_the_file_was_saved_does_not() {
    let program = Program::new();
    let clean = replay(&program, STROKES, "");
    assert!(replay(&program, format!("\u{feff}{}", STROKES.replace('\n', "\r\n")), "") == clean);
    assert!(replay(&program, STROKES.replace("\"version\": 1,", ""), "") == clean);
    assert!(replay(&program, STROKES.replace("\"seed\": 7", "\"seed\": 8"), "") != clean);
    assert!(replay(&program, STROKES.replace(": 7", ": 7.0").replace(": 1,", ": 1.0,"), "") == clean);
    let utf16: Vec<u8> = format!("\u{feff}{STROKES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(program.path("in.json"), utf16).unwrap();
    program.run("sculpt in.json -o out.glb");
    assert!(fs::read(program.path("out.glb")).unwrap() == clean);
}

#[test]
fn a_bad_stroke_file_is_refused_by_name_and_the_old_output_stays() {
    let program = Program::new();
    fs::write(program.path("out.glb"), "old").unwrap();
    for (from, to, cause) in [
        ("\"version\": 1", "\"version\": 2, \"layers\": 5", "version 2"),
        ("\"seed\"", "\"sead\"", "unknown field `sead`"),
        ("\"squish\"", "\"squash\"", "unknown field `squash`"),
        ("\"size\": [", "\"sides\": [", "unknown field `sides`"),
        ("\"radius\": 0.9", "\"raduis\": 0.9", "unknown field `raduis`"),
        ("\"sweep\"", "\"chisel\"", "`chisel`"),
        ("\"box\"", "\"cone\"", "`cone`"),
        ("\"berry\"", "\"mesh\"", "needs a `file`"),
        ("\"berry\"", "\"mesh\", \"file\": \"gone.obj\"", "gone.obj was not found"),
        ("\"amount\": 0.1,", "", "stroke 2: this brush needs an `amount`"),
        ("\"radius\": 0.8", "\"radius\": -1", "stroke 4: `radius` is -1"),
        ("[[0, 0, 0.5]]", "[]", "stroke 2: `path` has no points"),
        ("[[0, 0, 0.5]]", "[[0, 0]]", "line 9"),
        ("[0.2, 0.8, 0]", "[1e8, 0, 0]", "stroke 1: the stroke is too long"),
        ("[0.2, 0.8, 0]", "[1e300, 0, 0]", "in.json"),
        ("\"detail\": 0.4", "\"detail\": 0.0001", "the limit is 2000000"),
        ("\"detail\": 0.4,", "", "`detail`"),
        ("\"size\": 0.4", "\"size\": 0.0001", "`size` is too small"),
        ("\"seed\": 7", "\"seed\": 7.5", "`seed` must be a whole number"),
        ("  ]\n}", "", "not valid JSON: EOF"),
    ] {
        fs::write(program.path("in.json"), STROKES.replace("\r\n", "\n").replace(from, to)).unwrap();
        program.refuse("sculpt in.json -o out.glb", 1, cause);
    }
    program.refuse("sculpt in.json -o in.json", 2, ".glb");
    program.refuse("sculpt in.json -o out.glb --canvas no/canvas.ply", 1, "folder");
    assert_eq!(fs::read(program.path("out.glb")).unwrap(), b"old");
}

#[test]
fn only_a_sculpture_of_a_known_version_is_continued() {
    let program = Program::new();
    fs::write(program.path("in.json"), STROKES).unwrap();
    let replaced = |from: &[u8], to: &[u8]| {
        let at = SCULPTURE.windows(from.len()).position(|window| window == from).unwrap();
        [&SCULPTURE[..at], to, &SCULPTURE[at + from.len()..]].concat()
    };
    for (bytes, cause) in [
        (replaced(b"\"version\":1", b"\"version\":2"), "version 2"),
        (replaced(b"voxcone_sculpture", b"someone_elses_key"), "not a sculpture"),
        (replaced(b"\"detail\":0.4", b"\"detail\":0.1"), "longer than `detail`"),
        (SCULPTURE[..SCULPTURE.len() / 2].to_vec(), "cut short"),
        (STROKES.into(), "not a GLB"),
    ] {
        fs::write(program.path("old.glb"), bytes).unwrap();
        program.refuse("sculpt in.json -o out.glb --from old.glb", 1, cause);
    }
}

#[test]
fn damaged_records_are_refused_or_harmless() {
    let program = Program::new();
    // The records are the last thing in the file.
    let records = 16 * (FACES / 2 + 2) + 16 * FACES + 48 * ELEMENTS;
    let mut refused = 0;
    for (at, bit) in (SCULPTURE.len() - records..SCULPTURE.len()).step_by(37).zip((0..8).cycle()) {
        let mut bytes = SCULPTURE.to_vec();
        bytes[at] ^= 1 << bit;
        fs::write(program.path("old.glb"), bytes).unwrap();
        match io::load_sculpture(program.path("old.glb")) {
            Ok(mut sculpture) => {
                assert!(sculpture.apply(&Stroke::new(Brush::Inflate, 3.0, 0.1, [Vec3::ZERO])).unwrap())
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100, "{refused}");
}
