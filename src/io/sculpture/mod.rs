//! Sculptures as GLB files that any glTF reader can show, and from which sculpting goes on.

mod read;
mod write;

use std::path::Path;

use glam::{UVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{LoadError, Output, SaveError, files, strokes::ShapeName};
use crate::sculpt::Sculpture;

/// The key of [`Extras`] in the `extras` of the file's root.
const KEY: &str = "voxcone_sculpture";

const VERSION: u64 = 1;

/// Everything that sculpting needs. Each `usize` is the number of a buffer view, which holds the
/// records of [`crate::sculpt::stored`] or a plain array, little-endian.
#[derive(Serialize, Deserialize)]
struct Extras {
    version: u64,
    detail: f32,
    size: f32,
    shape: ShapeName,
    squish: f32,
    emission: Vec3,
    /// High word first, since most readers of JSON round numbers past 2⁵³.
    seed: [u32; 2],
    random: [u32; 2],
    vertices: usize,
    faces: usize,
    anchors: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<ModelExtras>,
}

/// The element's own mesh, before it is varied.
#[derive(Serialize, Deserialize)]
struct ModelExtras {
    positions: usize,
    triangles: usize,
    colors: usize,
    texture: Option<TextureExtras>,
    cutoff: Option<f32>,
}

#[derive(Serialize, Deserialize)]
struct TextureExtras {
    uvs: usize,
    size: UVec2,
    /// sRGB and alpha, row by row.
    texels: usize,
}

/// Writes a sculpture as it will be at rest, replacing the file whole or not at all. The undo
/// history is not saved.
pub fn save_sculpture(path: impl AsRef<Path>, sculpture: &Sculpture) -> Result<(), SaveError> {
    let output = Output::create(path)?;
    output.write(&write::glb(&sculpture.at_rest()).map_err(|cause| output.error(cause))?)
}

/// Reads a file that [`save_sculpture`] wrote. Strokes then give exactly what they would have
/// given had the sculpture never been saved.
pub fn load_sculpture(path: impl AsRef<Path>) -> Result<Sculpture, LoadError> {
    let path = path.as_ref();
    files::read_content(path)
        .and_then(|bytes| read::sculpture(&bytes))
        .map_err(|cause| LoadError::new(path, cause))
}

/// A mesh's positions and triangles as binary PLY.
#[cfg(feature = "app")]
pub(crate) fn ply_bytes(mesh: &crate::scene::Mesh) -> Vec<u8> {
    let (vertices, faces) = (mesh.positions().len(), mesh.triangles().len());
    let header = format!(
        "ply\nformat binary_little_endian 1.0\n\
         element vertex {vertices}\nproperty float x\nproperty float y\nproperty float z\n\
         element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
    );
    let mut bytes = header.into_bytes();
    bytes.extend(mesh.positions().iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
    for corners in mesh.triangles() {
        bytes.push(3);
        bytes.extend(corners.iter().flat_map(|corner| corner.to_le_bytes()));
    }
    bytes
}
