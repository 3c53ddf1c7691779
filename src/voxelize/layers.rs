//! Keeps what rests on a sheet apart from it.
//!
//! A ball's underside looks the same way as the floor. In one surfel with it, its face would be the floor's
//! other side, and a cone that started on it would pass the floor as its own surface.

use glam::{UVec3, Vec3A};

use super::{
    fragments::{Fragment, Fragments},
    surfel::Surfel,
};
use crate::octree::Contour;

/// What rises less than this from a sheet, in leaves, is part of it.
pub const LEAST_RISE: f32 = 0.05;
/// Fragments within this many leaves of a plane lie in it.
const FLUSH: f32 = 0.01;
/// A sheet that fills this share of its plane in a leaf runs right through it.
const WHOLE: f32 = 0.97;
/// Cones cannot start between surfaces that are nearer than this, in leaves.
const CREVICE: f32 = 0.25;
/// What is steeper to the sheet than this cosine makes no crevice with it.
const OVERHANG: f32 = 0.5;

/// If `group` has a flat sheet that runs through the leaf, takes out what stands out from that. Its
/// largest fragment has the `normal`.
pub fn lift_off<'a>(
    group: &mut Vec<&'a Fragment>,
    normal: Vec3A,
    cell: UVec3,
    fragments: &Fragments,
) -> Option<Vec<&'a Fragment>> {
    let corner = cell.as_vec3a();
    // The largest fragment need not be the sheet's, which is the lowest layer or the highest.
    let by_height =
        |a: &&&Fragment, b: &&&Fragment| normal.dot(a.centroid).total_cmp(&normal.dot(b.centroid));
    let outermost = [group.iter().min_by(by_height), group.iter().max_by(by_height)];
    let largest = group.iter().find(|fragment| fragment.normal == normal);
    let sheets = [largest].into_iter().chain(outermost).flatten().map(|sheet| (sheet.centroid, sheet.normal));
    let rise = |(point, normal): (Vec3A, Vec3A), fragment: &Fragment| {
        let heights = fragments.corners_of(fragment).iter().map(|&corner| normal.dot(corner - point).abs());
        heights.fold(0.0, f32::max)
    };
    let is_whole = |&sheet: &(Vec3A, Vec3A)| {
        let area: f32 = group.iter().filter(|other| rise(sheet, other) < FLUSH).map(|other| other.area).sum();
        let (_, mut plane) = Contour::fit(corner, 1.0, sheet.1, [sheet.0].into_iter());
        (plane.min, plane.max) = (corner, corner + 1.0);
        area >= WHOLE * plane.cross_section() * plane.normal.length()
    };
    let sheet = sheets.filter(|_| group.len() > 1).find(is_whole)?;
    let mut risen = group.iter().filter(|fragment| rise(sheet, fragment) >= LEAST_RISE);
    // The two faces of a thin wall are one surfel.
    let is_other_face = |first: &&Fragment| {
        let other = (first.centroid, first.normal);
        is_whole(&other)
            && group.iter().all(|fragment| rise(sheet, fragment).min(rise(other, fragment)) < FLUSH)
            && sheet.1.dot(other.1).abs() > 0.9999
    };
    if risen.next().is_none_or(is_other_face) {
        return None;
    }
    Some(group.extract_if(.., |fragment| rise(sheet, fragment) >= LEAST_RISE).collect())
}

/// If what was `lifted` off a `sheet` lies close over it, the face that looks at the sheet is left dark,
/// since cones from it could start beyond the sheet.
pub fn shut_crevice(surfels: &mut [Surfel], sheet: usize, lifted: usize) {
    let (normal, site, lifted) = (surfels[sheet].normal, surfels[sheet].site, &mut surfels[lifted]);
    let (height, cosine) = (normal.dot(lifted.site - site), normal.dot(lifted.normal));
    if height.abs() - 0.5 * lifted.slab.thickness() < CREVICE && cosine.abs() > OVERHANG {
        let side = &mut lifted.sides[usize::from(height * cosine > 0.0)];
        side.crevice = Some(2 * sheet + usize::from(height < 0.0));
        side.face.albedo &= !0xff_ffff;
    }
}
