//! Keeps what rests on a sheet apart from it.
//!
//! A ball's underside looks the same way as the floor. In one surfel with it, its face would be the floor's
//! other side, and a cone that started on it would pass the floor as its own surface.

use glam::Vec3A;

use super::{
    fragments::{Fragment, Fragments},
    surfel::Surfel,
};
use crate::{math::lanes, octree::Slab};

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

/// If `group` has a flat sheet that runs through the leaf at `corner`, moves what stands out from that to `risen`, and
/// tells so. Its largest fragment has the `normal`.
pub fn lift_off<'a>(
    group: &mut Vec<&'a Fragment>,
    risen: &mut Vec<&'a Fragment>,
    normal: Vec3A,
    corner: Vec3A,
    fragments: &Fragments,
) -> bool {
    let rise = |sheet: &Fragment, fragment: &Fragment| {
        let ([low, high], level) =
            (lanes::reach(fragments.corners_of(fragment), sheet.normal), sheet.normal.dot(sheet.centroid));
        (high - level).max(level - low)
    };
    let is_whole = |sheet: &Fragment| {
        let is_flush = |other: &&&Fragment| {
            sheet.normal.dot(other.centroid - sheet.centroid).abs() < FLUSH && rise(sheet, other) < FLUSH
        };
        let area: f32 = group.iter().filter(is_flush).map(|other| other.area).sum();
        let ((normal, axis), center) = (Slab::orientation(sheet.normal), corner + 0.5);
        let height = normal.dot(sheet.centroid - center);
        let plane = Slab { normal, axis, center, low: height, high: height, min: corner, max: corner + 1.0 };
        area >= WHOLE * plane.cross_section() * normal.length()
    };
    let &[first, _, ..] = &group[..] else { return false };
    // The largest fragment need not be the sheet's, which is the lowest layer or the highest.
    let (mut largest, mut lowest, mut highest) = (first, first, first);
    for &fragment in &*group {
        let height = normal.dot(fragment.centroid);
        largest = if fragment.normal == normal { fragment } else { largest };
        lowest = if height < normal.dot(lowest.centroid) { fragment } else { lowest };
        highest = if height > normal.dot(highest.centroid) { fragment } else { highest };
    }
    let others = [lowest, highest].into_iter().filter(|&other| !std::ptr::eq(other, largest));
    let Some(sheet) = [largest].into_iter().chain(others).find(|sheet| is_whole(sheet)) else { return false };
    // The two faces of a thin wall are one surfel.
    let is_other_face = |other: &&Fragment| {
        sheet.normal.dot(other.normal).abs() > 0.9999
            && is_whole(other)
            && group.iter().all(|fragment| rise(sheet, fragment).min(rise(other, fragment)) < FLUSH)
    };
    if group.iter().find(|fragment| rise(sheet, fragment) >= LEAST_RISE).is_none_or(is_other_face) {
        return false;
    }
    risen.extend(group.extract_if(.., |fragment| rise(sheet, fragment) >= LEAST_RISE));
    true
}

/// If what was `lifted` off a `sheet` lies close over it, the face that looks at the sheet is left dark,
/// since cones from it could start beyond the sheet.
pub fn shut_crevice(surfels: &mut [Surfel], sheet: usize, lifted: usize) {
    let (normal, site, steps) =
        (surfels[sheet].normal, surfels[sheet].site, 2 * (sheet as i8 - lifted as i8));
    let lifted = &mut surfels[lifted];
    let (height, cosine) = (normal.dot(lifted.site - site), normal.dot(lifted.normal));
    if height.abs() - 0.5 * lifted.slab.thickness() < CREVICE && cosine.abs() > OVERHANG {
        let is_back = height * cosine > 0.0;
        let side = &mut lifted.sides[usize::from(is_back)];
        side.crevice = steps + i8::from(height < 0.0) - i8::from(is_back);
        side.face.albedo &= !0xff_ffff;
    }
}
