use bytemuck::Pod;
use serde::Deserialize;
use serde_json::Value;

use super::extras::{Extras, KEY, ModelExtras, VERSION};
use crate::{
    io::{Cause, invalid, split_glb},
    scene::{Encoding, Mesh, Texture, UvSet},
    sculpt::{ElementModel, Look, Sculpture, Settings, stored::Records},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    #[serde(default)]
    buffer_views: Vec<View>,
    #[serde(default)]
    extras: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct View {
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
}

struct Buffer<'a> {
    views: &'a [View],
    bytes: &'a [u8],
}

impl Buffer<'_> {
    fn items<T: Pod>(&self, view: usize) -> Result<Vec<T>, Cause> {
        let bytes =
            self.views.get(view).and_then(|at| self.bytes.get(at.byte_offset..)?.get(..at.byte_length));
        let bytes = bytes.filter(|bytes| !bytes.is_empty() && bytes.len() % size_of::<T>() == 0);
        let bytes = bytes.ok_or_else(|| invalid!("buffer view {view} is missing or has the wrong length"))?;
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

pub fn sculpture(bytes: &[u8]) -> Result<Sculpture, Cause> {
    if !bytes.starts_with(b"glTF") {
        return Err(invalid!("this is not a GLB file"));
    }
    let (json, binary) = split_glb(bytes)?;
    let document: Document = serde_json::from_slice(&json).map_err(|error| invalid!("{error}"))?;
    let Some(extras) = document.extras.get(KEY) else {
        return Err(Cause::Unsupported(
            "this is not a sculpture, or another program has saved it since".into(),
        ));
    };
    if let Some(version) = extras["version"].as_u64().filter(|&version| version != VERSION) {
        return Err(Cause::Unsupported(format!(
            "sculptures of version {version} cannot be read, only {VERSION}"
        )));
    }
    let buffer = Buffer { views: &document.buffer_views, bytes: binary.as_deref().unwrap_or_default() };
    assemble(extras, &buffer).map_err(|cause| cause.within("the sculpture is damaged"))
}

fn assemble(extras: &Value, buffer: &Buffer) -> Result<Sculpture, Cause> {
    let extras = Extras::deserialize(extras).map_err(|error| invalid!("{error}"))?;
    let model = extras.model.map(|extras| model(extras, buffer)).transpose()?;
    let shape = extras.shape.shape(model).ok_or_else(|| invalid!("`shape` and `model` disagree"))?;
    let look = Look { shape, squish: extras.squish, emission: extras.emission, color: extras.color };
    let number = |[high, low]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
    let records = Records {
        settings: Settings { detail: extras.detail, size: extras.size, seed: number(extras.seed), look },
        random: number(extras.random),
        vertices: buffer.items(extras.vertices)?,
        faces: buffer.items(extras.faces)?,
        anchors: buffer.items(extras.anchors)?,
    };
    records.into_sculpture().map_err(|error| invalid!("{error}"))
}

fn model(extras: ModelExtras, buffer: &Buffer) -> Result<ElementModel, Cause> {
    let mesh = Mesh::new(buffer.items(extras.positions)?, buffer.items(extras.triangles)?)?;
    let mut model = ElementModel {
        mesh: mesh.with_colors(buffer.items(extras.colors)?)?,
        texture: None,
        cutoff: extras.cutoff,
    };
    if let Some(texture) = extras.texture {
        model.mesh = model.mesh.with_uvs(UvSet::First, buffer.items(texture.uvs)?)?;
        model.texture = Some(Texture::new(texture.size, buffer.items(texture.texels)?, Encoding::Srgb)?);
    }
    if model.is_prepared() { Ok(model) } else { Err(invalid!("the element's model is out of range")) }
}
