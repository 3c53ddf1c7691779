use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use super::{gltf_file::*, *};
use crate::scene::{Projection, UvSet};

/// Gives `file` one clip of one channel, with keys at 0 and 2 seconds.
pub fn animate(mut file: File, target: Value, interpolation: &str, output: usize) -> File {
    let sampler =
        json!({ "input": file.floats(1, &[0.0, 2.0]), "output": output, "interpolation": interpolation });
    file.with(
        "/animations",
        json!([{ "samplers": [sampler], "channels": [{ "sampler": 0, "target": target }] }]),
    )
}

pub fn pointing(pointer: &str) -> Value {
    json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } })
}

pub fn posed(file: &File, seconds: f32) -> Model {
    let mut model = file.open();
    model.animation.pose(&mut model.scene, None, seconds);
    model
}

/// The triangle's top corner follows a joint at (0, 1, 0), which rises by 4. Its node is far away.
pub fn skinned() -> File {
    let nodes = json!([{ "mesh": 0, "skin": 0, "translation": [50, 0, 0] }, { "children": [2] }, { "translation": [0, 1, 0] }]);
    let mut file = File::new(&TRIANGLE).with("/nodes", nodes);
    let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)].map(|matrix| matrix.to_cols_array());
    file.json["skins"] =
        json!([{ "joints": [1, 2], "inverseBindMatrices": file.floats(16, binds.as_flattened()) }]);
    let joints = file.accessor(U8, 4, &[0_u8, 1, 9, 9].repeat(3));
    let weights = file.normalized(U8, 4, &[255_u8, 0, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0]);
    file.attribute("JOINTS_0", joints);
    file.attribute("WEIGHTS_0", weights);
    let output = file.floats(3, &[0.0, 1.0, 0.0, 0.0, 5.0, 0.0]);
    animate(file, json!({ "node": 2, "path": "translation" }), "LINEAR", output)
}

/// Two targets move the triangle by 1 along X and along Z.
pub fn morphed() -> File {
    let mut file = File::new(&TRIANGLE).with("/meshes/0/weights", json!([0.5, 0]));
    let targets =
        [Vec3::X, Vec3::Z].map(|offset| json!({ "POSITION": file.floats(3, &offset.to_array().repeat(3)) }));
    file.primitive()["targets"] = json!(targets);
    let output = file.normalized(U8, 1, &[0_u8, 0, 255, 51]);
    animate(file, json!({ "node": 0, "path": "weights" }), "LINEAR", output)
}

#[test]
fn each_interpolation_moves_a_node() {
    let spline = [0.0, 0.0, 4.0, 0.0, 8.0, 0.0];
    for (interpolation, depths, halfway) in
        [("STEP", &[0.0, 8.0][..], 0.0), ("LINEAR", &[0.0, 8.0], 4.0), ("CUBICSPLINE", &spline, 5.0)]
    {
        let mut file = File::new(&TRIANGLE);
        let output = file.floats(3, &Vec::from_iter(depths.iter().flat_map(|&z| [0.0, 0.0, z])));
        let model =
            posed(&animate(file, json!({ "node": 0, "path": "translation" }), interpolation, output), 1.0);
        model.assert_bounds([0.0, 0.0, halfway], [1.0, 1.0, halfway]);
        assert_eq!(
            (model.animation.clips()[0].name(), model.animation.clips()[0].duration()),
            ("Clip 0", 2.0)
        );
    }
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    skinned().open().assert_bounds([0.0; 3], [1.0, 1.0, 0.0]);
    posed(&skinned(), 1.0).assert_bounds([0.0; 3], [1.0, 3.0, 0.0]);
    let far = skinned().with("/nodes/1/translation", json!([1e9, 0, 0]));
    posed(&far, 9.0).assert_bounds([1e9, 0.0, 0.0], [1e9 + 1.0, 5.0, 0.0]);
}

#[test]
fn morph_weights_come_from_the_clip_the_node_or_the_mesh() {
    morphed().open().assert_bounds([0.5, 0.0, 0.0], [1.5, 1.0, 0.0]);
    morphed().with("/nodes/0/weights", json!([0, 2])).open().assert_bounds([0.0, 0.0, 2.0], [1.0, 1.0, 2.0]);
    posed(&morphed(), 2.0).assert_bounds([1.0, 0.0, 0.2], [2.0, 1.0, 0.2]);
    let twins = morphed().with("/nodes", json!([{ "mesh": 0, "children": [1] }, { "mesh": 0 }]));
    posed(&twins, 2.0).assert_bounds([0.5, 0.0, 0.0], [2.0, 1.0, 0.2]);
}

#[test]
fn pointers_drive_all_morph_weights_or_one() {
    let mut file = morphed();
    let (both, one) = (file.floats(1, &[0.0, 0.0, 2.0, 4.0]), file.floats(1, &[0.0, 4.0]));
    for (pointer, output, x) in [
        ("/nodes/0/weights", both, 1.0),
        ("/meshes/0/weights", both, 1.0),
        ("/nodes/0/weights/1", one, 0.5),
        ("/meshes/0/weights/1", one, 0.5),
    ] {
        let model = posed(&animate(file.clone(), pointing(pointer), "LINEAR", output), 1.0);
        model.assert_bounds([x, 0.0, 2.0], [x + 1.0, 1.0, 2.0]);
    }
}

#[test]
fn colours_and_coordinates_morph_too() {
    let mut file = morphed();
    for (name, width, rest, offset) in [("COLOR_0", 3, 0.5, -0.25), ("TEXCOORD_0", 2, 0.0, 2.0)] {
        let [rest, offset] = [rest, offset].map(|value| file.floats(width, &vec![value; 3 * width]));
        file.attribute(name, rest);
        file.primitive()["targets"][0][name] = offset.into();
    }
    let model = posed(&file, 2.0);
    assert_eq!(model.mesh(0).colors(), [Vec4::new(0.25, 0.25, 0.25, 1.0); 3]);
    assert_eq!(model.mesh(0).uvs(UvSet::First), [Vec2::splat(2.0); 3]);
}

/// `file` under a hidden node, which is the last, with a lamp and a camera.
fn hidden(mut file: File) -> (File, usize) {
    let extensions =
        json!({ "KHR_node_visibility": { "visible": false }, "KHR_lights_punctual": { "light": 0 } });
    let node = file.push("nodes", json!({ "children": [0], "camera": 0, "extensions": extensions }));
    let file = file
        .with("/scenes", json!([{ "nodes": [node] }]))
        .with("/cameras", json!([{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 1 } }]))
        .with("/extensions", json!({ "KHR_lights_punctual": { "lights": [{ "type": "point" }] } }));
    (file, node)
}

/// A [`hidden`] file that appears after two seconds.
pub fn appearing(file: File) -> File {
    let (mut file, node) = hidden(file);
    let output = file.accessor(U8, 1, &[0_u8, 1]);
    animate(file, pointing(&format!("/nodes/{node}/extensions/KHR_node_visibility/visible")), "STEP", output)
}

#[test]
fn a_hidden_node_hides_the_meshes_and_lights_below_it_but_no_camera() {
    let (mut file, node) = hidden(File::new(&TRIANGLE));
    file.assert_refused("hidden objects");
    let other = file.push("nodes", json!({ "mesh": 0 }));
    let model = file.with("/scenes", json!([{ "nodes": [node, other] }])).open();
    assert_eq!((model.triangles, model.scene.lights.len(), model.scene.cameras.len()), (1, 0, 1));
    for file in [File::new(&TRIANGLE), skinned()] {
        let mut model = appearing(file).open();
        for (seconds, is_shown) in [(2.0, true), (1.9, false), (3.0, true)] {
            model.animation.pose(&mut model.scene, None, seconds);
            assert_eq!(model.scene.triangle_count(), u64::from(is_shown));
            assert_eq!(model.scene.lights.iter().next().unwrap().1.enabled, is_shown);
        }
        model.assert_bounds([0.0; 3], [1.0, 1.0, 0.0]);
    }
}

#[test]
fn nodes_share_their_keys_and_their_unmoved_morphs() {
    // A copy for each channel would be 4.8 GB, which is past the limit.
    let (nodes, keys) = (3000, 100_000);
    let mut file =
        morphed().with("/scenes", json!([])).with("/nodes", vec![json!({ "mesh": 0 }); nodes].into());
    let input = file.floats(1, &Vec::from_iter((0..keys).map(|key| key as f32)));
    let sampler = json!({ "input": input, "output": file.floats(3, &[0.0, 0.0, 7.0].repeat(keys)) });
    let channels = Vec::from_iter(
        (0..nodes).map(|node| json!({ "sampler": 0, "target": { "node": node, "path": "translation" } })),
    );
    let model =
        posed(&file.with("/animations", json!([{ "samplers": [sampler], "channels": channels }])), 1.0);
    model.assert_bounds([0.5, 0.0, 7.0], [1.5, 1.0, 7.0]);
    assert_eq!(model.scene.meshes.len(), 1);
}

#[test]
fn pointers_drive_lights_and_cameras() {
    let mut file = File::new(&TRIANGLE)
        .with(
            "/nodes",
            json!([{ "mesh": 0, "camera": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } }]),
        )
        .with("/cameras", json!([{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 1 } }]))
        .with("/extensions", json!({ "KHR_lights_punctual": { "lights": [{ "type": "point" }] } }));
    let output = file.floats(1, &[1.0, 2.0]);
    let halfway = |pointer: &str| posed(&animate(file.clone(), pointing(pointer), "LINEAR", output), 1.0);
    let lit = halfway("/extensions/KHR_lights_punctual/lights/0/intensity");
    assert_eq!(lit.scene.lights.iter().next().unwrap().1.intensity, 1.5);
    assert_eq!(
        halfway("/cameras/0/perspective/yfov").scene.cameras[0].projection,
        Projection::Perspective { fov: 1.5 }
    );
    assert_warns(&halfway("/materials/0/alphaCutoff"), &["animation of alphaCutoff"]);
}

#[test]
fn each_fault_is_named() {
    let mut file = skinned();
    let (backward, not_finite) = (file.floats(1, &[1.0, 0.0]), file.floats(1, &[0.0, f32::NAN]));
    let faults = [
        ("/skins/0/joints", json!([1]), "follows joint 1"),
        ("/skins/0/joints", json!([1, 7]), "node 7 does not exist"),
        ("/skins/0/joints", json!([1, 2, 0]), "2 bind matrices"),
        ("/animations/0/samplers/0/output", json!(0), "9 numbers for 2 keys"),
        ("/animations/0/channels/0/sampler", json!(1), "sampler 1 does not exist"),
    ];
    for (pointer, value, cause) in faults {
        file.with(pointer, value).assert_refused(cause);
    }
    for (times, warning) in [(backward, "run backward"), (not_finite, "not finite")] {
        let still = posed(&file.with("/animations/0/samplers/0/input", times.into()), 1.0);
        still.assert_bounds([0.0; 3], [1.0, 1.0, 0.0]);
        assert_warns(&still, &[warning]);
    }
}
