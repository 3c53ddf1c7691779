//! Exposes and tone-maps a picture, as the renderer's meter and display passes do.

use glam::{UVec2, Vec3};

use crate::{
    math::color,
    render::{Exposure, Layer, Picture, RenderSettings, ToneMap, heat_color},
};

/// A photographer's grey card.
const MIDDLE_GREY: f64 = 0.18;

#[derive(Clone, Copy, Debug, Default)]
pub struct Pixel {
    /// The layer's value.
    pub shown: Vec3,
    /// Added after exposure.
    pub unlit: Vec3,
    /// The luminance of all light, so that the layers share one exposure.
    pub metered: f32,
    /// Whether its centre shows no surface.
    pub is_background: bool,
}

pub fn picture(size: UVec2, pixels: &[Pixel], settings: &RenderSettings) -> Picture {
    let exposure = exposure(pixels, settings);
    let linear: Vec<_> = pixels.iter().map(|pixel| pixel.shown + pixel.unlit / exposure).collect();
    let coded = |&value: &Vec3| {
        let [r, g, b] = match settings.layer {
            Layer::Albedo => value.to_array().map(color::encode_srgb),
            Layer::Normal => value.to_array().map(color::encode_unorm),
            Layer::Depth => (value * exposure).to_array().map(color::encode_unorm),
            Layer::Luminance => {
                let [cold, hot] = settings.luminance_range.map(f32::log2);
                heat_color((color::luminance(value).max(1e-30).log2() - cold) / (hot - cold))
            }
            _ => tone_mapped(value * exposure, settings.tone_map).to_array().map(color::encode_srgb),
        };
        [r, g, b, u8::MAX]
    };
    Picture { size, display: linear.iter().map(coded).collect(), linear, exposure }
}

fn exposure(pixels: &[Pixel], settings: &RenderSettings) -> f32 {
    if settings.layer == Layer::Depth {
        return pixels.iter().map(|pixel| pixel.shown.x).fold(1e-30, f32::max).recip();
    }
    let factor = match settings.exposure {
        Exposure::Fixed(factor) if factor > 0.0 => factor,
        _ => {
            // Close to the geometric mean, but nearly black pixels cannot drag it away.
            let lit = pixels.iter().filter(|pixel| pixel.metered > 0.0);
            let (roots, count) = lit.fold((0.0, 0.0), |(sum, count), pixel| {
                let weight =
                    f64::from(if pixel.is_background { settings.metering.background_weight() } else { 1.0 });
                (sum + weight * f64::from(pixel.metered).powf(0.25), count + weight)
            });
            if count > 0.0 { (MIDDLE_GREY * f64::powi(count / roots, 4)).min(1e30) as f32 } else { 1.0 }
        }
    };
    factor * settings.compensation.exp2()
}

/// The twin of `shaders/render/tone.wgsl`, which gives the curves' sources.
pub fn tone_mapped(exposed: Vec3, tone_map: ToneMap) -> Vec3 {
    let x = exposed.min(Vec3::splat(1e4));
    match tone_map {
        ToneMap::Soft => {
            const KNEE: f32 = 0.4;
            let over = (x - KNEE).max(Vec3::ZERO);
            x - over + over * (1.0 - KNEE) / (over + 1.0 - KNEE)
        }
        ToneMap::Aces => {
            let y = 0.6 * x;
            y * (2.51 * y + 0.03) / (y * (2.43 * y + 0.59) + 0.14)
        }
        ToneMap::Neutral => {
            const REFLECTION: f32 = 0.04;
            const KNEE: f32 = 0.8 - REFLECTION;
            const DESATURATION: f32 = 0.15;
            let least = x.min_element().min(2.0 * REFLECTION);
            let color = x - (least - least * least / (4.0 * REFLECTION));
            let peak = color.max_element().max(KNEE);
            let new_peak = 1.0 - (1.0 - KNEE).powi(2) / (peak + 1.0 - 2.0 * KNEE);
            Vec3::splat(new_peak)
                .lerp(color * (new_peak / peak), 1.0 / (DESATURATION * (peak - new_peak) + 1.0))
        }
        ToneMap::Reinhard => x / (1.0 + x),
        ToneMap::Clip => x,
    }
}
