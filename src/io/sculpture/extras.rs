//! What a sculpture's GLB holds beyond standard glTF.

use glam::{UVec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::io::shape_name::ShapeName;

/// The key of [`Extras`] in the `extras` of the file's root.
pub const KEY: &str = "voxcone_sculpture";

pub const VERSION: u64 = 1;

/// Everything that sculpting needs. Each `usize` is the number of a buffer view, which holds the
/// records of [`crate::sculpt::stored`] or a plain array, little-endian.
#[derive(Serialize, Deserialize)]
pub struct Extras {
    pub version: u64,
    pub detail: f32,
    pub size: f32,
    pub shape: ShapeName,
    pub squish: f32,
    pub emission: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Vec3>,
    /// High word first, since most readers of JSON round numbers past 2⁵³.
    pub seed: [u32; 2],
    pub random: [u32; 2],
    pub vertices: usize,
    pub faces: usize,
    pub anchors: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelExtras>,
}

/// The element's own mesh, before it is varied.
#[derive(Serialize, Deserialize)]
pub struct ModelExtras {
    pub positions: usize,
    pub triangles: usize,
    pub colors: usize,
    pub texture: Option<TextureExtras>,
    pub cutoff: Option<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct TextureExtras {
    pub uvs: usize,
    pub size: UVec2,
    /// sRGB and alpha, row by row.
    pub texels: usize,
}
