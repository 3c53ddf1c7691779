//! Judges a model's own second texture coordinates as a lightmap's.

use glam::{UVec2, Vec2};

use super::{
    geometry::islands,
    raster::{BILINEAR_REACH, Flat, middle_of},
};
use crate::scene::{Mesh, UvSet, world};

/// Sound coordinates cover at least this share of their square.
const LEAST_COVER: f64 = 0.1;
/// A triangle is starved if it gets less than this share of the texels that its area is due. Sound coordinates starve at
/// most the same share of the surface.
const STARVED: f64 = 0.02;
/// To get the gaps between charts wide enough, the copies may have four times the texels that they are due, or this many
/// in all if that is more.
const SPARE_TEXELS: f64 = 512.0 * 512.0;

/// Whether the triangles overlap nowhere, and no texel shows on two charts, on a square of this side.
fn keeps_apart(triangles: &[Flat], charts: &[u32], side: u32) -> bool {
    let (size, mut is_apart) = (UVec2::splat(side), true);
    let mut owners = vec![(None, false); size.element_product() as usize];
    triangles.iter().zip(charts).all(|(triangle, &chart)| {
        let triangle = Flat(triangle.0.map(|corner| corner * side as f32));
        triangle.each_texel(size, BILINEAR_REACH, |index, _| {
            let (owner, was_inside) = &mut owners[index];
            let is_inside = triangle.weights(middle_of(index, size)).min_element() > 1e-3;
            is_apart &= *owner.get_or_insert(chart) == chart && !(is_inside && *was_inside);
            *was_inside |= is_inside;
        });
        is_apart
    })
}

/// The side in texels of the square that the coordinates need, if they are sound. The mesh is due so many `texels`.
pub fn side_for(mesh: &Mesh, texels: f64, copies: usize, most: f64) -> Option<f64> {
    let uvs = mesh.uvs(UvSet::Second);
    if uvs.is_empty() || !uvs.iter().all(|&uv| uv.clamp(Vec2::ZERO, Vec2::ONE) == uv) {
        return None;
    }
    let triangles = Vec::from_iter(
        mesh.triangles().iter().map(|corners| Flat(corners.map(|vertex| uvs[vertex as usize]))),
    );
    let areas = Vec::from_iter(triangles.iter().enumerate().map(|(number, flat)| {
        let [a, b, c] = world::corners(mesh, number);
        ((b - a).cross(c - a).length(), f64::from(flat.area().abs()))
    }));
    let (area, cover) = areas.iter().fold((0.0, 0.0), |sums, own| (sums.0 + own.0, sums.1 + own.1));
    let starved: f64 =
        areas.iter().filter(|own| own.1 / cover < STARVED * own.0 / area).map(|own| own.0).sum();
    if cover < LEAST_COVER || starved > STARVED * area {
        return None;
    }
    let charts =
        islands(triangles.iter().map(|flat| flat.0.map(|uv| (uv + 0.0).to_array().map(f32::to_bits))));
    let due = (texels / cover).sqrt().max(4.0).min(most);
    let greatest = (2.0 * due).max((SPARE_TEXELS / copies as f64).sqrt()).min(most);
    let mut sides =
        std::iter::successors(Some(due), |side| Some(side * 1.4)).take_while(|&side| side <= greatest);
    sides.find(|&side| keeps_apart(&triangles, &charts, side as u32))
}
