//! White balance: the light of a colour temperature, and what makes it white.

use std::ops::RangeInclusive;

use glam::{Mat3, Vec2, Vec3};

use super::settings::WhiteBalance;
use crate::{
    math::primaries::cones_from_srgb,
    scene::{color_of_chromaticity, color_of_kelvin},
};

impl WhiteBalance {
    /// The colour temperatures that can be shown as white.
    pub const KELVINS: RangeInclusive<f32> = 2000.0..=15_000.0;
}

/// Light is a black body's below the first, and daylight above the second, as in IES TM-30. So 6,504 K is sRGB's white.
const DAYLIGHT_KELVINS: [f32; 2] = [4000.0, 5000.0];

/// Mireds are a million over kelvin, and kelvin a million over mireds. Equal steps of them look equal.
pub(crate) fn reciprocal(temperature: f32) -> f32 {
    1e6 / temperature
}

/// The CIE's daylight locus (CIE 15), at luminance 1.
fn daylight(kelvin: f32) -> Vec3 {
    let terms = if kelvin <= 7000.0 {
        [-4.607, 2.9678, 0.09911, 0.244063]
    } else {
        [-2.0064, 1.9018, 0.24748, 0.23704]
    };
    let x = terms.into_iter().fold(0.0, |sum, term| sum * 1e3 / kelvin + term);
    color_of_chromaticity(Vec2::new(x, (2.87 - 3.0 * x) * x - 0.275))
}

/// The eye's cone responses to light of this temperature.
pub(super) fn responses(kelvin: f32) -> Vec3 {
    let [from, to] = DAYLIGHT_KELVINS;
    let share = ((kelvin - from) / (to - from)).clamp(0.0, 1.0);
    cones_from_srgb() * color_of_kelvin(kelvin).lerp(daylight(kelvin.max(from)), share)
}

/// Makes light of this temperature white, and keeps its luminance.
pub(crate) fn balance(kelvin: Option<f32>) -> Mat3 {
    let adapt = |kelvin| cones_from_srgb().inverse() * Mat3::from_diagonal(responses(kelvin).recip());
    kelvin.map_or(Mat3::IDENTITY, |kelvin| adapt(kelvin) * cones_from_srgb())
}

/// The temperature whose light is as warm as `color`. A green or purple cast does not count.
pub(crate) fn kelvin_of(color: Vec3) -> f32 {
    let warmth = |cones: Vec3| cones.x / cones.z.max(1e-9);
    let (wanted, mut ends) =
        (warmth(cones_from_srgb() * color), [*WhiteBalance::KELVINS.start(), *WhiteBalance::KELVINS.end()]);
    for _ in 0..20 {
        let middle = 0.5 * (ends[0] + ends[1]);
        ends[usize::from(warmth(responses(middle)) < wanted)] = middle;
    }
    ends[0]
}

#[test]
fn a_lamp_s_light_is_recognized_and_made_white_and_white_light_is_left_alone() {
    for kelvin in [2000.0, 2700.0, 3900.0] {
        let lamp = color_of_kelvin(kelvin);
        assert!((kelvin_of(lamp * 40.0) - kelvin).abs() < 1.0);
        assert!((balance(Some(kelvin)) * lamp).abs_diff_eq(Vec3::ONE, 1e-3));
    }
    assert!((kelvin_of(Vec3::ONE) - 6504.0).abs() < 10.0);
    assert!(balance(Some(6504.0)).abs_diff_eq(Mat3::IDENTITY, 3e-3));
}
