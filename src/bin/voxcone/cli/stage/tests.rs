use clap::Parser;
use glam::Vec3;
use serde_json::json;
use voxcone::scene::{Material, Sky};

use super::*;
use crate::{cli::values::SkySource, document::Document, fixtures};

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    stage: StageArgs,
}

fn parse(line: &str) -> Result<StageArgs, CliError> {
    Ok(Line::try_parse_from(["voxcone"].into_iter().chain(line.split_whitespace()))?.stage)
}

/// A triangle with no light. With a camera, the camera travels from x = 0 to x = 4 in two seconds; without, the triangle does.
fn stage(line: &str, with_camera: bool) -> Stage {
    let model = fixtures::sail(&[("Slide", Vec3::X * 4.0)], |file| {
        if with_camera {
            let lens = |name, fov| json!({"name": name, "type": "perspective", "perspective": {"yfov": fov, "znear": 0.01}});
            file["cameras"] = json!([lens("Moving", 0.7), lens("Still", 0.3)]);
            file["scenes"][0]["nodes"] = json!([0, 2, 3]);
            file["nodes"] = json!([
                {"children": [1]},
                {"name": "Moving", "camera": 0, "translation": [0, 0, 1]},
                {"name": "Still", "camera": 1, "translation": [0, 0, 9]},
                {"mesh": 0},
            ]);
        }
    });
    parse(line)
        .unwrap()
        .arrange(Opened::new(Document::default(), model), 1.0, Opened::light_if_dark, Opened::framing)
        .unwrap()
}

#[test]
fn flags_come_before_a_named_camera_and_that_before_the_first() {
    let camera = stage("--camera Still --eye -1,2,3 --target=-1,2,-5 --fov 90", true).camera;
    assert_eq!((camera.position, camera.forward()), (DVec3::new(-1.0, 2.0, 3.0), Vec3::NEG_Z));
    assert_eq!(camera.projection, Projection::Perspective { fov: 90.0_f32.to_radians() });
    assert_eq!(stage("--camera Still", true).camera.position.z, 9.0);
    assert_eq!(stage("--camera 1", true).camera.position.z, 9.0);
    assert_eq!(stage("", true).camera.projection, Projection::Perspective { fov: 0.7 });
}

#[test]
fn the_view_follows_an_animated_camera_unless_the_eye_is_given() {
    let mut following = stage("--time 1 --fov 90 --target 4,0,-1", true);
    assert_eq!(following.camera.position.x, 2.0);
    following.pose(7.0);
    assert_eq!(following.camera.position.x, 4.0);
    assert!(following.camera.forward().abs_diff_eq(Vec3::NEG_Z, 1e-6));
    assert_eq!(following.camera.projection, Projection::Perspective { fov: 90.0_f32.to_radians() });
    assert_eq!(stage("--time 1 --eye 0,0,5", true).camera.position.x, 0.0);
}

#[test]
fn the_default_view_stays_still_while_the_model_moves() {
    let (early, late) = (stage("--clip Slide", false), stage("--clip 0 --time 2", false));
    assert_eq!(early.camera, late.camera);
    assert_eq!([early, late].map(|stage| stage.model.scene.bounds().center().x), [0.0, 4.0]);
}

#[test]
fn either_flag_turns_the_default_light_off() {
    let lights = |line| {
        let scene = stage(line, false).model.scene;
        (scene.lights.len(), scene.sky != Sky::default())
    };
    assert_eq!(lights(""), (1, true));
    assert_eq!(lights("--sky 0,0,0"), (0, false));
    assert_eq!(lights("--sky 1,1,1"), (0, true));
    assert_eq!(lights("--sun -1,1,0,5 --sun 1,1,0,5"), (2, false));
}

#[test]
fn a_share_is_for_every_material_of_its_name_and_each_keeps_one_edit() {
    let mut model = Model::default();
    for name in ["Pane", "Wall", "Pane"] {
        model.scene.materials.add(with!(Material { name: name.into(), ..Material::matte(Vec3::ONE) }));
    }
    let mut opened = Opened::new(Document::default(), model);
    parse("--reflectance Pane:0.25 --glazing Pane:50%").unwrap().materials.apply(&mut opened).unwrap();
    let edits = opened.document.materials.iter().map(|edit| (edit.index, edit.glazing, edit.reflectance));
    assert_eq!(Vec::from_iter(edits), [(Some(0), Some(0.5), None), (Some(2), Some(0.5), None)]);
}

#[test]
fn a_wrong_value_is_a_usage_error_of_one_line_that_names_it() {
    let lines = [
        "--eye nan,0,0",
        "--target 1,2",
        "--eye 1,2,3 --target 1,2,3",
        "--fov -5",
        "--fov 180",
        "--sun 0,0,0,10",
        "--sky -1,0,0",
        "--time inf",
        "--camera -1 builtin:cornell",
        "--camera Back builtin:cornell",
        "--clip 0 builtin:cornell",
        "builtin:teapot",
    ];
    for line in lines {
        let Err(CliError::Usage(message)) = parse(line).and_then(|args| args.load(1.0)) else {
            panic!("{line} was not refused as wrong usage");
        };
        let option = line.split(' ').next().unwrap();
        assert!(message.contains(option) && !message.contains('\n'), "{line}: {message}");
    }
}

#[test]
fn a_variant_and_a_turned_sky_come_from_options_or_from_settings() {
    let folder = tempfile::tempdir().unwrap();
    let model = r#"{ "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }], "materials": [{ "name": "navy" }],
        "accessors": [{ "componentType": 5126, "type": "VEC3", "count": 3 }],
        "extensions": { "KHR_materials_variants": { "variants": [{ "name": "Navy" }] } },
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "extensions":
            { "KHR_materials_variants": { "mappings": [{ "material": 0, "variants": [0] }] } } }] }] }"#;
    let settings = "version = 1\nscene = 'a.gltf'\nsky = 'a.hdr'\nsky_rotation = 180\nvariant = 'Navy'";
    let sky = b"#?RADIANCE\n\n-Y 1 +X 2\n\x80\x80\x80\x81\0\0\0\0";
    for (name, bytes) in [("a.gltf", model.as_bytes()), ("a.toml", settings.as_bytes()), ("a.hdr", sky)] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let load = |name: &str, line: &str| {
        let sky = (name == "a.gltf").then(|| SkySource::File(folder.path().join("a.hdr")));
        let mut args = StageArgs { scenes: vec![folder.path().join(name)], ..parse(line).unwrap() };
        args.light.sky = sky;
        args.load(1.0)
    };
    for (name, line, material, left) in [
        ("a.gltf", "", "", 1.0),
        ("a.gltf", "--variant Navy --sky-rotation -180", "navy", 0.0),
        ("a.toml", "", "navy", 0.0),
        ("a.toml", "--sky-rotation 450", "navy", 0.5),
    ] {
        let scene = load(name, line).unwrap().model.scene;
        assert_eq!(scene.drawables().next().unwrap().material.name, material);
        assert!(matches!(&scene.sky, Sky::Map(map) if map.radiance()[0].x == left), "{name} {line}");
    }
    assert!(load("a.gltf", "--variant Red").unwrap_err().to_string().contains("it has 0 'Navy'"));
    let unturnable = parse("builtin:cornell --sky-rotation 9").unwrap().load(1.0);
    assert!(unturnable.unwrap_err().to_string().contains("needs a panorama"));
}
