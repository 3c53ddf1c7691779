//! Cubemaps of what is seen from a point, with a mip level for each step of roughness.

use std::f32::consts::PI;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::geometry::{direction_around, fibonacci_points};
use crate::gi::Sensor;

/// Texels along a face of the first level.
pub const SIDE: usize = 128;
const LEVELS: usize = 6;
const SAMPLES: usize = 96;

/// Where each face looks in the world, and where its columns and its rows run. A cubemap is left-handed, so its +Z
/// is the world's −Z, as in Bevy.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::Z, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::Y, Vec3::X, Vec3::NEG_Z],
    [Vec3::NEG_Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Z, Vec3::X, Vec3::NEG_Y],
    [Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y],
];

#[derive(Clone, Debug)]
pub struct Reflection {
    pub position: DVec3,
    /// π times the luminance, which is the lux that such surroundings would give. Each level has its six faces in turn.
    pub levels: Vec<Vec<Vec3>>,
}

fn direction(index: usize, side: usize) -> Vec3 {
    let [ahead, right, down] = FACES[index / (side * side)];
    let at =
        (Vec2::new((index % side) as f32, (index / side % side) as f32) + 0.5) * (2.0 / side as f32) - 1.0;
    (ahead + right * at.x + down * at.y).normalize()
}

pub fn index_towards(way: Vec3, side: usize) -> usize {
    let face = (0..6).max_by(|&a, &b| FACES[a][0].dot(way).total_cmp(&FACES[b][0].dot(way))).unwrap_or(0);
    let [ahead, right, down] = FACES[face].map(|axis| axis.dot(way));
    let [x, y] =
        [right, down].map(|across| (((across / ahead + 1.0) / 2.0 * side as f32) as usize).min(side - 1));
    (face * side + y) * side + x
}

impl Reflection {
    pub fn sensors(position: DVec3) -> Vec<(u32, Sensor)> {
        (0..6 * SIDE * SIDE)
            .map(|index| (index as u32, Sensor { position, direction: direction(index, SIDE) }))
            .collect()
    }

    /// Level n is the GGX lobe of roughness n / 5, seen head on. Each sample reads a level of plain means whose texels
    /// are as wide as the gaps between samples (Křivánek and Colbert 2008).
    pub fn new(position: DVec3, sharp: Vec<Vec3>) -> Self {
        let mut means = vec![sharp];
        for side in (1..LEVELS).map(|level| SIDE >> level) {
            let finer = &means[means.len() - 1];
            let block = |index: usize| {
                [0, 1, 2 * side, 2 * side + 1]
                    .map(|step| finer[index / side * 4 * side + index % side * 2 + step])
            };
            means.push((0..6 * side * side).map(|index| block(index).iter().sum::<Vec3>() / 4.0).collect());
        }
        let blurred = (1..LEVELS).map(|level| {
            let square = (level as f32 / (LEVELS - 1) as f32).powi(4);
            let samples = Vec::from_iter(fibonacci_points(SAMPLES).map(|u| {
                let facet = (1.0 - u.y) / (1.0 + (square - 1.0) * u.y);
                let density = square / (4.0 * PI * (facet * (square - 1.0) + 1.0).powi(2));
                let texels = (6 * SIDE * SIDE) as f32 / (4.0 * PI * SAMPLES as f32 * density);
                (2.0 * facet - 1.0, u.x, ((0.5 * texels.log2()).round() as usize).min(LEVELS - 1))
            }));
            let above = samples.iter().filter(|sample| sample.0 > 0.0);
            let (side, total) = (SIDE >> level, above.clone().map(|sample| sample.0).sum::<f32>());
            let texel = |index| {
                let read = |&(cosine, turns, source): &(f32, f32, usize)| {
                    means[source][index_towards(
                        direction_around(direction(index, side), cosine, turns),
                        SIDE >> source,
                    )] * cosine
                };
                above.clone().map(read).sum::<Vec3>() / total
            };
            (0..6 * side * side).into_par_iter().map(texel).collect()
        });
        Self { position, levels: [means[0].clone()].into_iter().chain(blurred).collect() }
    }
}
