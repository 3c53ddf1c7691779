//! The vertex attributes other than position.

use glam::Vec4;

use super::{clusters::Topology, uniform};
use crate::{
    math::color::encode_unorm,
    scene::{Material, Mesh, UvSet},
};

/// One vertex buffer's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stream {
    /// The base colour's texture coordinates, and the vertex colour.
    Color(UvSet),
    /// The other coordinates, and the normal.
    Normal(UvSet),
    Tangent,
}

impl Stream {
    /// The streams that a mesh has under a material, in the order of their vertex buffers.
    pub fn all(mesh: &Mesh, material: &Material) -> [Option<Self>; 3] {
        let main = uniform::main_uv_set(material);
        let other = if main == UvSet::First { UvSet::Second } else { UvSet::First };
        [
            (!mesh.uvs(main).is_empty() || !mesh.colors().is_empty()).then_some(Self::Color(main)),
            (!mesh.uvs(other).is_empty() || !mesh.normals().is_empty()).then_some(Self::Normal(other)),
            (!mesh.tangents().is_empty()).then_some(Self::Tangent),
        ]
    }

    /// A bit for each of [`Self::all`] that is there.
    pub fn bits(mesh: &Mesh, material: &Material) -> u32 {
        Self::all(mesh, material)
            .iter()
            .zip(0..)
            .map(|(stream, bit)| u32::from(stream.is_some()) << bit)
            .sum()
    }

    pub fn vertices(self, mesh: &Mesh, topology: &Topology) -> Vec<[u32; 3]> {
        let with_uv = |set, vertex: usize, packed| {
            let uv = mesh.uvs(set).get(vertex).copied().unwrap_or_default();
            [uv.x.to_bits(), uv.y.to_bits(), packed]
        };
        topology.gather(mesh, |vertex| match self {
            Self::Color(set) => with_uv(set, vertex, pack_color(mesh, vertex)),
            Self::Normal(set) => with_uv(set, vertex, pack_normal(mesh, vertex)),
            Self::Tangent => bytemuck::cast(pack_tangent(mesh.tangents()[vertex])),
        })
    }
}

/// Square roots, so that eight bits are enough for dark colours.
fn pack_color(mesh: &Mesh, vertex: usize) -> u32 {
    let color = mesh.colors().get(vertex).copied().unwrap_or(Vec4::ONE);
    u32::from_le_bytes(color.to_array().map(|channel| encode_unorm(channel.sqrt())))
}

/// Ten bits a component, with zero at 511.
fn pack_normal(mesh: &Mesh, vertex: usize) -> u32 {
    let bits = (mesh.normals().get(vertex).copied().unwrap_or_default() * 511.0 + 511.5).as_uvec3();
    bits.x | bits.y << 10 | bits.z << 20
}

/// Sixteen bits a component, padded to the stride.
fn pack_tangent(tangent: Vec4) -> [i16; 6] {
    let [x, y, z, w] = tangent.to_array().map(|value| (value * 32_767.0).round() as i16);
    [x, y, z, w, 0, 0]
}
