//! Faces of any number of corners as triangles.

use glam::{DVec2, DVec3, Vec3};

use super::{Cause, limits};
use crate::scene::SceneError;

/// Adds triangles that cover `face`, wound as it is. It has at least three corners.
pub fn triangulate(face: &[u32], positions: &[Vec3], triangles: &mut Vec<[u32; 3]>) -> Result<(), Cause> {
    if let Some(&index) = face.iter().find(|&&index| index as usize >= positions.len()) {
        return Err(SceneError::IndexOutOfRange { index, vertices: positions.len() }.into());
    }
    if let &[a, b, c] = face {
        triangles.push([a, b, c]);
        return Ok(());
    }
    limits::FACE_CORNERS.check(face.len() as u64)?;
    if face.len() == 4 {
        cover(face, positions, triangles);
        return Ok(());
    }
    // From the least corner towards its lesser neighbour, so that a face that is written again for
    // its back has the same triangles. A quad keeps its diagonal, which shapes it if it is bent.
    let rank = |index: &u32| (positions[*index as usize] + 0.0).to_array().map(f32::to_bits);
    let mut face = face.to_vec();
    let least = (0..face.len()).min_by_key(|&corner| rank(&face[corner])).unwrap_or(0);
    face.rotate_left(least);
    let (is_reversed, first) = (rank(&face[face.len() - 1]) < rank(&face[1]), triangles.len());
    if is_reversed {
        face[1..].reverse();
    }
    cover(&face, positions, triangles);
    if is_reversed {
        triangles[first..].iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    Ok(())
}

fn cover(face: &[u32], positions: &[Vec3], triangles: &mut Vec<[u32; 3]>) {
    let outline = flatten(face, positions);
    let area = |[a, b, c]: [usize; 3]| (outline[b] - outline[a]).perp_dot(outline[c] - outline[a]);
    let fan = (2..face.len()).map(|corner| [0, corner - 1, corner]);
    let mut ears: Vec<usize> = Vec::new();
    // A fan covers the face exactly when none of its triangles is turned over.
    if fan.clone().any(|triangle| area(triangle) < 0.0) && outline.iter().all(|point| point.is_finite()) {
        earcut::Earcut::new().earcut(outline.iter().map(DVec2::to_array), &[], &mut ears);
    }
    if ears.is_empty() {
        ears.extend(fan.flatten());
    }
    let upright = |&[a, b, c]: &[usize; 3]| if area([a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] };
    triangles.extend(ears.as_chunks().0.iter().map(|ear| upright(ear).map(|corner| face[corner])));
}

/// The corners in the face's own plane, where they run anticlockwise.
fn flatten(face: &[u32], positions: &[Vec3]) -> Vec<DVec2> {
    let first = positions[face[0] as usize].as_dvec3();
    let offset = |index: u32| positions[index as usize].as_dvec3() - first;
    let normal: DVec3 = face.windows(2).map(|edge| offset(edge[0]).cross(offset(edge[1]))).sum();
    // Dropping an axis keeps corners that are in line exactly in line.
    let axis = normal.abs().max_position();
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    face.iter().map(|&index| DVec2::new(offset(index)[u], offset(index)[v] * normal[axis].signum())).collect()
}
