//! A grid of probes, which light whatever has no lightmap.

use std::f32::consts::PI;

use glam::{DVec3, IVec3, UVec3, Vec3};
use rayon::prelude::*;

use super::{error::BakeError, obstacles::Obstacles};
use crate::{gi::Sensor, scene::Bounds};

/// Without a spacing, probes are this many texels apart, or further if there would be more than `USUAL_COUNT`.
const USUAL_SPACING: f64 = 8.0;
const USUAL_COUNT: f64 = 2048.0;
/// Probes along an axis. The harmonics stack seven such blocks, which must fit a 3D texture.
const MOST_ALONG: u32 = 256;
const MOST_PROBES: u32 = 1 << 18;
/// A probe in a solid may move this share of the spacing.
const MOVE: f64 = 0.45;
/// Over flat ground the grid is at least this share of its width high.
const LEAST_HEIGHT: f64 = 0.125;

/// The lux that arrive from each of [`ways`].
pub type Probe = [Vec3; 14];

/// +X, −X, +Y, −Y, +Z, −Z and the diagonals, with their weights in Lebedev's rule. It integrates harmonics up to the fifth order.
fn ways() -> [(Vec3, f32); 14] {
    std::array::from_fn(|way| match way {
        0..6 => (Vec3::AXES[way / 2] * [1.0, -1.0][way % 2], 1.0 / 15.0),
        _ => {
            (Vec3::from([1, 2, 4].map(|bit| if way & bit == 0 { 1.0 } else { -1.0 })).normalize(), 3.0 / 40.0)
        }
    })
}

/// Each probe stands for the middle of its cell.
#[derive(Clone, Debug)]
pub struct Grid {
    pub bounds: Bounds,
    pub count: UVec3,
    /// X runs fastest, and then Y. There is none where a solid fills the cell.
    pub probes: Vec<Option<Probe>>,
}

impl Grid {
    pub fn new(mut bounds: Bounds, texel: f64, spacing: Option<f32>) -> Result<Self, BakeError> {
        if bounds.is_empty() || !bounds.size().max_element().is_normal() {
            bounds = Bounds::at(if bounds.is_empty() { DVec3::ZERO } else { bounds.min }).padded(0.5);
        }
        let lack = (LEAST_HEIGHT * bounds.size().max_element() - bounds.size()).max(DVec3::ZERO);
        // A floor needs none under it, and a wall needs them on both sides.
        let below = (lack / 2.0).with_y(0.0);
        bounds = Bounds { min: bounds.min - below, max: bounds.max + lack - below };
        let usual = (USUAL_SPACING * texel).max((bounds.size().element_product() / USUAL_COUNT).cbrt());
        let count = (bounds.size() / spacing.map_or(usual, f64::from)).round().max(DVec3::splat(2.0));
        if count.max_element() > MOST_ALONG.into() || count.element_product() > MOST_PROBES.into() {
            let [x, y, z] = count.to_array();
            return Err(BakeError::TooLarge(format!(
                "that spacing takes {x} × {y} × {z} probes, and the limits are {MOST_ALONG} along an axis and {MOST_PROBES} in all"
            )));
        }
        Ok(Self { bounds, count: count.as_uvec3(), probes: vec![None; count.element_product() as usize] })
    }

    pub fn spacing(&self) -> DVec3 {
        self.bounds.size() / self.count.as_dvec3()
    }

    fn cell(&self, index: usize) -> UVec3 {
        UVec3::splat(index as u32) / UVec3::new(1, self.count.x, self.count.x * self.count.y) % self.count
    }

    /// A cell outside the grid gives the index of the nearest one inside.
    fn index(&self, cell: IVec3) -> usize {
        let cell = cell.clamp(IVec3::ZERO, self.count.as_ivec3() - 1).as_uvec3();
        ((cell.z * self.count.y + cell.y) * self.count.x + cell.x) as usize
    }

    pub fn middle(&self, index: usize) -> DVec3 {
        self.bounds.min + (self.cell(index).as_dvec3() + 0.5) * self.spacing()
    }

    /// The index and the point of each probe that has room in its cell. With room in none, all stay where they are.
    pub fn places(&self, obstacles: &Obstacles) -> Vec<(usize, DVec3)> {
        let shifts = [Vec3::ZERO].into_iter().chain(ways().map(|(way, _)| way / way.abs().max_element()));
        let open = (0..self.probes.len()).into_par_iter().filter_map(|index| {
            let mut points =
                shifts.clone().map(|shift| self.middle(index) + shift.as_dvec3() * self.spacing() * MOVE);
            Some((index, points.find(|&point| !obstacles.encloses(point))?))
        });
        let open: Vec<_> = open.collect();
        if open.is_empty() {
            (0..self.probes.len()).map(|index| (index, self.middle(index))).collect()
        } else {
            open
        }
    }

    pub fn sensors((index, position): (usize, DVec3)) -> impl Iterator<Item = (u32, Sensor)> {
        (14 * index as u32..).zip(ways().map(|(direction, _)| Sensor { position, direction }))
    }

    /// Gives each missing probe the mean of its neighbours, from the outside of a solid inwards.
    pub fn fill(&mut self) {
        loop {
            let filled =
                (0..self.probes.len()).filter(|&index| self.probes[index].is_none()).filter_map(|index| {
                    let beside = ways()
                        .into_iter()
                        .take(6)
                        .map(|(way, _)| self.index(self.cell(index).as_ivec3() + way.as_ivec3()));
                    let known = Vec::from_iter(beside.filter_map(|other| self.probes[other]));
                    let mean =
                        |way: usize| known.iter().map(|probe| probe[way]).sum::<Vec3>() / known.len() as f32;
                    (!known.is_empty()).then(|| (index, std::array::from_fn(mean)))
                });
            let filled = Vec::from_iter(filled);
            if filled.is_empty() {
                return;
            }
            filled.into_iter().for_each(|(index, probe)| self.probes[index] = Some(probe));
        }
    }

    /// Engines light nothing outside a grid, so the files repeat its outer probes once on every side.
    pub fn padded(&self) -> (Bounds, UVec3) {
        (
            Bounds { min: self.bounds.min - self.spacing(), max: self.bounds.max + self.spacing() },
            self.count + 2,
        )
    }

    /// The texels of a 3D image, each from a probe of the padded grid and the number of its block along Y and Z.
    /// Along Z each block has `extra` more copies at both ends.
    fn blocks<T>(
        &self,
        [rows, slices]: [u32; 2],
        extra: u32,
        texel: impl Fn(&Probe, usize, usize) -> T,
    ) -> (UVec3, Vec<T>) {
        let block = self.padded().1 + UVec3::Z * (2 * extra);
        let size = block * UVec3::new(1, rows, slices);
        let each = (0..size.element_product()).map(|index| {
            let at = UVec3::splat(index) / UVec3::new(1, size.x, size.x * size.y) % size;
            let probe = self.probes[self.index((at % block).as_ivec3() - 1 - IVec3::Z * extra as i32)];
            texel(&probe.unwrap_or_default(), (at.y / block.y) as usize, (at.z / block.z) as usize)
        });
        (size, each.collect())
    }

    /// Ambient cubes in lux, as Bevy's shader reads them: a block for each axis along Z, and the negative sides below.
    pub fn cubes(&self) -> (UVec3, Vec<Vec3>) {
        self.blocks([2, 3], 0, cube_side)
    }

    /// What the ambient cubes give a surface.
    pub fn lux(&self, point: DVec3, normal: Vec3) -> Vec3 {
        let at = ((point - self.bounds.min) / self.spacing() - 0.5)
            .as_vec3()
            .clamp(Vec3::ZERO, self.count.as_vec3());
        let corners =
            (0..8).map(|corner| at.floor() + Vec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as f32)));
        let each = corners.map(|cell| {
            let probe = self.probes[self.index(cell.as_ivec3())].unwrap_or_default();
            let sides = (0..3)
                .map(|axis| cube_side(&probe, usize::from(normal[axis] < 0.0), axis) * normal[axis].powi(2));
            sides.sum::<Vec3>() * (1.0 - (cell - at).abs()).element_product()
        });
        each.sum()
    }

    /// Nine harmonics of radiance in seven blocks of four numbers, as three.js reads them.
    pub fn harmonics(&self) -> (UVec3, Vec<[f32; 4]>) {
        let ways = ways();
        self.blocks([1, 7], 1, |probe, _, block| {
            std::array::from_fn(|channel| {
                let number = 4 * block + channel;
                probe
                    .iter()
                    .zip(ways)
                    .map(|(lux, (way, weight))| lux[number % 3] * weight * analysis(number / 3, way))
                    .sum()
            })
        })
    }
}

/// A cube's sides are blended by the squares of the normal, for which a slope of 5/4 is the least-squares fit.
fn cube_side(probe: &Probe, sign: usize, axis: usize) -> Vec3 {
    let (own, opposite) = (probe[2 * axis + sign], probe[2 * axis + 1 - sign]);
    (own.midpoint(opposite) + 1.25 * (own - opposite) / 2.0).clamp(Vec3::ZERO, own + opposite)
}

/// 4π times a real spherical harmonic, over what the cosine lobe leaves of its band (Ramamoorthi and Hanrahan 2001).
fn analysis(harmonic: usize, Vec3 { x, y, z }: Vec3) -> f32 {
    let (value, band) = match harmonic {
        0 => (0.282_095, PI),
        1..=3 => (0.488_603 * [y, z, x][harmonic - 1], 2.0 * PI / 3.0),
        4 | 5 | 7 => (1.092_548 * [x * y, y * z, 0.0, x * z][harmonic - 4], PI / 4.0),
        6 => (0.315_392 * (3.0 * z * z - 1.0), PI / 4.0),
        8 => (0.546_274 * (x * x - y * y), PI / 4.0),
        _ => (0.0, 1.0),
    };
    4.0 * PI * value / band
}
