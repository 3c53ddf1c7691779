//! The container, the JSON and the extensions that it asks for.

use std::{borrow::Cow, collections::BTreeMap};

use gltf::json;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::io::{Cause, error::invalid, files, import::Import, json::restore_integers};

/// Extensions that are followed in full, or that change nothing in the picture.
const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// Extensions that give their own warning, where a material in use needs one.
const JUDGED_IN_USE: &[&str] = &[
    "EXT_texture_avif",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_texture_basisu",
    "MSFT_texture_dds",
];

/// Nodes, scenes and animations have types of their own here. The `gltf` crate's round
/// transforms to `f32`, and refuse empty scenes and animation pointers.
pub struct Document {
    pub root: json::Root,
    pub nodes: Vec<Node>,
    pub scenes: Vec<Scene>,
    pub animations: Vec<Animation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<usize>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub camera: Option<usize>,
    pub weights: Option<Vec<f32>>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub light: Option<NodeLight>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub struct NodeLight {
    pub light: usize,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: BTreeMap<String, usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Deserialize)]
pub struct Target {
    pub node: Option<usize>,
    pub path: String,
    #[serde(default)]
    pub extensions: Value,
}

impl Document {
    /// Also returns a binary file's buffer.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Option<Chunk<'_>>), Cause> {
        let (text, binary_chunk) =
            if bytes.starts_with(b"glTF") { split(bytes)? } else { (bytes.into(), None) };
        // Some exporters pad the JSON chunk with zeros rather than spaces.
        let mut top: Map<String, Value> = serde_json::from_str(files::text(&text).trim_end_matches('\0'))
            .map_err(|error| invalid!("this is not valid glTF JSON: {error}"))?;
        top.values_mut().for_each(restore_integers);
        match top.get("asset").and_then(|asset| asset["version"].as_str()) {
            Some(version) if version.starts_with('2') => {}
            Some(version) => return Err(old_version(version)),
            None => return Err(invalid!("this is not glTF 2: it has no asset version")),
        }
        let (nodes, scenes) = (take_list(&mut top, "nodes")?, take_list(&mut top, "scenes")?);
        let animations = take_list(&mut top, "animations")?;
        // List by list, so that a message can say which item is at fault.
        let root = json::Root {
            accessors: take_list(&mut top, "accessors")?,
            buffers: take_list(&mut top, "buffers")?,
            buffer_views: take_list(&mut top, "bufferViews")?,
            cameras: take_list(&mut top, "cameras")?,
            images: take_list(&mut top, "images")?,
            materials: take_list(&mut top, "materials")?,
            meshes: take_list(&mut top, "meshes")?,
            samplers: take_list(&mut top, "samplers")?,
            skins: take_list(&mut top, "skins")?,
            textures: take_list(&mut top, "textures")?,
            ..serde_json::from_value(top.into())
                .map_err(|error| invalid!("this is not valid glTF: {error}"))?
        };
        Ok((Self { root, nodes, scenes, animations }, binary_chunk))
    }

    pub fn check_extensions(&self, import: &mut Import) -> Result<(), Cause> {
        let required = &self.root.extensions_required;
        for name in required.iter().chain(&self.root.extensions_used) {
            if SUPPORTED.contains(&name.as_str()) || JUDGED_IN_USE.contains(&name.as_str()) {
                continue;
            } else if name.contains("_materials_") {
                import.warn(format!("{name} is approximated by the plain metallic-roughness material"));
            } else if required.contains(name) {
                return Err(Cause::Unsupported(format!("the required extension {name} is not supported")));
            } else if !name.starts_with("VOXCONE_") {
                import.warn(format!("the extension {name} was ignored"));
            }
        }
        Ok(())
    }
}

type Chunk<'a> = Cow<'a, [u8]>;

pub fn split(bytes: &[u8]) -> Result<(Chunk<'_>, Option<Chunk<'_>>), Cause> {
    let &[_, version, length, ..] = bytes.as_chunks().0 else {
        return Err(invalid!("the file is cut short inside its header"));
    };
    let (version, length) = (u32::from_le_bytes(version), u32::from_le_bytes(length) as usize);
    if version != 2 {
        return Err(old_version(version));
    }
    if length > bytes.len() {
        return Err(invalid!("the file is cut short: it has {} of {length} bytes", bytes.len()));
    }
    if length < 20 {
        return Err(invalid!("the header gives a length of only {length} bytes"));
    }
    let glb =
        gltf::Glb::from_slice(&bytes[..length]).map_err(|error| invalid!("the GLB is damaged: {error}"))?;
    Ok((glb.json, glb.bin))
}

fn old_version(version: impl std::fmt::Display) -> Cause {
    Cause::Unsupported(format!("glTF version {version} is not supported; export it as glTF 2.0"))
}

fn take_list<T: DeserializeOwned>(top: &mut Map<String, Value>, key: &str) -> Result<Vec<T>, Cause> {
    let items = match top.remove(key) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(items)) => items,
        Some(_) => return Err(invalid!("\"{key}\" is not a list")),
    };
    let parse =
        |(index, item)| serde_json::from_value(item).map_err(|error| invalid!("{key}[{index}]: {error}"));
    items.into_iter().enumerate().map(parse).collect()
}

/// Follows an index of the file.
pub fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, Cause> {
    list.get(index).ok_or_else(|| invalid!("{what} {index} does not exist; the file has {}", list.len()))
}

/// An extension that the `gltf` crate has no type for.
pub fn extension<T: DeserializeOwned>(
    others: Option<&Map<String, Value>>,
    name: &str,
) -> Result<Option<T>, Cause> {
    let value = others.and_then(|others| others.get(name));
    value.map(|value| T::deserialize(value).map_err(|error| invalid!("{name}: {error}"))).transpose()
}

/// The value of an enumeration, if it is one that the format defines.
pub fn known<T: Copy>(value: json::validation::Checked<T>, what: &str) -> Result<T, Cause> {
    match value {
        json::validation::Checked::Valid(value) => Ok(value),
        json::validation::Checked::Invalid => Err(invalid!("the {what} is not one that glTF defines")),
    }
}
