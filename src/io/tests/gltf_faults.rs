//! What glTF files get wrong, and what that costs.

use glam::Vec3;
use serde_json::json;

use super::{gltf_file::*, gltf_materials::painted, *};

#[test]
fn a_null_or_nan_costs_only_its_value() {
    let pbr =
        json!({ "roughnessFactor": null, "metallicFactor": 0.25, "baseColorFactor": [0.5, null, 0, 1] });
    let file =
        painted(json!({ "name": "NaN \" null", "pbrMetallicRoughness": pbr, "extras": { "a": null } }))
            .with("/accessors/0/min", json!([null, null, null]));
    for spelling in ["null", "NaN", "-Infinity", "-nan(ind)"] {
        let model = open(
            "a.gltf",
            file.embedded()
                .replace(":null", &format!(":{spelling}"))
                .replace(",null", &format!(",{spelling}")),
        );
        let Material { name, roughness, metallic, base_color, .. } = model.material(0);
        assert_eq!((&**name, *roughness, *metallic, *base_color), ("NaN \" null", 1.0, 0.25, Vec4::ONE));
        assert_warns(&model, &["baseColorFactor", "roughnessFactor"]);
    }
}

#[test]
fn a_bad_member_of_a_material_costs_only_itself() {
    let pbr =
        json!({ "roughnessFactor": "rough", "metallicFactor": 0.25, "baseColorTexture": { "index": -1 } });
    let model = painted(json!({ "pbrMetallicRoughness": pbr, "emissiveFactor": [1e39, 0, 0], "alphaMode": "CLEAR", "doubleSided": true })).open();
    assert_eq!(*model.material(0), Material { metallic: 0.25, ..Material::default() });
    assert_warns(&model, &["baseColorTexture", "roughnessFactor", "not finite", "alpha mode"]);
}

#[test]
fn no_member_of_a_material_or_sampler_refuses_the_file_whatever_it_holds() {
    let transform = json!({ "offset": [0, 0], "scale": [1, 1], "rotation": 0, "texCoord": 0 });
    let map = json!({ "index": 0, "texCoord": 0, "extensions": { "KHR_texture_transform": transform } });
    let file = painted(json!({
        "name": "all", "alphaMode": "MASK", "alphaCutoff": 0.5, "doubleSided": true, "emissiveFactor": [0, 0, 0],
        "emissiveTexture": map,
        "normalTexture": { "index": 0, "scale": 1, "extensions": map["extensions"] },
        "occlusionTexture": { "index": 0, "strength": 1 },
        "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, 1], "metallicFactor": 0, "baseColorTexture": map },
        "extensions": {
            "KHR_materials_emissive_strength": { "emissiveStrength": 1 },
            "KHR_materials_ior": { "ior": 1.5 },
            "KHR_materials_specular": { "specularFactor": 1, "specularColorFactor": [1, 1, 1], "specularTexture": map },
            "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatTexture": map },
            "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [1, 1, 1, 1], "specularFactor": [0, 0, 0] },
        },
    }))
    .with("/samplers", json!([{ "magFilter": 9728, "minFilter": 9728, "wrapS": 10497, "wrapT": 10497 }]));
    assert_warns(&file.open(), &["SpecularGlossiness", "occlusion"]);
    let mut parents = vec!["/materials/0".to_owned(), "/samplers/0".to_owned()];
    while let Some(parent) = parents.pop() {
        for key in
            file.json.pointer(&parent).unwrap().as_object().into_iter().flat_map(|members| members.keys())
        {
            let pointer = format!("{parent}/{key}");
            for wrong in [json!(["red"]), json!([1, 2, 3, 4, 5])] {
                let model = file.with(&pointer, wrong).open();
                assert!(model.warnings[0].contains("is not valid"), "{pointer}: {:?}", model.warnings);
            }
            parents.push(pointer);
        }
    }
}

#[test]
fn a_bad_light_or_camera_costs_only_itself() {
    let lights = json!([{ "type": "area" }, { "type": "point", "intensity": 1e39 }, { "type": "point" }]);
    let node = |light| json!({ "mesh": 0, "camera": 0, "extensions": { "KHR_lights_punctual": { "light": light } } });
    let model = File::new(&TRIANGLE)
        .with("/nodes", json!([node(0), node(1), node(2)]))
        .with("/scenes", json!([]))
        .with("/cameras", json!([{ "type": "perspective", "perspective": { "yfov": null } }]))
        .with("/extensions", json!({ "KHR_lights_punctual": { "lights": lights } }))
        .open();
    assert_eq!((model.scene.lights.len(), model.scene.cameras.len()), (1, 0));
    assert_warns(&model, &["yfov", "light 0", "light 1", "camera 0"]);
}

#[test]
fn a_vertex_that_is_not_a_number_costs_its_triangles() {
    let mut corners = [TRIANGLE, TRIANGLE].concat();
    corners[4] = f32::NAN;
    corners.extend([0.0; 3]);
    let model = File::new(&corners).open();
    assert_eq!(model.corners(), [[DVec3::ZERO, DVec3::X, DVec3::Y]]);
    assert_warns(&model, &["no whole triangle", "not a finite number"]);
}

#[test]
fn a_node_in_two_scenes_has_the_default_ones_parent() {
    let rig = |z| json!({ "children": [2], "translation": [0, 0, z] });
    let file = File::new(&TRIANGLE)
        .with("/nodes", json!([rig(1), rig(2), { "mesh": 0 }]))
        .with("/scenes", json!([{ "nodes": [0] }, { "nodes": [1] }, { "nodes": [2] }, { "nodes": [0, 1] }]));
    for (scene, z) in [1.0, 2.0, 0.0, 1.0].into_iter().enumerate() {
        let model = file.with("/scene", scene.into()).open();
        model.assert_bounds([0.0, 0.0, z], [1.0, 1.0, z]);
        assert_eq!(model.warnings.iter().any(|warning| warning.contains("two parents")), scene == 3);
    }
}

#[test]
fn chunks_of_unknown_kinds_are_passed_over() {
    let file = File::new(&TRIANGLE);
    let (whole, unknown) = (file.glb(), b"\x04\0\0\0ACME1234");
    let buffer_chunk = whole.len() - 8 - file.buffer.len();
    let without_buffer = file.with("/buffers/0/uri", data_uri(&file.buffer).into()).glb();
    for mut bytes in [
        [&whole[..], unknown].concat(),
        [&whole[..buffer_chunk], unknown, &whole[buffer_chunk..]].concat(),
        [&without_buffer[..without_buffer.len() - 8 - file.buffer.len()], unknown].concat(),
    ] {
        let length = bytes.len() as u32;
        bytes[8..12].copy_from_slice(&length.to_le_bytes());
        assert_eq!(open("a.glb", bytes).area(), 0.5);
    }
}

#[test]
fn a_later_version_is_read_unless_it_says_that_it_cannot_be() {
    let asset = |asset| File::new(&TRIANGLE).with("/asset", asset);
    assert_eq!(asset(json!({ "version": "2.1", "minVersion": "2.0" })).open().triangles, 1);
    asset(json!({ "version": "2.1", "minVersion": "2.1" })).assert_refused("minVersion is 2.1");
    asset(json!({ "version": "20.0" })).assert_refused("version 20.0");
}

#[test]
fn a_lost_emission_map_leaves_the_surface_dark() {
    let lamp = painted(json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": 0 } }));
    assert_eq!(lamp.open().material(0).emission, Vec3::ONE);
    // The second fails only once its pixels are decoded.
    let cut_short = png(&[RED; 64]);
    for uri in ["lost.png".into(), data_uri(&cut_short[..cut_short.len() - 20])] {
        let mut model = lamp.with("/images", json!([{ "uri": uri }])).open();
        assert_eq!(model.material(0).emission, Vec3::ZERO);
        assert!(model.scene.light_if_dark());
    }
}
