//! glTF containers, geometry, nodes, lights and cameras.

use base64::{Engine, engine::general_purpose::STANDARD};
use glam::{DVec3, Vec2, Vec3, Vec4};
use meshoptimizer_rs::{Workspace, codec};
use serde_json::json;

use super::{gltf_file::*, *};
use crate::scene::{LightKind, Projection, UvSet};

const STRIP: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];

/// A 2×2 square with the colour (255, 0, 51), from Google's encoder.
pub fn draco() -> File {
    const SQUARE: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/ARECAAAA/wAAAQICAwEAAQEACQMAAQIBAQEBAmdZNVUF/49VBQS16o2AAAAAAP8AAAABAQEAAwMBMAEQAwAogpgAAAAAAP8AAAAAAAAAAAAAAAAAAAAAAABACA==";
    let mut file = File::new(&[]);
    let view = file.view(&STANDARD.decode(SQUARE).unwrap());
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file.json["accessors"] = json!([
        { "componentType": F32, "type": "VEC3", "count": 4 },
        { "componentType": U8, "type": "VEC3", "count": 4, "normalized": true },
    ]);
    file.attribute("COLOR_0", 1);
    file.primitive()["extensions"]["KHR_draco_mesh_compression"] =
        json!({ "bufferView": view, "attributes": { "POSITION": 1, "COLOR_0": 0 } });
    file
}

pub fn meshopt() -> File {
    let (plain, encoding) = (bytemuck::cast_slice(&TRIANGLE), codec::VertexEncoding::DEFAULT);
    let packed = codec::encode_vertex_buffer(plain, 3, 12, encoding, &mut Workspace::default()).unwrap();
    let mut file = File::new(&[]).with("/accessors/0/count", 3.into());
    file.view(&packed);
    file.push(
        "buffers",
        json!({ "uri": "absent.bin", "extensions": { "EXT_meshopt_compression": { "fallback": true } } }),
    );
    let stream = json!({ "buffer": 0, "byteLength": packed.len(), "byteStride": 12, "count": 3, "mode": "ATTRIBUTES" });
    file.json["bufferViews"][0] =
        json!({ "buffer": 1, "byteLength": 36, "extensions": { "EXT_meshopt_compression": stream } });
    file
}

pub fn sparse() -> File {
    let mut file = File::new(&TRIANGLE);
    let (places, values) =
        (file.view(&[2, 1]), file.view(bytemuck::cast_slice(&[0.0_f32, 5.0, 0.0, 3.0, 0.0, 0.0])));
    let patch = json!({ "count": 2, "indices": { "bufferView": places, "componentType": U8 }, "values": { "bufferView": values } });
    file.with("/accessors/0/sparse", patch)
}

#[test]
fn binary_embedded_and_external_files_agree() {
    let file = File::new(&TRIANGLE);
    let expected = [[DVec3::ZERO, DVec3::X, DVec3::Y]];
    assert_eq!(file.open().corners(), expected);
    assert_eq!(open("A.GLTF", format!("\u{feff}{}\r\n", file.embedded())).corners(), expected);
    for bytes in resaved(
        &serde_json::to_string_pretty(&file.with("/buffers/0/uri", data_uri(&file.buffer).into()).json)
            .unwrap(),
    ) {
        assert_eq!(open("a.gltf", bytes).corners(), expected);
    }
    assert_eq!(open("binary.gltf", file.glb()).corners(), expected);
    let folder = Folder::new().with("data/é ❤.bin", &file.buffer).with("50%20.bin", &file.buffer);
    for uri in ["data/%C3%A9%20%E2%9D%A4.bin", "./data/é ❤.bin", "DATA\\É ❤.BIN", "50%20.bin"] {
        let model = folder.load("a.gltf", file.text(uri)).unwrap();
        assert_eq!((model.corners(), model.files.len()), (expected.to_vec(), 2), "{uri}");
    }
}

#[test]
fn strips_and_fans_keep_their_winding() {
    let strip = File::new(&STRIP).with("/meshes/0/primitives/0/mode", 5.into());
    let mut fan = strip.with("/meshes/0/primitives/0/mode", 6.into());
    fan.primitive()["indices"] = fan.accessor(U8, 1, &[0_u8, 1, 3, 2]).into();
    for model in [strip.open(), fan.open()] {
        assert_eq!((model.triangles, model.areas()), (2, vec![DVec3::Z / 2.0; 2]));
    }
}

#[test]
fn interleaved_and_quantized_attributes_are_decoded() {
    let mut file = File::new(&[]);
    let rows: [[i16; 6]; 3] = [[0, 0, 0, 0, 0, 0], [-300, 0, 0, 0, 32767, 0], [0, 7, 0, 0, 0, -32768]];
    let view = file.view(bytemuck::cast_slice(&rows));
    file.json["bufferViews"][view]["byteStride"] = 12.into();
    file.json["accessors"] = json!([
        { "bufferView": view, "componentType": I16, "type": "VEC3", "count": 3 },
        { "bufferView": view, "byteOffset": 8, "componentType": I16, "type": "VEC2", "count": 3, "normalized": true },
    ]);
    file.attribute("TEXCOORD_1", 1);
    let (normals, colors) = (
        file.normalized(I8, 3, &[0_i8, 0, -127].repeat(3)),
        file.normalized(U16, 4, &[65_535_u16, 0, 13_107, 0].repeat(3)),
    );
    file.attribute("NORMAL", normals);
    file.attribute("COLOR_0", colors);
    let model = file.open();
    assert_eq!(model.mesh(0).positions(), [Vec3::ZERO, Vec3::X * -300.0, Vec3::Y * 7.0]);
    assert_eq!(model.mesh(0).uvs(UvSet::Second), [Vec2::ZERO, Vec2::X, Vec2::NEG_Y]);
    assert_eq!(model.mesh(0).normals(), [Vec3::NEG_Z; 3]);
    assert_eq!(model.mesh(0).colors(), [Vec4::new(1.0, 0.0, 0.2, 0.0); 3]);
}

#[test]
fn sparse_values_replace_stored_or_absent_ones() {
    for file in [sparse(), sparse().with("/accessors/0/bufferView", json!(null))] {
        assert_eq!(file.open().corners(), [[DVec3::ZERO, DVec3::X * 3.0, DVec3::Y * 5.0]]);
    }
}

#[test]
fn draco_and_meshopt_are_decoded() {
    let model = draco().open();
    assert_eq!(model.areas(), [DVec3::Z * 2.0; 2]);
    assert_eq!(model.mesh(0).colors(), [Vec4::new(1.0, 0.0, 0.2, 1.0); 4]);
    assert_eq!(meshopt().open().corners(), File::new(&TRIANGLE).open().corners());
}

#[test]
fn meshopt_filters_and_index_streams_are_decoded() {
    let workspace = &mut Workspace::default();
    // Each number is a 24-bit mantissa under an 8-bit exponent, here 2⁻¹.
    let halves = [0, 0, 0, 3, 0, 0, 0, 5, 0].map(|mantissa: u32| 0xff00_0000 | mantissa);
    let vertices = codec::encode_vertex_buffer(
        bytemuck::cast_slice(&halves),
        3,
        12,
        codec::VertexEncoding::DEFAULT,
        workspace,
    );
    let indices = codec::encode_index_buffer(&[0, 2, 1], codec::IndexEncoding::DEFAULT, workspace);
    let mut file = File::new(&TRIANGLE);
    file.primitive()["indices"] = file.accessor(U16, 1, &[0_u16; 3]).into();
    for (view, packed, stride, mode, filter) in
        [(0, vertices, 12, "ATTRIBUTES", "EXPONENTIAL"), (1, indices, 2, "TRIANGLES", "NONE")]
    {
        let place = file.view(&packed.unwrap());
        let mut stream = file.json["bufferViews"][place].clone();
        (stream["byteStride"], stream["count"]) = (stride.into(), 3.into());
        (stream["mode"], stream["filter"]) = (mode.into(), filter.into());
        file.json["bufferViews"][view]["extensions"]["KHR_meshopt_compression"] = stream;
    }
    assert_eq!(file.open().areas(), [DVec3::NEG_Z * 1.5 * 2.5 / 2.0]);
}

#[test]
fn a_primitive_keeps_only_its_part_of_a_shared_array() {
    let mut file = File::new(&Vec::from_iter((0..300).map(|n| n as f32)));
    file.primitive()["indices"] = file.accessor(U16, 1, &[90_u16, 7, 50]).into();
    let model = file.open();
    assert_eq!(model.mesh(0).positions().len(), 3);
    assert_eq!(model.corners()[0].map(|corner| corner.x), [270.0, 21.0, 150.0]);
}

#[test]
fn transforms_compose_in_double_precision_and_meshes_are_shared() {
    let nodes = json!([
        { "translation": [6_378_137.125, 0, 0], "rotation": [0, 0, 1, 1], "children": [1, 2] },
        { "name": "mirrored", "mesh": 0, "scale": [-2, 1, 1] },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1] },
    ]);
    let model = File::new(&TRIANGLE).with("/nodes", nodes).open();
    model.assert_bounds([6_378_136.125, -2.0, 0.0], [6_378_137.125, 1.0, 3.0]);
    assert_eq!((model.triangles, model.scene.meshes.len()), (2, 1));
    assert_eq!(model.scene.drawables().next().unwrap().object.name, "mirrored");
}

#[test]
fn instances_lie_within_their_node() {
    let mut file = File::new(&TRIANGLE).with("/nodes/0/scale", json!([2, 2, 2]));
    let (translation, rotation) = (
        file.floats(3, &[0.0, 0.0, 0.0, 5.0, 0.0, 1.0]),
        file.normalized(I8, 4, &[0_i8, 0, 0, 127, 127, 0, 0, 0]),
    );
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
        json!({ "TRANSLATION": translation, "ROTATION": rotation });
    let model = file.open();
    assert_eq!((model.triangles, model.scene.objects.len()), (2, 1));
    model.assert_bounds([0.0, -2.0, 0.0], [12.0, 2.0, 2.0]);
}

#[test]
fn the_default_scene_is_shown_or_else_the_first_with_nodes() {
    let file = File::new(&TRIANGLE)
        .with("/nodes", json!([{ "mesh": 0 }, { "mesh": 0, "translation": [0, 0, 9] }]))
        .with("/scenes", json!([{}, { "nodes": [0] }, { "nodes": [1] }]));
    file.open().assert_bounds([0.0; 3], [1.0, 1.0, 0.0]);
    let chosen = file.with("/scene", 2.into()).open();
    chosen.assert_bounds([0.0, 0.0, 9.0], [1.0, 1.0, 9.0]);
    assert_warns(&chosen, &["only the default scene"]);
    assert_eq!(file.with("/scenes", json!([])).open().triangles, 2);
}

#[test]
fn lights_and_cameras_take_their_nodes_places() {
    let down = json!([-1, 0, 0, 1]);
    let nodes = json!([
        { "mesh": 0, "scale": [3, 3, 3], "children": [1, 2] },
        { "camera": 1, "name": "plan", "rotation": down, "translation": [0, 1, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        { "camera": 0 },
    ]);
    let cameras = json!([
        { "type": "perspective", "name": "lens", "perspective": { "yfov": 0.5, "znear": 0.25, "zfar": 7 } },
        { "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 2, "znear": 0, "zfar": 9 } },
    ]);
    let lights = json!({ "KHR_lights_punctual": { "lights": [{ "type": "spot", "intensity": 40, "range": 6, "spot": { "outerConeAngle": 0.5 } }] } });
    let scene = File::new(&TRIANGLE)
        .with("/nodes", nodes)
        .with("/cameras", cameras)
        .with("/extensions", lights)
        .open()
        .scene;
    let [lens, plan] = &scene.cameras[..] else { panic!("{:?}", scene.cameras) };
    assert_eq!(
        (&*lens.name, lens.projection, lens.near),
        ("lens", Projection::Perspective { fov: 0.5 }, Some(0.25))
    );
    assert_eq!(
        (&*plan.name, plan.projection, plan.position),
        ("plan", Projection::Orthographic { height: 4.0 }, DVec3::Y * 3.0)
    );
    assert_eq!((lens.far, plan.far), (Some(7.0), Some(9.0)));
    let (_, light) = scene.lights.iter().next().unwrap();
    assert_eq!(
        (light.kind, light.intensity, light.range),
        (LightKind::Spot { inner: 0.0, outer: 0.5 }, 40.0, Some(6.0))
    );
    assert!(light.direction.abs_diff_eq(Vec3::NEG_Y, 1e-6) && plan.forward().abs_diff_eq(Vec3::NEG_Y, 1e-6));
}

#[test]
fn what_is_skipped_is_named_once() {
    let primitives = [0, 1, 0, 3, 4].map(|mode| json!({ "attributes": { "POSITION": 0 }, "mode": mode }));
    let file = File::new(&TRIANGLE)
        .with("/meshes/0/primitives", json!(primitives))
        .with("/extensionsRequired", json!(["KHR_materials_subsurface"]))
        .with("/extensionsUsed", json!(["KHR_materials_subsurface", "ACME_sound", "KHR_texture_transform"]));
    assert_warns(&file.open(), &["KHR_materials_subsurface", "ACME_sound", "points", "lines"]);
}

#[test]
fn each_fault_is_named() {
    let mut file = File::new(&TRIANGLE);
    let beyond = file.accessor(U8, 1, &[0_u8, 1, 3]);
    let faults = [
        ("/meshes/0/primitives/0/indices", json!(beyond), "uses vertex 3"),
        ("/meshes/0/primitives/0/attributes/NORMAL", json!(beyond), "components"),
        ("/meshes/0/primitives/0/material", json!(4), "material 4 does not exist"),
        ("/meshes/0/primitives/0/mode", json!(0), "no surface"),
        ("/nodes/0/mesh", json!(1), "mesh 1 does not exist"),
        ("/nodes/0/children", json!([0]), "cycle"),
        ("/nodes", json!([{ "children": [1] }, { "children": [2] }, { "children": [1] }]), "cycle"),
        ("/nodes/0/scale", json!([1e60, 1, 1]), "not finite"),
        ("/nodes/0/scale", json!([1e30, 1, 1]), "the limit is"),
        ("/nodes/0/scale", json!("big"), "nodes[0]"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "do not fit"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "do not fit"),
        (
            "/accessors",
            json!([{ "componentType": F32, "type": "VEC3", "count": 3_000_000_000_u64 }]),
            "the limit is",
        ),
        ("/bufferViews/0/byteLength", json!(1000), "cut short"),
        ("/buffers/0/uri", json!("lost.bin"), "\"lost.bin\" was not found"),
        ("/buffers/0/uri", json!("https://example.invalid/a.bin"), "network"),
        ("/buffers/0/uri", json!("data:;base64,%%%"), "data URI"),
        ("/extensionsRequired", json!(["ACME_geometry"]), "ACME_geometry"),
        ("/asset/version", json!("1.0"), "version 1.0"),
    ];
    for (pointer, value, cause) in faults {
        file.with(pointer, value).assert_refused(cause);
    }
    File::new(&[f32::NAN; 9]).assert_refused("not a finite number");
    sparse().with("/accessors/0/count", 2.into()).assert_refused("sparse index 2");
    meshopt()
        .with("/bufferViews/0/extensions/EXT_meshopt_compression/count", json!(1 << 30))
        .assert_refused("cannot hold");
    assert_refused("cut.glb", &file.glb()[..100], "cut short");
}

#[test]
fn a_very_deep_tree_needs_no_stack() {
    let mut nodes: Vec<_> =
        (1..=30_000).map(|child| json!({ "children": [child], "translation": [1, 0, 0] })).collect();
    nodes.push(json!({ "mesh": 0 }));
    File::new(&TRIANGLE)
        .with("/nodes", nodes.into())
        .open()
        .assert_bounds([3e4, 0.0, 0.0], [30_001.0, 1.0, 0.0]);
}

#[test]
fn an_integer_may_be_written_with_a_point() {
    let file = File::new(&TRIANGLE).with("/nodes/0/mesh", json!(0.0)).with("/accessors/0/count", json!(3.0));
    assert_eq!(file.open().area(), 0.5);
    file.with("/nodes/0/mesh", json!(0.5)).assert_refused("nodes[0]");
}
