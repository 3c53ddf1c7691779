//! Reads the vertices and triangles of Bevy's meshes, compressed or not.

use bevy::mesh::{Mesh, MeshAccessError, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues};
use voxcone::{
    glam::{Vec2, Vec3, Vec4},
    scene::{self, SceneError, UvSet},
};

#[derive(Debug, thiserror::Error)]
pub enum MeshError {
    #[error("it has no triangles")]
    NoTriangles,
    #[error("its attribute {0} has a format that is not supported")]
    Format(&'static str),
    #[error(transparent)]
    Access(#[from] MeshAccessError),
    #[error(transparent)]
    Scene(#[from] SceneError),
}

/// An attribute as a vertex shader gets it, or nothing if the mesh lacks it.
pub fn attribute(mesh: &Mesh, attribute: MeshVertexAttribute) -> Result<Vec<Vec4>, MeshError> {
    use VertexAttributeValues as Values;
    fn padded<T: Copy, const N: usize>(values: &[[T; N]], decode: impl Fn(T) -> f32) -> Vec<Vec4> {
        let pad = |value: &[T; N]| std::array::from_fn(|i| value.get(i).map_or(Vec4::W[i], |&v| decode(v)));
        values.iter().map(pad).map(Vec4::from_array).collect()
    }
    let unorm16 = |value| f32::from(value) / f32::from(u16::MAX);
    Ok(match mesh.try_attribute_option(attribute)? {
        None => Vec::new(),
        Some(Values::Float32x2(values)) => padded(values, f32::from),
        Some(Values::Float32x3(values)) => padded(values, f32::from),
        Some(Values::Float32x4(values)) => padded(values, f32::from),
        Some(Values::Float16x2(values)) => padded(values, f32::from),
        Some(Values::Float16x4(values)) => padded(values, f32::from),
        Some(Values::Uint8x4(values)) => padded(values, f32::from),
        Some(Values::Uint16x4(values)) => padded(values, f32::from),
        Some(Values::Unorm8x4(values)) => padded(values, |value| f32::from(value) / f32::from(u8::MAX)),
        Some(Values::Unorm16x2(values)) => padded(values, unorm16),
        Some(Values::Unorm16x4(values)) => padded(values, unorm16),
        Some(Values::Snorm16x4(values)) => padded(values, |value| f32::from(value) / f32::from(i16::MAX)),
        Some(_) => return Err(MeshError::Format(attribute.name)),
    })
}

/// Without normals and tangents, since voxels take their planes from the triangles.
pub fn convert(mesh: &Mesh) -> Result<scene::Mesh, MeshError> {
    let positions = positions(mesh)?;
    let triangles = triangles(mesh, positions.len())?;
    let mut converted = scene::Mesh::new(positions, triangles)?;
    for (set, name) in [(UvSet::First, Mesh::ATTRIBUTE_UV_0), (UvSet::Second, Mesh::ATTRIBUTE_UV_1)] {
        // Compressed coordinates are shares of their range.
        let is_compressed =
            matches!(mesh.try_attribute_option(name)?, Some(VertexAttributeValues::Unorm16x2(_)));
        let range = mesh.final_uv_ranges[set as usize].filter(|_| is_compressed);
        let [min, max] = range
            .map_or([Vec2::ZERO, Vec2::ONE], |range| [range.min, range.max].map(|end| end.to_array().into()));
        let uvs =
            Vec::from_iter(attribute(mesh, name)?.iter().map(|uv| min + Vec2::new(uv.x, uv.y) * (max - min)));
        if !uvs.is_empty() {
            converted = converted.with_uvs(set, uvs)?;
        }
    }
    let colors = attribute(mesh, Mesh::ATTRIBUTE_COLOR)?;
    Ok(if colors.is_empty() { converted } else { converted.with_colors(colors)? })
}

fn positions(mesh: &Mesh) -> Result<Vec<Vec3>, MeshError> {
    let positions = attribute(mesh, Mesh::ATTRIBUTE_POSITION)?.into_iter().map(Vec4::truncate);
    Ok(match (mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION)?, mesh.final_aabb) {
        // Compressed positions run from −1 to 1 across their box.
        (Some(VertexAttributeValues::Snorm16x4(_)), Some(bounds)) => {
            let [min, max] = [bounds.min, bounds.max].map(|corner| Vec3::from(corner.to_array()));
            positions.map(|position| 0.5 * (min + max + position * (max - min))).collect()
        }
        _ => positions.collect(),
    })
}

fn triangles(mesh: &Mesh, vertices: usize) -> Result<Vec<[u32; 3]>, MeshError> {
    use bevy::mesh::Indices;
    let (corners, restart): (Vec<u32>, u32) = match mesh.try_indices_option()? {
        Some(Indices::U16(indices)) => (indices.iter().map(|&index| index.into()).collect(), u16::MAX.into()),
        Some(Indices::U32(indices)) => (indices.clone(), u32::MAX),
        None => ((0..vertices as u32).collect(), u32::MAX),
    };
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => corners.as_chunks().0.to_vec(),
        // Every other triangle of a strip is wound the other way.
        PrimitiveTopology::TriangleStrip => corners
            .split(|&index| index == restart)
            .flat_map(|strip| strip.windows(3).enumerate().map(|(i, c)| [c[i % 2], c[1 - i % 2], c[2]]))
            .collect(),
        _ => Vec::new(),
    };
    if triangles.is_empty() || vertices == 0 { Err(MeshError::NoTriangles) } else { Ok(triangles) }
}

#[cfg(test)]
mod tests {
    use bevy::{
        asset::RenderAssetUsages,
        mesh::Indices,
        prelude::{Cuboid, Transform},
    };

    use super::*;

    fn mesh(topology: PrimitiveTopology, indices: &[u16]) -> Mesh {
        Mesh::new(topology, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![[0.0_f32; 3]; 5])
            .with_inserted_indices(Indices::U16(indices.into()))
    }

    #[test]
    fn a_compressed_mesh_reads_as_the_original() {
        let mut original =
            Mesh::from(Cuboid::new(1.0, 2.0, 3.0)).transformed_by(Transform::from_xyz(4.0, 5.0, 6.0));
        let uvs = Vec::from_iter((0..24).map(|i| [i as f32 * 0.1 - 1.0, 3.0 - i as f32 * 0.2]));
        original.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs);
        let mut compressed = original.clone();
        compressed.compress_positions().unwrap().compress_uv0().unwrap().compress_indices();
        let [original, compressed] = [original, compressed].map(|mesh| convert(&mesh).unwrap());
        assert_eq!(original.triangles(), compressed.triangles());
        for i in 0..24 {
            assert!(original.positions()[i].abs_diff_eq(compressed.positions()[i], 1e-4));
            assert!(original.uvs(UvSet::First)[i].abs_diff_eq(compressed.uvs(UvSet::First)[i], 1e-4));
        }
    }

    #[test]
    fn a_strip_keeps_its_winding_and_restarts() {
        let strip = mesh(PrimitiveTopology::TriangleStrip, &[0, 1, 2, 3, u16::MAX, 4, 3, 2]);
        assert_eq!(convert(&strip).unwrap().triangles(), [[0, 1, 2], [2, 1, 3], [4, 3, 2]]);
    }

    #[test]
    fn what_is_not_a_surface_is_refused() {
        assert!(matches!(
            convert(&mesh(PrimitiveTopology::LineList, &[0, 1, 2, 3])),
            Err(MeshError::NoTriangles)
        ));
        assert!(matches!(
            convert(&mesh(PrimitiveTopology::TriangleList, &[0, 1, 9])),
            Err(MeshError::Scene(_))
        ));
    }
}
