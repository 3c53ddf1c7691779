//! Small models for tests.

use std::{collections::HashMap, path::PathBuf};

use glam::Vec3;
use serde_json::{Value, json};
use voxcone::io::{self, Model};

/// An upright triangle on glTF's node 0. Each clip takes that node to its place in two seconds.
///
/// `edit` may change the file. Accessors 1 and 2 bind the corners to a skin's first joint.
pub fn sail(clips: &[(&str, Vec3)], edit: impl FnOnce(&mut Value)) -> Model {
    let (mut bytes, mut accessors) = (Vec::new(), Vec::new());
    let mut add = |values: &[u8], component: u32, kind: &str, count: u32| {
        let (offset, index) = (bytes.len(), accessors.len());
        accessors.push(
            json!({"bufferView": 0, "byteOffset": offset, "componentType": component, "type": kind, "count": count}),
        );
        bytes.extend_from_slice(values);
        index
    };
    const BYTE: u32 = 5121;
    const FLOAT: u32 = 5126;
    add(bytemuck::bytes_of(&[Vec3::NEG_X, Vec3::X, Vec3::Y]), FLOAT, "VEC3", 3);
    add(&[0; 12], BYTE, "VEC4", 3);
    add(bytemuck::bytes_of(&[glam::Vec4::X; 3]), FLOAT, "VEC4", 3);
    let times = add(bytemuck::bytes_of(&[0.0_f32, 2.0]), FLOAT, "SCALAR", 2);
    let animations = Vec::from_iter(clips.iter().map(|&(name, place)| {
        let places = add(bytemuck::bytes_of(&[Vec3::ZERO, place]), FLOAT, "VEC3", 2);
        json!({
            "name": name,
            "samplers": [{"input": times, "output": places}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        })
    }));
    let mut file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"doubleSided": true}],
        "animations": animations,
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"uri": "sail.bin", "byteLength": bytes.len()}],
    });
    edit(&mut file);
    let files = [("sail.gltf", file.to_string().into_bytes()), ("sail.bin", bytes)];
    let files = HashMap::from(files.map(|(name, bytes)| (PathBuf::from(name), bytes)));
    io::load_from("sail.gltf", files).unwrap()
}
