//! Lamps as their data sheets describe them: in lumens and kelvin.

use std::{f32::consts::TAU, ops::RangeInclusive};

use glam::{Mat3, Vec2, Vec3};

use super::light::{Light, LightKind};
use crate::math::color::luminance;

/// The temperatures for which [`color_of_kelvin`] holds.
pub const KELVINS: RangeInclusive<f32> = 1000.0..=15_000.0;

/// The linear sRGB colour of luminance 1 that has this CIE 1931 chromaticity, or the nearest to it.
pub(crate) fn color_of_chromaticity(Vec2 { x, y }: Vec2) -> Vec3 {
    // IEC 61966-2-1, by columns.
    const FROM_XYZ: Mat3 =
        Mat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);
    let color = (FROM_XYZ * Vec3::new(x, y, 1.0 - x - y)).max(Vec3::ZERO);
    color / luminance(color)
}

/// A black body's colour at luminance 1, by Krystek's fit (1985) of the Planckian locus in CIE 1960 u, v.
pub fn color_of_kelvin(kelvin: f32) -> Vec3 {
    let t = f64::from(kelvin.clamp(*KELVINS.start(), *KELVINS.end()));
    let u = (0.860_117_757 + 1.541_182_54e-4 * t + 1.286_412_12e-7 * t * t)
        / (1.0 + 8.424_202_35e-4 * t + 7.081_451_63e-7 * t * t);
    let v = (0.317_398_726 + 4.228_062_45e-5 * t + 4.204_816_91e-8 * t * t)
        / (1.0 - 2.897_418_16e-5 * t + 1.614_560_53e-7 * t * t);
    color_of_chromaticity((glam::DVec2::new(3.0 * u, 2.0 * v) / (2.0 * u - 8.0 * v + 4.0)).as_vec2())
}

impl Light {
    /// A lamp's flux for each unit of its `intensity`, in its own colour. A sun has none.
    pub fn lumens_per_candela(&self) -> Option<f32> {
        let solid_angle = match self.kind {
            LightKind::Directional => return None,
            LightKind::Point => 2.0 * TAU,
            // The fade is the square of a ramp in the cosine, whose mean is a third.
            LightKind::Spot { inner, outer } => TAU * (1.0 - inner.cos() + (inner.cos() - outer.cos()) / 3.0),
        };
        Some(solid_angle * luminance(self.color)).filter(|lumens| lumens.is_normal())
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn a_black_body_of_2856_kelvin_has_the_colour_of_illuminant_a() {
        let standard = color_of_chromaticity(Vec2::new(0.44757, 0.40745));
        assert!(color_of_kelvin(2856.0).abs_diff_eq(standard, 0.005));
        assert!(color_of_chromaticity(Vec2::new(0.3127, 0.3290)).abs_diff_eq(Vec3::ONE, 1e-3));
    }

    #[test]
    fn a_spot_s_flux_is_the_sum_over_its_beam() {
        let (inner, outer) = (0.3_f32, 0.9_f32);
        let cosines = (0..10_000).map(|step| (step as f32 + 0.5) / 10_000.0);
        let fade =
            |cosine: f32| ((cosine - outer.cos()) / (inner.cos() - outer.cos())).clamp(0.0, 1.0).powi(2);
        let flux = TAU * cosines.map(fade).sum::<f32>() / 10_000.0;
        let spot = Light::spot(DVec3::ZERO, Vec3::Y, 1.0, inner, outer);
        assert!((spot.lumens_per_candela().unwrap() / flux - 1.0).abs() < 1e-3);
    }
}
