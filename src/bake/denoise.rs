//! Lets light diffuse between linked texels, at a rate that their noise limits. What one texel gives, its neighbour
//! gets, so a bright sample is spread and never dropped.

use glam::Vec3;
use rayon::prelude::*;

use crate::math::color::luminance;

/// Steps of diffusion. Where all is noise, the light spreads over about the square root of this many texels.
const STEPS: usize = 32;
/// The noise is averaged over this many steps, since two halves say little about one texel's.
const NOISE_STEPS: usize = 6;
/// Light flows at 1/e of its rate between normals that are this far apart, in radians.
const BEND: f32 = 0.3;

/// Two independent estimates of a texel's lux.
pub type Halves = [Vec3; 2];

pub fn mean([a, b]: &Halves) -> Vec3 {
    a.midpoint(*b)
}

/// An estimate of the square of the mean's standard error. It is in double precision, since a scene may have any unit.
fn variance([a, b]: &Halves) -> f64 {
    f64::from(0.5 * luminance(a - b)).powi(2)
}

/// The links among some texels, as an adjacency list.
pub struct LinkGraph {
    /// Where each texel's links begin in `links`, and then where the last one's end.
    starts: Vec<u32>,
    /// Each is a neighbour, and the share of their difference that one step moves.
    links: Vec<(u32, f32)>,
}

impl LinkGraph {
    /// `pairs` are places among the texels' `normals`.
    pub fn new(normals: &[Vec3], pairs: &[[u32; 2]]) -> Self {
        let mut counts = vec![0u32; normals.len()];
        pairs.as_flattened().iter().for_each(|&texel| counts[texel as usize] += 1);
        let mut starts = Vec::from_iter(counts.iter().chain([&0]).scan(0, |end, count| {
            *end += count;
            Some(*end)
        }));
        let mut links = vec![(0, 0.0); 2 * pairs.len()];
        for pair in pairs {
            let [a, b] = pair.map(|texel| texel as usize);
            let bend = normals[a].distance_squared(normals[b]) / (BEND * BEND);
            let rate = (-bend).exp() / (1 + counts[a].max(counts[b])) as f32;
            for (own, other) in [(a, b), (b, a)] {
                starts[own] -= 1;
                links[starts[own] as usize] = (other as u32, rate);
            }
        }
        Self { starts, links }
    }

    /// Gives each texel what `next` makes of its number and its links.
    fn step<T: Send>(&self, next: impl Fn(usize, &[(u32, f32)]) -> T + Sync) -> Vec<T> {
        let ranges = self.starts.par_windows(2).enumerate().with_min_len(4096);
        ranges.map(|(own, ends)| next(own, &self.links[ends[0] as usize..ends[1] as usize])).collect()
    }

    /// The mean of the values around each texel.
    pub fn blurred(&self, values: Vec<f64>) -> Vec<f64> {
        (0..NOISE_STEPS).fold(values, |values, _| {
            self.step(|own, links| {
                values[own]
                    + links
                        .iter()
                        .map(|&(other, rate)| f64::from(rate) * (values[other as usize] - values[own]))
                        .sum::<f64>()
            })
        })
    }

    /// The square of the standard error around each texel.
    pub fn variances(&self, halves: &[Halves]) -> Vec<f64> {
        self.blurred(halves.iter().map(variance).collect())
    }

    pub fn denoised(&self, halves: &[Halves]) -> Vec<Vec3> {
        let levels = Vec::from_iter(halves.iter().map(|own| luminance(mean(own))));
        // A texel with a bright path is far noisier than those around it, until it has given that away. Both its halves
        // may have had one, and then it is known only by outshining all its neighbours.
        let own = self.step(|own, links| {
            let brightest = links.iter().map(|&(other, _)| levels[other as usize]).fold(0.0, f32::max);
            variance(&halves[own]).max(f64::from((levels[own] - brightest).max(0.0)).powi(2))
        });
        let around = self.blurred(own.clone());
        let errors = Vec::from_iter(
            around.into_iter().zip(own).map(|both| <[f64; 2]>::from(both).map(|square| square.sqrt() as f32)),
        );
        (1..=STEPS).fold(halves.iter().map(mean).collect(), |lux: Vec<Vec3>, step| {
            let left = (step as f32).sqrt().recip();
            let error = |texel: usize| left * (errors[texel][0] + errors[texel][1] * left);
            self.step(|own, links| {
                let flows = links.iter().map(|&(other, rate)| {
                    let difference = lux[other as usize] - lux[own];
                    let excess = luminance(difference.abs())
                        / (error(own) + error(other as usize)).max(f32::MIN_POSITIVE);
                    // The flow never falls as the difference grows (Charbonnier 1994). One that did would turn
                    // slopes into terraces.
                    difference * (rate / (1.0 + excess * excess).sqrt())
                });
                lux[own] + flows.sum::<Vec3>()
            })
        })
    }
}

#[test]
fn a_speck_that_both_halves_share_is_spread_and_a_quiet_edge_is_kept() {
    const SIDE: u32 = 24;
    let cells = Vec::from_iter((0..SIDE * SIDE).map(|cell| (cell % SIDE, cell / SIDE)));
    let pairs = (0..).zip(&cells).flat_map(|(own, &(x, y))| {
        [(x + 1 < SIDE).then_some([own, own + 1]), (y + 1 < SIDE).then_some([own, own + SIDE])]
    });
    let graph = LinkGraph::new(&vec![Vec3::Y; cells.len()], &Vec::from_iter(pairs.flatten()));
    // One path in ten finds a small bright patch.
    let specked = cells.iter().map(|&(x, y)| match (x, y) {
        (12, 12) => [Vec3::splat(2.0); 2],
        _ => [Vec3::splat(1.0 + f32::from((x + 2 * y) % 5 == 0)), Vec3::ONE],
    });
    let lux = graph.denoised(&Vec::from_iter(specked));
    assert!(lux.iter().all(|lux| (lux.y - 1.1).abs() < 0.04), "{}", lux[12 * 25]);
    let alone = Vec::from_iter(cells.iter().map(|&cell| [Vec3::splat(1.0 + f32::from(cell == (12, 12))); 2]));
    assert!(graph.denoised(&alone).iter().all(|lux| lux.y < 1.15));
    let edge = Vec::from_iter(cells.iter().map(|&(x, _)| [Vec3::splat(f32::from(x < 12)); 2]));
    assert!(graph.denoised(&edge).iter().zip(&edge).all(|(lux, own)| lux.abs_diff_eq(own[0], 1e-6)));
}
