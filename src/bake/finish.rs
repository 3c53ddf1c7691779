//! Makes maps of the traced texels, on which bilinear filtering shows nothing that it should not.

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::{
    links::Links,
    raster::bilinear,
    seams::{self, Stitch},
    texels::Texels,
};
use crate::math::color::luminance;

/// Of two texels with a wall between them, one that is this many times as bright would show in the other's room.
const LEAK: f32 = 3.0;
/// Hidden texels are filled this far in, and charts this far out.
const RINGS: usize = 2;

/// The light that arrives on a scene's still surfaces.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lightmap {
    /// Width and height.
    pub size: UVec2,
    /// Lux, row by row from the top left.
    pub lux: Vec<Vec3>,
}

impl Lightmap {
    /// The lux at coordinates from 0 to 1, filtered bilinearly.
    pub fn sample(&self, uv: Vec2) -> Vec3 {
        bilinear(uv * self.size.as_vec2(), self.size)
            .iter()
            .map(|&(index, weight)| self.lux[index] * weight)
            .sum()
    }
}

fn darkest(values: impl Iterator<Item = Vec3>) -> Option<Vec3> {
    values.min_by(|&a, &b| luminance(a).total_cmp(&luminance(b)))
}

/// Fills the `wanted` slots that lie beside known ones. Between two rooms, a slot takes the darker one's light.
fn grow(lux: &mut [Vec3], is_known: &mut [bool], size: UVec2, wanted: impl Fn(usize) -> bool + Sync) {
    let (width, height) = (size.x as usize, size.y as usize);
    for _ in 0..RINGS {
        let empty = (0..lux.len()).into_par_iter().filter(|&slot| !is_known[slot] && wanted(slot));
        let filled = empty.filter_map(|slot| {
            let (x, y) = (slot % width, slot / width % height);
            let rows = (y.saturating_sub(1)..height.min(y + 2)).map(|row| slot - x - y * width + row * width);
            let around = rows.flat_map(|row| row + x.saturating_sub(1)..row + width.min(x + 2));
            let known = around.filter(|&other| is_known[other]).map(|other| lux[other]);
            let most = LEAK * luminance(darkest(known.clone())?);
            let sum: glam::Vec4 =
                known.filter(|&lux| luminance(lux) <= most).map(|lux| lux.extend(1.0)).sum();
            Some((slot, sum.truncate() / sum.w.max(1.0)))
        });
        for (slot, value) in filled.collect::<Vec<_>>() {
            (lux[slot], is_known[slot]) = (value, true);
        }
    }
}

pub fn lightmaps(texels: &Texels, traced: &[Vec3], links: &Links, stitches: &[Stitch]) -> Vec<Lightmap> {
    let slots = texels.area() * texels.maps;
    let (mut lux, mut is_known) = (vec![Vec3::ZERO; slots], vec![false; slots]);
    for ((texel, &value), is_hidden) in texels.list.iter().zip(traced).zip(&links.is_hidden) {
        (lux[texel.slot as usize], is_known[texel.slot as usize]) = (value, !is_hidden);
    }
    // A wall that no cut follows. A slightly dark edge on its bright side shows less than light on its dark side.
    for block in &links.divided {
        let open = block.iter().flatten().copied().filter(|&texel| !links.is_hidden[texel]);
        let least = darkest(open.clone().map(|texel| traced[texel])).unwrap_or_default();
        for slot in open.map(|texel| texels.list[texel].slot as usize) {
            if luminance(lux[slot]) > LEAK * luminance(least) {
                lux[slot] = least;
            }
        }
    }
    grow(&mut lux, &mut is_known, texels.size, |slot| texels.in_slot(slot).is_some());
    texels.list.iter().for_each(|texel| is_known[texel.slot as usize] = true);
    grow(&mut lux, &mut is_known, texels.size, |_| true);
    seams::close(stitches, &mut lux);
    lux.chunks(texels.area()).map(|lux| Lightmap { size: texels.size, lux: lux.to_vec() }).collect()
}
