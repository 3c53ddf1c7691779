//! Damaged files of every format give an error or a sound scene, and never a panic.

use serde_json::{Value, json};

use super::{gltf_file::File, *};
use crate::io::EXTENSIONS;

pub fn gltf_fixtures() -> [File; 8] {
    let slot = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "scale": [2, 2] } } });
    let painted = gltf_materials::painted(json!({ "emissiveTexture": slot, "emissiveFactor": [1, 1, 1] }));
    [
        gltf::draco(),
        gltf::meshopt(),
        gltf::sparse(),
        gltf_animation::skinned(),
        gltf_animation::morphed(),
        gltf_animation::appearing(File::new(&gltf_file::TRIANGLE)),
        gltf_materials::varied(),
        painted,
    ]
}

/// Formats that say how long they are, so that any shortening can be noticed.
pub fn sized_fixtures() -> Vec<(&'static str, Vec<u8>)> {
    let others = [
        ("a.gltf", gltf::sparse().embedded().into_bytes()),
        ("a.ply", ply::binary("little")),
        ("a.stl", stl::binary(b"solid COLOR=", &[1, 2])),
        ("a.vox", vox::scene()),
    ];
    gltf_fixtures().map(|file| ("a.glb", file.glb())).into_iter().chain(others).collect()
}

/// Returns whether it was refused.
pub fn is_refused_or_sound(result: Result<Model, LoadError>) -> bool {
    let mut model = match result {
        Ok(model) => model,
        Err(error) => {
            assert!(!error.to_string().contains('\n'), "{error}");
            return true;
        }
    };
    for seconds in [0.0, 1.0, 9.0] {
        assert!(model.corners().as_flattened().iter().all(|corner| corner.is_finite()));
        model.animation.pose(&mut model.scene, None, seconds);
    }
    for (_, material) in model.scene.materials.iter() {
        assert!(
            material.base_color.is_finite()
                && material.emission.is_finite()
                && material.roughness.is_finite()
        );
    }
    false
}

#[test]
fn what_is_not_a_model_is_named() {
    for name in EXTENSIONS.iter().map(|extension| format!("model.{extension}")) {
        assert_refused(&name, "", "empty");
        assert_refused(&name, "\n<!DOCTYPE html><html>Sign in</html>", "HTML page");
        assert_refused(&name, "version https://git-lfs.github.com/spec/v1\n", "Git LFS");
        assert_refused(&name, (0..=255).collect::<Vec<u8>>(), "not");
    }
    assert_refused("model.dae", "x", "only .gltf");
    let folder = Folder::new().with("folder.obj/file", "");
    assert!(load(folder.path("folder.obj")).unwrap_err().to_string().contains("a folder"));
    assert!(load(folder.path("absent.obj")).unwrap_err().to_string().contains("absent.obj: "));
}

#[test]
fn every_truncation_is_refused() {
    let folder = Folder::new();
    for (name, bytes) in sized_fixtures() {
        assert!(!is_refused_or_sound(folder.load(name, &bytes)));
        for length in (0..bytes.len()).rev().step_by(3) {
            assert!(is_refused_or_sound(folder.load(name, &bytes[..length])), "{name} cut to {length}");
        }
    }
}

#[test]
fn any_value_of_a_gltf_may_be_wrong() {
    fn pointers(value: &Value, at: String) -> Vec<String> {
        let below: Vec<_> = match value {
            Value::Array(items) => {
                items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
            }
            Value::Object(members) => members.iter().map(|(key, item)| (key.clone(), item)).collect(),
            _ => Vec::new(),
        };
        below
            .into_iter()
            .flat_map(|(key, item)| pointers(item, format!("{at}/{key}")))
            .chain([at.clone()])
            .collect()
    }
    let values = json!([0, 1, 2, -1, 5121, u32::MAX, u64::MAX, 1e39, "VEC4", null, [], {}]);
    let folder = Folder::new();
    for file in gltf_fixtures() {
        for pointer in pointers(&file.json, String::new()) {
            for value in values.as_array().unwrap() {
                let mut wrong = file.clone();
                *wrong.json.pointer_mut(&pointer).unwrap() = value.clone();
                is_refused_or_sound(folder.load("a.glb", wrong.glb()));
            }
        }
    }
}
