//! The sky as patches about 6° across, in rings from the horizon up. What lies below the horizon is one more.

use std::{
    f32::consts::{FRAC_PI_2, PI, TAU},
    sync::LazyLock,
};

use glam::{Vec2, Vec3};

use super::sky::Day;

pub(crate) const RINGS: usize = 15;
const RING_ANGLE: f32 = FRAC_PI_2 / RINGS as f32;
/// The number of each ring's first patch, and then that of the ground. A ring has 60 patches times the cosine of
/// its elevation. They run from +X towards +Z.
pub const RING_STARTS: [u32; RINGS + 1] =
    [0, 60, 119, 177, 233, 286, 336, 383, 425, 463, 496, 523, 545, 561, 570, 573];
pub(crate) const GROUND: usize = RING_STARTS[RINGS] as usize;
pub(crate) const COUNT: usize = GROUND + 1;
/// For the light that surfaces scatter, a sun is spread over the nearest patches, since a single patch's share is noisy.
pub const SUN_PATCHES: usize = 12;
/// The standard deviation of that bell. One much narrower would jump from patch to patch. The error of a wider one grows
/// with its square, where the sun reaches much deeper into a room as it sinks.
const SUN_SPREAD: f32 = 0.6 * RING_ANGLE;

#[derive(Clone, Copy)]
struct Patch {
    middle: Vec3,
    solid_angle: f32,
    /// The lux that a luminance of 1 puts on level ground.
    level_lux: f32,
}

static SKY: LazyLock<Vec<Patch>> = LazyLock::new(|| {
    let rings = RING_STARTS.windows(2).zip(0_u8..).flat_map(|(starts, ring)| {
        let count = starts[1] - starts[0];
        let [low, middle, high] = [0.0, 0.5, 1.0].map(|part| ((f32::from(ring) + part) * RING_ANGLE).sin());
        (0..count).map(move |place| {
            let around =
                Vec2::from_angle((place as f32 + 0.5) / count as f32 * TAU) * (1.0 - middle * middle).sqrt();
            let solid_angle = (high - low) * TAU / count as f32;
            Patch {
                middle: Vec3::new(around.x, middle, around.y),
                solid_angle,
                level_lux: solid_angle * 0.5 * (low + high),
            }
        })
    });
    rings.collect()
});

/// Each patch's luminance in cd/m², without the sun. `ground` is the share of light that the ground reflects.
pub fn luminances(day: &Day, ground: f32) -> [f32; COUNT] {
    let (shape, mut luminances) = (day.sky_shape(), [0.0; COUNT]);
    luminances.iter_mut().zip(&*SKY).for_each(|(luminance, patch)| *luminance = shape(patch.middle));
    let lux: f32 = luminances.iter().zip(&*SKY).map(|(luminance, patch)| luminance * patch.level_lux).sum();
    let factor = day.sky_lux() / lux;
    luminances.iter_mut().for_each(|luminance| *luminance *= factor);
    luminances[GROUND] = ground * (day.sky_lux() + day.sun_lux() * day.towards_sun().y) / PI;
    luminances
}

/// The patches around a direction, each with the luminance that it gains if one lux from there is shared among them.
pub fn around(direction: Vec3) -> [(u32, f32); SUN_PATCHES] {
    let mut nearest: Vec<_> =
        (0..).zip(SKY.iter().map(|patch| patch.middle.distance_squared(direction))).collect();
    nearest.select_nth_unstable_by(SUN_PATCHES, |a, b| a.1.total_cmp(&b.1));
    let bell = |(patch, square): (u32, f32)| (patch, (-0.5 * square / (SUN_SPREAD * SUN_SPREAD)).exp());
    let shares: [_; SUN_PATCHES] = std::array::from_fn(|place| bell(nearest[place]));
    let lux: f32 = shares.iter().map(|&(patch, share)| share * SKY[patch as usize].solid_angle).sum();
    shares.map(|(patch, share)| (patch, share / lux))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_patches_fill_the_sky_and_share_a_sun_without_moving_it() {
        assert!((SKY.iter().map(|patch| patch.solid_angle).sum::<f32>() - TAU).abs() < 1e-3);
        assert!((SKY.iter().map(|patch| patch.level_lux).sum::<f32>() - PI).abs() < 1e-3);
        for sun in
            [[1.0, 0.4, 0.0], [-0.3, 0.5, -0.8], [-1.0, 3.0, 0.01]].map(|way| Vec3::from(way).normalize())
        {
            let shares = around(sun).map(|(patch, gain)| (SKY[patch as usize], gain));
            let mean: Vec3 =
                shares.iter().map(|(patch, gain)| patch.middle * patch.solid_angle * *gain).sum();
            assert!(mean.distance(sun) < 0.02, "{mean} is not {sun}");
        }
    }
}
