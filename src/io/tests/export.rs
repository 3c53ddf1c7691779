//! What is written as a GLB reads back as the same scene.

use std::{collections::HashMap, path::PathBuf};

use glam::{Affine2, DAffine3, DMat3, DVec3, UVec2, Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::{
    gltf_animation::{morphed, pointing},
    png,
};
use crate::{
    io::{
        Model,
        export::{Additions, Export},
        load_from,
    },
    scene::{
        AlphaMode, Animation, Camera, Clip, Encoding, Extensions, Filter, Light, Map, Material, Object,
        Projection, Scene, Sheets, Texture, TextureSlot, UvSet, Wrap,
        animation::{
            Aim, Channel, Deformer, Influence, Interpolation, MorphTarget, NodeProperty, Placement, Rig,
            Setting, Skin, Target,
        },
        builtin::shapes,
    },
};

fn read(glb: Vec<u8>) -> Model {
    let model = load_from("a.glb", HashMap::from([(PathBuf::from("a.glb"), glb)])).unwrap();
    assert_eq!(model.warnings, [""; 0]);
    model
}

fn written(model: &Model) -> Vec<u8> {
    Export::from(model).glb(&Additions::default()).unwrap()
}

/// Each object's name and corners in the world, then the lights and the cameras, as numbers.
fn appearance(scene: &Scene) -> Vec<(String, Vec<f64>)> {
    let mut parts = Vec::new();
    for own in scene.drawables() {
        let points = |copy: &DAffine3| {
            own.mesh
                .positions()
                .iter()
                .flat_map(|point| copy.transform_point3(point.as_dvec3()).to_array())
                .collect()
        };
        parts.extend(own.object.transforms.iter().map(|copy| (own.object.name.clone(), points(copy))));
    }
    for (_, light) in scene.lights.iter().filter(|(_, light)| light.enabled) {
        let vectors =
            [light.position, light.direction.as_dvec3(), (light.color * light.intensity).as_dvec3()];
        parts.push((
            format!("{} {:?} {:?}", light.name, light.kind, light.range),
            vectors.map(|vector| vector.to_array()).concat(),
        ));
    }
    for camera in &scene.cameras {
        let vectors = [camera.position, camera.forward().as_dvec3(), (camera.rotation * Vec3::Y).as_dvec3()];
        parts.push((
            format!("{} {:?}", camera.name, camera.projection),
            vectors.map(|vector| vector.to_array()).concat(),
        ));
    }
    parts.sort_by(|a, b| a.0.cmp(&b.0));
    parts
}

fn assert_alike(found: &Scene, expected: &Scene) {
    let [found, expected] = [found, expected].map(appearance);
    assert_eq!(
        Vec::from_iter(found.iter().map(|part| &part.0)),
        Vec::from_iter(expected.iter().map(|part| &part.0))
    );
    for ((name, found), (_, expected)) in found.iter().zip(&expected) {
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3),
            "{name}: {found:?} for {expected:?}"
        );
    }
}

#[test]
fn materials_copies_lights_and_cameras_come_back() {
    let mut scene = Scene::default();
    let texture = scene
        .textures
        .add(Texture::new(UVec2::new(2, 1), vec![[9, 99, 199, 255], [1, 2, 3, 4]], Encoding::Srgb).unwrap());
    let transform =
        Affine2::from_translation(Vec2::new(0.25, 0.5)) * Affine2::from_scale(Vec2::new(2.0, 4.0));
    let slot = TextureSlot {
        uv_set: UvSet::Second,
        transform,
        wrap: [Wrap::Clamp, Wrap::Mirror],
        filter: Filter::Nearest,
        texture,
    };
    let extensions = Extensions {
        ior: 1.25,
        clearcoat: 0.5,
        sheen_color: Vec3::X,
        thickness: 0.5,
        absorption: Vec3::X * 2.0,
        ..Extensions::default()
    };
    let mut material = Material {
        name: "\"Odd\" <paint>".into(),
        base_color: Vec4::new(0.25, 0.5, 1.0, 0.75),
        base_color_texture: Some(slot),
        emission: Vec3::new(64.0, 32.0, 0.0),
        specular: 0.5,
        transmission: 0.25,
        alpha_mode: AlphaMode::Mask(0.25),
        extensions,
        ..Material::default()
    };
    material.maps.insert(Map::SheenColor, slot);
    let sheared = DMat3::from_diagonal(DVec3::new(3.0, 1.0, -0.5)) * DMat3::from_rotation_z(0.6);
    let transforms = vec![
        DAffine3::from_scale(DVec3::splat(2.0)),
        DAffine3::from_mat3_translation(sheared, DVec3::X * 5.0),
    ];
    let object = Object::new(
        scene.meshes.add(shapes::cuboid(Vec3::ONE)),
        scene.materials.add(material.clone()),
        DAffine3::IDENTITY,
    );
    scene.objects.add(Object { name: "Crate".into(), transforms, ..object });
    for light in [
        Light { name: "Sun".into(), color: Vec3::new(4.0, 2.0, 1.0), ..Light::sun(Vec3::Y, 10.0) },
        Light { name: "Torch".into(), range: Some(7.0), ..Light::spot(DVec3::ONE, Vec3::X, 5.0, 0.25, 0.5) },
        Light { enabled: false, ..Light::point(DVec3::Z, 1.0) },
    ] {
        scene.lights.add(light);
    }
    let camera = Camera::look_at(DVec3::splat(9.0), DVec3::ZERO, 0.75);
    scene.cameras = vec![
        Camera {
            name: "Plan".into(),
            projection: Projection::Orthographic { height: 6.0 },
            ..camera.clone()
        },
        camera,
    ];

    let back = read(written(&Model { scene: scene.clone(), ..Model::default() })).scene;
    assert_alike(&back, &scene);
    assert_eq!((back.meshes.len(), back.textures.get(texture)), (1, scene.textures.get(texture)));
    let mut found = back.materials.iter().next().unwrap().1.clone();
    assert!(found.extensions.absorption.abs_diff_eq(extensions.absorption, 1e-5));
    found.extensions.absorption = extensions.absorption;
    assert_eq!(found, material);
}

#[test]
fn window_glass_comes_back_and_is_not_reduced_again() {
    for share in [Vec3::new(0.5, 0.6, 0.7), Vec3::ONE] {
        let (mut model, glass) = (Model::default(), Material::glazing(share));
        let material = model.scene.materials.add(glass.clone());
        for (half, depth) in [([1.0, 0.5, 0.012], 0.0), ([0.9, 0.4, 0.003], 0.04)] {
            let place = DAffine3::from_rotation_y(0.4) * DAffine3::from_translation(DVec3::Z * depth);
            let mesh = model.scene.meshes.add(shapes::cuboid(half.into()));
            model.scene.objects.add(Object::new(mesh, material, place));
        }
        Sheets::default().reduce(&mut model.scene);
        let mut back = read(written(&model));
        assert_eq!(back.material(0), &glass);
        let corners = back.corners();
        Sheets::default().reduce(&mut back.scene);
        assert_eq!(back.corners(), corners);
        assert!((back.area() - 2.0).abs() < 1e-3, "{}", back.area());
    }
}

#[test]
fn an_image_file_is_copied_as_it_is() {
    let image = png(&[[1, 2, 3, 255], [200, 100, 0, 255]]);
    let files = [
        ("a.obj", &b"mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"[..]),
        ("a.mtl", b"newmtl m\nmap_Kd a.png\n"),
        ("a.png", &image),
    ];
    let glb = written(
        &load_from("a.obj", HashMap::from(files.map(|(name, bytes)| (PathBuf::from(name), bytes.to_vec()))))
            .unwrap(),
    );
    assert!(glb.windows(image.len()).any(|bytes| bytes == image));
}

#[test]
fn every_kind_of_animation_comes_back() {
    let (mut scene, mut rig) = (Scene::default(), Rig::default());
    let at = |x, y, z| Placement::Matrix(DAffine3::from_translation(DVec3::new(x, y, z)));
    let hub = rig.add_node(None, at(1.0, 0.0, 0.0));
    let (arm, late, face) = (
        rig.add_node(Some(hub), at(0.0, 2.0, 0.0)),
        rig.add_node(None, at(0.0, 0.0, 3.0)),
        rig.add_node(None, at(0.0, 0.0, 0.0)),
    );
    let tripod = rig.add_node(None, at(0.0, 1.0, 9.0));
    let aimed = rig.add_aimed(tripod, Aim { target: arm, up: None, roll: 0.0 });
    rig.outline.names.insert(hub, "Hub".into());
    rig.hide(late);
    let (sheet, material) =
        (shapes::quad([Vec3::ZERO, Vec3::X, Vec3::ONE, Vec3::Y]), scene.materials.add(Material::default()));
    let influences = (0..4u8).flat_map(|vertex| {
        [(0, 3 - vertex), (1, vertex)].map(|(joint, weight)| Influence { joint, weight: weight.into() })
    });
    let joints = [hub, arm].map(|joint| (joint, rig.world(joint).inverse())).into();
    let skin = Skin { joints, influences: influences.collect(), origin: DVec3::X };
    let targets = [Vec3::Z, Vec3::X]
        .map(|way| MorphTarget { positions: vec![way; 4], ..MorphTarget::default() })
        .into();
    let skinned =
        rig.add_deformed(&mut scene, face, Deformer::new(sheet.clone(), Vec::new(), Some(skin))).unwrap();
    let morphed = rig.add_deformed(&mut scene, face, Deformer::new(sheet.clone(), targets, None)).unwrap();
    let rigid = scene.meshes.add(sheet);
    let shifted = DAffine3::from_translation(DVec3::X);
    let [blade, ghost, ..] =
        [("Blade", rigid), ("Ghost", rigid), ("Skin", skinned), ("Face", morphed)].map(|(name, mesh)| {
            scene.objects.add(Object { name: name.into(), ..Object::new(mesh, material, shifted) })
        });
    rig.attach_object(&mut scene, arm, blade);
    rig.attach_object(&mut scene, late, ghost);
    let lamp = scene.lights.add(Light { name: "Lamp".into(), ..Light::point(DVec3::ZERO, 2.0) });
    rig.attach_light(&mut scene, arm, lamp);
    scene.cameras.push(Camera { name: "Eye".into(), ..Camera::look_at(DVec3::Z, DVec3::ZERO, 0.5) });
    rig.attach_camera(&mut scene, aimed, 0);
    let rider = rig.add_aimed(arm, Aim { target: tripod, up: None, roll: 0.25 });
    scene.cameras.push(Camera { name: "Rider".into(), ..Camera::look_at(DVec3::Z, DVec3::ZERO, 0.5) });
    rig.attach_camera(&mut scene, rider, 1);
    let keys = |target, interpolation, values: &[f32]| {
        Channel::new(target, interpolation, [0.0, 1.0], values).unwrap()
    };
    let channels = vec![
        Channel::rotation(hub, [(0.0, glam::Quat::IDENTITY), (1.0, glam::Quat::from_rotation_z(1.0))]),
        keys(
            Target::Node(arm, NodeProperty::Scale),
            Interpolation::CubicSpline,
            &[[0.0; 3], [1.0; 3], [2.0; 3], [0.0; 3], [2.0; 3], [0.0; 3]].concat(),
        ),
        keys(Target::Node(late, NodeProperty::Visibility), Interpolation::Step, &[0.0, 1.0]),
        keys(Target::Node(face, NodeProperty::MorphWeight(1)), Interpolation::Linear, &[0.0, 0.8]),
        keys(Target::Setting(Setting::LightIntensity(lamp)), Interpolation::Linear, &[2.0, 6.0]),
        keys(Target::Setting(Setting::CameraFov(0)), Interpolation::Linear, &[0.5, 1.0]),
    ];
    let mut model = Model {
        scene,
        animation: Animation::new(rig, vec![Clip::new("Wave", channels)]),
        ..Model::default()
    };
    let mut back = read(written(&model));
    assert_eq!(back.animation.clips()[0].name(), "Wave");
    assert!(back.animation.rig.outline.names.values().any(|name| name == "Hub"));
    for seconds in [0.0, 0.5, 1.0] {
        [&mut model, &mut back]
            .into_iter()
            .for_each(|Model { animation, scene, .. }| animation.pose(scene, None, seconds));
        assert_alike(&back.scene, &model.scene);
    }
}

#[test]
fn a_jump_stays_a_jump_and_its_times_increase() {
    let mut file = morphed();
    let (times, weights) = (file.floats(1, &[0.0, 1.0, 1.0, 2.0]), file.floats(1, &[0.0, 0.0, 4.0, 4.0]));
    let sampler = json!({"input": times, "output": weights});
    let channel = json!({"sampler": 0, "target": pointing("/nodes/0/weights/1")});
    let model = file.with("/animations", json!([{"samplers": [sampler], "channels": [channel]}])).open();
    let mut back = read(written(&model));
    assert!(back.animation.clips()[0].channels[0].times.is_sorted_by(|a, b| a < b));
    for (seconds, z) in [(0.5, 0.0), (1.0, 4.0)] {
        back.animation.pose(&mut back.scene, None, seconds);
        back.assert_bounds([0.5, 0.0, z], [1.5, 1.0, z]);
    }
}

#[test]
fn groups_empty_nodes_and_custom_properties_come_back() {
    let document =
        |glb: &[u8]| -> Value { serde_json::from_slice(&gltf::Glb::from_slice(glb).unwrap().json).unwrap() };
    let mut model = Model::default();
    model.scene.add(shapes::cuboid(Vec3::ONE), Material::default(), DAffine3::IDENTITY);
    let plain = written(&model);
    let mut source = document(&plain);
    source["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1}}]);
    source["nodes"] = json!([
        {"name": "Shed", "translation": [1.0, 2.0, 3.0], "children": [1, 2, 3]},
        {"name": "Crate", "mesh": 0, "scale": [2.0, 1.0, 1.0], "extras": {"mass": 4, "lightmap": {}}},
        {"name": "Spawn", "translation": [0.0, 0.0, 5.0], "extras": {"team": "red"}},
        {"name": "Eye", "camera": 0},
        {"name": "Probes", "extras": {"probes": {"cubes": "old.ktx2"}}},
    ]);
    source["scenes"][0]["nodes"] = json!([0, 4]);
    let json = serde_json::to_vec(&source).unwrap().into();
    let model = read(gltf::Glb { json, ..gltf::Glb::from_slice(&plain).unwrap() }.to_vec().unwrap());

    let glb = written(&model);
    assert_alike(&read(glb.clone()).scene, &model.scene);
    let nodes = document(&glb)["nodes"].as_array().unwrap().clone();
    let named = |name: &str| nodes.iter().find(|node| node["name"] == name).unwrap();
    assert_eq!((nodes.len(), named("Shed")["children"].as_array().unwrap().len()), (4, 3));
    assert_eq!((&named("Crate")["mesh"], &named("Crate")["extras"]), (&json!(0), &json!({"mass": 4})));
    assert_eq!(named("Spawn")["extras"]["team"], "red");
    assert_eq!(
        (&named("Spawn")["translation"], &named("Eye")["camera"]),
        (&json!([0.0, 0.0, 5.0]), &json!(0))
    );
}
