//! The JSON, and the extensions that it asks for.

use std::collections::{BTreeMap, HashSet};

use gltf::json;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{
    container::{self, Chunk, other_version},
    lenient::{self, Members, typed},
    looks,
};
use crate::io::{Cause, error::invalid, import::Import, text};

/// Extensions that are followed in full, or that change nothing in the picture.
const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// Extensions that give their own warning, where a material in use needs one.
const JUDGED_IN_USE: &[&str] =
    &["EXT_texture_avif", "KHR_materials_pbrSpecularGlossiness", "MSFT_texture_dds"];

/// Some parts have types of their own here. The `gltf` crate's round transforms to `f32`, refuse
/// empty scenes and animation pointers, and lack the colours of morph targets.
pub struct Document {
    pub root: json::Root,
    pub nodes: Vec<Node>,
    pub scenes: Vec<Scene>,
    pub meshes: Vec<Mesh>,
    /// These two are parsed where they are used, so that a bad one costs only itself.
    pub cameras: Vec<Value>,
    pub lights: Vec<Value>,
    pub animations: Vec<Animation>,
    /// The names of `KHR_materials_variants`.
    pub variants: Vec<String>,
    /// What the animations drive, with an element of a list counted as the list.
    driven: HashSet<String>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub name: Option<String>,
    pub weights: Option<Vec<f32>>,
    #[serde(default)]
    pub primitives: Vec<Primitive>,
}

/// Accessors, by the names of their attributes.
pub type Attributes = BTreeMap<String, usize>;

#[derive(Deserialize)]
pub struct Primitive {
    #[serde(default)]
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    #[serde(default)]
    pub mode: json::validation::Checked<json::mesh::Mode>,
    #[serde(default)]
    pub targets: Vec<Attributes>,
    pub extensions: Option<Map<String, Value>>,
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
    pub extras: Option<Box<Value>>,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub light: Option<NodeLight>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

impl Node {
    pub fn is_hidden(&self) -> bool {
        self.extensions.visibility.as_ref().is_some_and(|visibility| visibility.visible == Some(false))
    }
}

#[derive(Deserialize)]
pub struct NodeLight {
    pub light: usize,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: Attributes,
}

pub struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<json::animation::Sampler>,
}

pub struct Channel {
    pub sampler: usize,
    /// What it drives, as `KHR_animation_pointer` would name it.
    pub pointer: Option<String>,
}

impl Animation {
    fn parse(text: &str, import: &mut Import) -> Result<Self, Cause> {
        let mut members = Members::new(text).map_err(lenient::fault)?;
        let channels = members.take_with("channels", |text| {
            let channel = lenient::value(text, import)?;
            let target = &channel["target"];
            let (node, path): (Option<usize>, String) = (typed(&target["node"])?, typed(&target["path"])?);
            let pointer =
                target["extensions"]["KHR_animation_pointer"]["pointer"].as_str().map(str::to_owned);
            let pointer = pointer.or_else(|| Some(format!("/nodes/{}/{path}", node?)));
            Ok(Channel { sampler: typed(&channel["sampler"])?, pointer })
        })?;
        let samplers = members.take("samplers", import)?;
        Ok(Self { name: members.rest(import)?["name"].as_str().map(str::to_owned), channels, samplers })
    }
}

impl Document {
    /// Also returns a binary file's buffer.
    pub fn parse<'a>(bytes: &'a [u8], import: &mut Import) -> Result<(Self, Option<Chunk<'a>>), Cause> {
        let (json, binary_chunk) =
            if bytes.starts_with(b"glTF") { container::split(bytes)? } else { (bytes.into(), None) };
        let json = text::decode(&json);
        // Some exporters pad the JSON chunk with zeros rather than spaces.
        let json = json.trim_matches(text::is_space);
        let mended;
        let top = match Members::new(json) {
            Ok(top) => top,
            Err(_) => {
                mended = lenient::without_nan(json);
                Members::new(&mended).map_err(|error| invalid!("this is not valid glTF JSON: {error}"))?
            }
        };
        Ok((Self::of(top, import)?, binary_chunk))
    }

    fn of(mut top: Members, import: &mut Import) -> Result<Self, Cause> {
        check_version(&top.take_value("asset", import)?)?;
        let animations = top.take_with("animations", |text| Animation::parse(text, import))?;
        let pointers = animations.iter().flat_map(|clip| &clip.channels).filter_map(|c| c.pointer.as_deref());
        let driven =
            pointers.map(|pointer| pointer.trim_end_matches(|c: char| c.is_ascii_digit() || c == '/'));
        let (nodes, scenes, meshes) =
            (top.take("nodes", import)?, top.take("scenes", import)?, top.take("meshes", import)?);
        let lists = json::Root {
            accessors: top.take("accessors", import)?,
            buffers: top.take("buffers", import)?,
            buffer_views: top.take("bufferViews", import)?,
            images: top.take("images", import)?,
            materials: top.take_with("materials", |text| looks::parse(text, import))?,
            samplers: top.take_with("samplers", |text| looks::parse(text, import))?,
            skins: top.take("skins", import)?,
            textures: top.take("textures", import)?,
            ..json::Root::default()
        };
        let cameras = top.take("cameras", import)?;
        let rest = top.rest(import)?;
        let list =
            |pointer: &str| rest.pointer(pointer).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let names =
            |pointer: &str| list(pointer).iter().filter_map(Value::as_str).map(str::to_owned).collect();
        let variant = |(index, variant): (usize, &Value)| {
            variant["name"].as_str().map_or_else(|| format!("Variant {index}"), str::to_owned)
        };
        let root = json::Root {
            scene: typed(&rest["scene"]).map_err(|cause| cause.within("scene"))?,
            extensions_used: names("/extensionsUsed"),
            extensions_required: names("/extensionsRequired"),
            ..lists
        };
        Ok(Self {
            root,
            nodes,
            scenes,
            meshes,
            cameras,
            lights: list("/extensions/KHR_lights_punctual/lights").to_vec(),
            variants: list("/extensions/KHR_materials_variants/variants")
                .iter()
                .enumerate()
                .map(variant)
                .collect(),
            driven: driven.map(str::to_owned).collect(),
            animations,
        })
    }

    /// Whether some animation has a channel for `pointer`.
    pub fn drives(&self, pointer: &str) -> bool {
        self.driven.contains(pointer)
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

/// A later minor version only adds what may be ignored, unless `minVersion` says otherwise.
fn check_version(asset: &Value) -> Result<(), Cause> {
    let text =
        |value: &Value| value.as_str().map(str::to_owned).or(value.as_number().map(ToString::to_string));
    let version =
        text(&asset["version"]).ok_or_else(|| invalid!("this is not glTF 2: it has no asset version"))?;
    if version.split('.').next() != Some("2") {
        return Err(other_version(version));
    }
    match text(&asset["minVersion"]) {
        Some(least) if least.split('.').map(|part| part.parse().unwrap_or(0_u64)).take(2).gt([2, 0]) => Err(
            Cause::Unsupported(format!("the file's minVersion is {least}, and only glTF 2.0 is supported")),
        ),
        _ => Ok(()),
    }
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
