//! The tone curves.

use glam::Vec3;

use super::settings::ToneMap;

impl ToneMap {
    /// The linear colour that a screen shows for exposed light.
    // The twin of `shaders/render/tone.wgsl`, which gives the curves' sources.
    pub fn apply(self, exposed: Vec3) -> Vec3 {
        let x = exposed.min(Vec3::splat(1e4));
        match self {
            Self::Photo => {
                const KNEE: f32 = 0.4;
                const BEND: f32 = 0.10509;
                let peak = x.max_element().max(KNEE);
                let rise = (BEND * ((peak - KNEE) / BEND).ln_1p() / (1.0 - KNEE)).min(1.0);
                (x / peak).lerp(Vec3::ONE, rise.powi(3)) * (KNEE + (1.0 - KNEE) * rise)
            }
            Self::Soft => {
                const KNEE: f32 = 0.4;
                let over = (x - KNEE).max(Vec3::ZERO);
                x - over + over * (1.0 - KNEE) / (over + 1.0 - KNEE)
            }
            Self::Aces => {
                let y = 0.6 * x;
                y * (2.51 * y + 0.03) / (y * (2.43 * y + 0.59) + 0.14)
            }
            Self::Neutral => {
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
            Self::Reinhard => x / (1.0 + x),
            Self::Clip => x,
        }
    }
}
