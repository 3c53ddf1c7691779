//! The twin of `shaders/render/meter.wgsl`.

use glam::{DVec3, UVec2, Vec3};

use super::negative::{Negative, Pixel};
use crate::{
    math::color::luminance,
    render::{Exposure, Layer, WhiteBalance, look, white},
};

/// A photographer's grey card.
const MIDDLE_GREY: f32 = 0.18;

impl Negative<'_> {
    /// Compensation included.
    pub(super) fn exposure(&self) -> f32 {
        let factor = match self.settings.exposure {
            _ if self.settings.layer == Layer::Depth => {
                return self.pixels.iter().map(|pixel| pixel.shown.x).fold(1e-30, f32::max).recip();
            }
            Exposure::Fixed(factor) if factor > 0.0 => factor,
            _ => MIDDLE_GREY * (-self.level()).exp2(),
        };
        factor * self.settings.compensation.exp2()
    }

    /// The log2 of the luminance that becomes middle grey.
    fn level(&self) -> f32 {
        let background = self.settings.metering.background_weight();
        let typical = self.typical(|pixel| if pixel.nearness > 0.0 { 1.0 } else { background });
        let typical = typical.unwrap_or(MIDDLE_GREY.log2());
        let step = look::MOST_HIGHLIGHT_STOPS / 4.0;
        let rescued = [0.0, 1.0, 2.0, 3.0].map(|before| {
            let over =
                |pixel: &Pixel| (pixel.metered.max(1e-35).log2() - typical - look::HIGHLIGHT_STOPS) / step;
            (self.mean(|pixel| (over(pixel) - before).clamp(0.0, 1.0)) / look::HIGHLIGHT_SHARE).min(1.0)
        });
        let reflected = typical + step * rescued.iter().sum::<f32>();
        if !self.settings.meters_paper(self.staging) {
            return reflected;
        }
        let subject = self.typical(|pixel| 1.0 - pixel.paper).unwrap_or(f32::MIN);
        let white = luminance(self.staging.white).log2().max(subject - look::SUBJECT_STOPS);
        let share = (self.mean(|pixel| pixel.paper) / look::PAPER_SHARE).min(1.0);
        reflected + (white + MIDDLE_GREY.log2() - reflected) * share
    }

    fn mean(&self, of: impl Fn(&Pixel) -> f32) -> f32 {
        (self.pixels.iter().map(|pixel| f64::from(of(pixel))).sum::<f64>() / self.pixels.len() as f64) as f32
    }

    /// The log2 of a mean that is close to the geometric one, but that nearly black pixels cannot drag away.
    fn typical(&self, weight: impl Fn(&Pixel) -> f32) -> Option<f32> {
        let count = self.mean(|pixel| if pixel.metered > 0.0 { weight(pixel) } else { 0.0 });
        let roots = self.mean(|pixel| weight(pixel) * pixel.metered.max(0.0).powf(0.25));
        (count > 0.0).then(|| (4.0 * (roots / count).log2()).clamp(-100.0, 100.0))
    }

    pub(super) fn kelvin(&self) -> Option<f32> {
        match self.settings.white_balance {
            WhiteBalance::Off => None,
            WhiteBalance::Kelvin(kelvin) => {
                Some(kelvin.clamp(*WhiteBalance::KELVINS.start(), *WhiteBalance::KELVINS.end()))
            }
            WhiteBalance::Auto => {
                let lit = self.pixels.iter().filter(|pixel| luminance(pixel.shown).is_normal());
                let colors = lit.map(|&Pixel { shown, albedo, .. }| {
                    let light = shown / luminance(shown) / albedo.max(Vec3::splat(1e-4));
                    (light / luminance(light) * albedo.min_element().powi(2)).as_dvec3()
                });
                let mean = colors.sum::<DVec3>() / self.pixels.len() as f64;
                Some(white::kelvin_of(mean.as_vec3() + look::WHITE_WEIGHT))
            }
        }
    }

    /// The nearness that is sharp.
    pub(super) fn focus(&self) -> f32 {
        let off_middle = |place: u32| {
            let pixel = UVec2::new(place % self.size.x, place / self.size.x).as_vec2();
            ((pixel + 0.5) / self.size.as_vec2() - 0.5).length_squared()
        };
        let metered = || {
            let drawn = self.pixels.iter().zip(0..).filter(|(pixel, _)| pixel.nearness > 0.0);
            drawn
                .min_by(|a, b| off_middle(a.1).total_cmp(&off_middle(b.1)))
                .map_or(0.0, |(pixel, _)| pixel.nearness)
        };
        self.settings.focus.map_or_else(metered, f32::recip)
    }
}
