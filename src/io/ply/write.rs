//! A sculpture's canvas, for other programs.

use glam::Vec3;

use crate::scene::Mesh;

/// A mesh's positions and triangles as binary PLY.
pub fn ply_bytes(mesh: &Mesh) -> Vec<u8> {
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
