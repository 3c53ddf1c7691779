//! Joins the charts that meet on a smooth surface, within a mesh or between two.

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    links::{self, Links},
    obstacles::Obstacles,
    raster::bilinear,
    texels::{Patch, Texels},
};

/// Ends that round to the same share of a texel are one point.
const WELD: f64 = 1.0 / 32.0;
/// Across a sharper edge than this cosine, the light may jump.
const SMOOTH: f32 = 0.9;
/// The stitches along one texel's length of seam.
const STITCHES: f32 = 2.0;
const ROUNDS: usize = 12;

/// An edge of a chart. Its ends are in the order of their keys.
struct Rim {
    keys: [[i64; 3]; 2],
    map: usize,
    ends: [Vec2; 2],
    normals: [Vec3; 2],
}

/// One point of a seam: the slots and the weights that show on each side.
pub struct Stitch([[(u32, f32); 4]; 2]);

/// The triangle and the first corner of each edge that no other triangle has at the same place on the map.
fn outline(patch: &Patch) -> Vec<(usize, usize)> {
    let mut edges = FxHashMap::default();
    for triangle in 0..patch.part.mesh.triangles().len() {
        let flat = patch.flat(triangle);
        for corner in (0..3).filter(|_| flat.area().is_normal()) {
            let mut key = [corner, (corner + 1) % 3].map(|end| flat.0[end].to_array().map(f32::to_bits));
            key.sort_unstable();
            if edges.remove(&key).is_none() {
                edges.insert(key, (triangle, corner));
            }
        }
    }
    let mut edges = Vec::from_iter(edges.into_values());
    edges.sort_unstable();
    edges
}

fn rims(patch: &Patch, texel: f64) -> Vec<Rim> {
    // Off the round numbers that walls stand on.
    let key = |point: DVec3| (point / (WELD * texel) + 0.37).to_array().map(|number| number.floor() as i64);
    let each = outline(patch).into_iter().map(|(triangle, corner)| {
        let (corners, mut ends) = (patch.corners(triangle), [corner, (corner + 1) % 3]);
        ends.sort_by_key(|&end| key(corners[end]));
        Rim {
            keys: ends.map(|end| key(corners[end])),
            map: patch.rect.map,
            ends: ends.map(|end| patch.flat(triangle).0[end]),
            normals: ends.map(|end| patch.normals(triangle, Vec3::AXES[end])[0]),
        }
    });
    each.collect()
}

/// Finds the stitches of all seams. It also links the texels on their two sides, so that the denoiser sees one surface.
pub fn find(texels: &Texels, obstacles: &Obstacles, texel: f64, links: &mut Links) -> Vec<Stitch> {
    let mut rims: Vec<_> = texels.patches.par_iter().flat_map_iter(|patch| rims(patch, texel)).collect();
    rims.par_sort_by_key(|rim| rim.keys);
    let seams = rims.chunk_by(|a, b| a.keys == b.keys).flat_map(|alike| {
        // More meet in one edge only where a model has copies on top of one another.
        let alike = &alike[..alike.len().min(8)];
        (0..alike.len())
            .flat_map(move |first| alike[first + 1..].iter().map(move |other| [&alike[first], other]))
    });
    let seams =
        Vec::from_iter(seams.filter(|[a, b]| (0..2).all(|end| a.normals[end].dot(b.normals[end]) > SMOOTH)));
    let is_hidden = &links.is_hidden;
    let found = seams.into_par_iter().flat_map_iter(|sides| {
        let length = sides.iter().map(|rim| rim.ends[0].distance(rim.ends[1])).fold(0.0, f32::max);
        let count = (STITCHES * length).ceil();
        (0..count as u32).filter_map(move |step| {
            let stitch = Stitch(sides.map(|rim| {
                let shown = bilinear(rim.ends[0].lerp(rim.ends[1], (step as f32 + 0.5) / count), texels.size);
                shown.map(|(index, weight)| ((rim.map * texels.area() + index) as u32, weight))
            }));
            let [a, b] = stitch.0.map(|shown| {
                let traced = shown
                    .into_iter()
                    .filter_map(|(slot, weight)| Some((texels.in_slot(slot as usize)?, weight)));
                traced
                    .filter(|&(texel, _)| !is_hidden[texel])
                    .max_by(|a, b| a.1.total_cmp(&b.1))
                    .map(|(texel, _)| texel)
            });
            let (a, b) = (a?, b?);
            (a != b && links::is_open(obstacles, &texels.list[a], &texels.list[b])?)
                .then(|| (stitch, [a.min(b) as u32, a.max(b) as u32]))
        })
    });
    let (stitches, mut pairs): (Vec<_>, Vec<_>) = found.unzip();
    pairs.par_sort_unstable();
    pairs.dedup();
    links.pairs.extend(pairs);
    stitches
}

/// Changes the texels as little as will make both sides of each seam show the same (Kaczmarz's method).
pub fn close(stitches: &[Stitch], lux: &mut [Vec3]) {
    for Stitch(sides) in (0..ROUNDS).flat_map(|_| stitches) {
        let [a, b] =
            sides.map(|shown| shown.iter().map(|&(slot, weight)| lux[slot as usize] * weight).sum::<Vec3>());
        let step = (a - b) / sides.as_flattened().iter().map(|(_, weight)| weight * weight).sum::<f32>();
        for (shown, step) in sides.iter().zip([-step, step]) {
            // Half of the way, since stitches that disagree would otherwise ring.
            shown.iter().for_each(|&(slot, weight)| {
                lux[slot as usize] = (lux[slot as usize] + step * (0.5 * weight)).max(Vec3::ZERO)
            });
        }
    }
}
