//! The twin of `shaders/render/display.wgsl`.

use glam::{UVec2, Vec3, Vec4};

use super::{
    negative::{Negative, Pixel},
    optics::Plate,
};
use crate::{
    math::color::{self, luminance},
    render::{Coding, Layer, Picture, RenderSettings, heat_color, white},
};

impl Negative<'_> {
    pub fn develop(&self) -> Picture {
        let Self { size, pixels, settings, staging, .. } = *self;
        let (exposure, kelvin) = (self.exposure(), self.kelvin());
        let linear: Vec<_> = pixels.iter().map(|pixel| pixel.shown + pixel.unlit / exposure).collect();
        let (balance, tint) = (white::balance(kelvin), staging.white / luminance(staging.white));
        let coded = |value: &Vec4| {
            let (value, paper) = (value.truncate(), value.w);
            let [r, g, b] = match Coding::of(settings.layer) {
                Coding::Light => {
                    let shown = settings.curve(staging).apply((balance * (value * exposure)).max(Vec3::ZERO));
                    let on_paper = || (value * exposure / tint.max(Vec3::splat(1e-3))).min(Vec3::ONE);
                    let shown =
                        if paper > 0.0 { shown.min(Vec3::ONE).lerp(on_paper(), paper) } else { shown };
                    shown.to_array().map(color::encode_srgb)
                }
                Coding::Color => value.to_array().map(color::encode_srgb),
                Coding::Plain => value.to_array().map(color::encode_unorm),
                Coding::Depth => (value * exposure).to_array().map(color::encode_unorm),
                Coding::Luminance => {
                    let [cold, hot] = settings.heat_range().map(f32::log2);
                    heat_color((luminance(value).max(1e-30).log2() - cold) / (hot - cold))
                }
                Coding::Steps => heat_color(value.x / Layer::HOTTEST_STEPS),
            };
            [r, g, b, u8::MAX]
        };
        let display = self.through_the_lens(&linear).pixels.iter().map(coded).collect();
        Picture { size, display, linear, exposure, kelvin }
    }

    fn through_the_lens(&self, linear: &[Vec3]) -> Plate {
        let has_paper = f32::from(self.settings.shows_paper(self.staging));
        let plate = || {
            let pixels =
                linear.iter().zip(self.pixels).map(|(light, pixel)| light.extend(pixel.paper * has_paper));
            Plate { size: self.size, pixels: pixels.collect() }
        };
        let mut shown = plate();
        if self.blur > 0.0 {
            let focus = self.focus();
            shown = shown.defocused(&Vec::from_iter(
                self.pixels.iter().map(|pixel| self.blur * (focus - pixel.nearness)),
            ));
        }
        if self.settings.bloom_share() > 0.0 {
            shown.add_bloom(&plate(), self.settings.bloom_share(), self.wraps);
        }
        shown
    }
}

/// Makes a picture of the values of a 360° panorama, row by row. They are not metered, so `settings` must fix
/// the exposure and the white balance.
pub fn develop_all_around(
    size: UVec2,
    values: impl Iterator<Item = Vec3>,
    settings: &RenderSettings,
) -> Picture {
    let pixels = &Vec::from_iter(values.map(|shown| Pixel { shown, ..Pixel::default() }));
    Negative { size, pixels, settings, staging: Default::default(), blur: 0.0, wraps: true }.develop()
}
