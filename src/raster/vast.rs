//! Cuts up triangles that are too large for single precision, such as those of a ground 200 km wide.
//!
//! A rasterizer clips such a triangle with errors of a share of its size, which are centimetres where a camera stands.
//! Pieces that grow with their distance from the origin of grid space have errors of a share of that distance.

use std::ops::{Add, Mul};

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use crate::scene::{Mesh, UvSet};

/// In units of grid space. An edge up to this long is rasterized to within a few thousandths of one.
const LONGEST_EDGE: f64 = 16384.0;
/// A mesh with more triangles than this is not looked into, nor cut into more.
const MOST_TRIANGLES: usize = 1 << 16;

/// The same surface in smaller triangles, if it has any that are too large.
pub fn subdivided(mesh: &Mesh, grid_from_mesh: &DAffine3) -> Option<Mesh> {
    let size = mesh.bounds().transformed(grid_from_mesh).size().length();
    if !(LONGEST_EDGE..f64::INFINITY).contains(&size) || mesh.triangles().len() > MOST_TRIANGLES {
        return None;
    }
    let mut positions = Vec::from_iter(mesh.positions().iter().map(|position| position.as_dvec3()));
    let (mut open, mut done) = (mesh.triangles().to_vec(), Vec::new());
    // An edge is halved for its own sake, whichever triangle it is of, so neighbours leave no crack.
    let (mut middles, mut halved) = (FxHashMap::default(), Vec::new());
    while let Some(triangle) = open.pop() {
        let turns = [0, 1, 2].map(|first| [0, 1, 2].map(|corner| triangle[(first + corner) % 3]));
        let excess = |&[a, b, _]: &[u32; 3]| {
            let ends =
                [a.min(b), a.max(b)].map(|end| grid_from_mesh.transform_point3(positions[end as usize]));
            excess_length(ends)
        };
        let longest =
            turns.iter().filter_map(|turn| Some((excess(turn)?, *turn))).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, [a, b, c])) = longest.filter(|_| open.len() + done.len() < 2 * MOST_TRIANGLES) else {
            done.push(triangle);
            continue;
        };
        let middle = *middles.entry([a.min(b), a.max(b)]).or_insert_with(|| {
            halved.push([a, b]);
            positions.push(positions[a as usize].midpoint(positions[b as usize]));
            positions.len() as u32 - 1
        });
        open.extend([[a, middle, c], [middle, b, c]]);
    }
    if halved.is_empty() {
        return None;
    }
    let mut finer =
        Mesh::new(positions.into_iter().map(|position| position.as_vec3()).collect(), done).ok()?;
    finer = with_middles(finer, mesh.normals(), &halved, Mesh::with_normals)?;
    finer = with_middles(finer, mesh.tangents(), &halved, Mesh::with_tangents)?;
    for set in [UvSet::First, UvSet::Second] {
        finer = with_middles(finer, mesh.uvs(set), &halved, |mesh, uvs| mesh.with_uvs(set, uvs))?;
    }
    with_middles(finer, mesh.colors(), &halved, Mesh::with_colors)
}

/// The length of an edge, if that is too great for how near it comes to the origin.
fn excess_length([a, b]: [DVec3; 2]) -> Option<f64> {
    let (along, length) = (b - a).normalize_and_length();
    let nearest = a + along * (-a.dot(along)).clamp(0.0, length);
    (length > LONGEST_EDGE.max(nearest.length())).then_some(length)
}

/// Gives `mesh` an attribute, if there is one, with its values at the middles of the `halved` edges too.
fn with_middles<T: Copy + Add<Output = T> + Mul<f32, Output = T>, E>(
    mesh: Mesh,
    values: &[T],
    halved: &[[u32; 2]],
    attach: impl FnOnce(Mesh, Vec<T>) -> Result<Mesh, E>,
) -> Option<Mesh> {
    if values.is_empty() {
        return Some(mesh);
    }
    let mut values = values.to_vec();
    for &[a, b] in halved {
        values.push((values[a as usize] + values[b as usize]) * 0.5);
    }
    attach(mesh, values).ok()
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3};

    use super::*;
    use crate::scene::builtin::shapes;

    #[test]
    fn a_vast_square_keeps_its_area_and_its_coordinates_in_few_pieces_that_are_small_at_the_origin() {
        let corners = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
        let square = shapes::quad(corners);
        let uvs = square.positions().iter().map(|corner| Vec2::new(corner.x, corner.z)).collect();
        let square = square.with_uvs(UvSet::First, uvs).unwrap();
        assert_eq!(subdivided(&square, &DAffine3::from_scale(DVec3::splat(1e3))), None);
        let place = DAffine3::from_translation(DVec3::X * 3e6) * DAffine3::from_scale(DVec3::splat(1e7));
        let finer = subdivided(&square, &place).unwrap();
        let mut area = 0.0;
        for triangle in finer.triangles() {
            let [a, b, c] = triangle.map(|i| place.transform_point3(finer.positions()[i as usize].into()));
            area += 0.5 * (b - a).cross(c - a).y;
            assert!(a.distance(b) <= 1.01 * a.length().max(LONGEST_EDGE));
        }
        assert!((area / 4e14 - 1.0).abs() < 1e-6 && finer.triangles().len() < 1000, "{area}");
        assert!(
            finer
                .positions()
                .iter()
                .zip(finer.uvs(UvSet::First))
                .all(|(at, uv)| uv.abs_diff_eq(Vec2::new(at.x, at.z), 1e-6))
        );
    }
}
