//! The uniform that tells how a picture is developed, and the numbers that the GPU and the CPU both develop it by.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, UVec2, Vec2, Vec4};

use super::{
    lens::Lens,
    settings::{RenderSettings, WhiteBalance},
    white,
};
use crate::{math::primaries::cones_from_srgb, scene::Camera};

/// What is this many stops above the typical luminance is a highlight. The default curve ends 1.5 stops further up.
pub(crate) const HIGHLIGHT_STOPS: f32 = 6.0;
/// Automatic exposure gives way to highlights by at most this much, which leaves a shaded room easy to read…
pub(crate) const MOST_HIGHLIGHT_STOPS: f32 = 1.0;
/// …and does so in full once they are this share of the picture. A lamp is less, and a window more.
pub(crate) const HIGHLIGHT_SHARE: f32 = 0.04;
/// Once a backdrop fills this share of the picture, the meter reads the light that falls on it, as a photographer's
/// hand-held meter does. Dark and pale subjects then keep their tones.
pub(crate) const PAPER_SHARE: f32 = 0.25;
/// A subject that glows, or has lamps on it, is still shown at most this many stops above white paper.
pub(crate) const SUBJECT_STOPS: f32 = 1.0;
/// White light always counts as much as a picture of surfaces that reflect a thousandth. It decides where no surface
/// reflects all three channels.
pub(crate) const WHITE_WEIGHT: f32 = 1e-6;
/// The greatest radius of a point's blur, as a share of the picture's height.
pub(crate) const WIDEST_CIRCLE: f32 = 1.0 / 30.0;
/// The heights of the bloom's levels. They are fixed, so that a picture has the same glow at any size.
const BLOOM_HEIGHTS: [u32; 6] = [256, 128, 64, 32, 16, 8];
/// Bloom spreads sideways in proportion, unless a picture is over this many times as wide as it is high.
const WIDEST_BLOOM: f32 = 8.0;
pub(super) const WHITES: usize = 32;

pub(crate) fn bloom_sizes(picture: UVec2) -> [UVec2; BLOOM_HEIGHTS.len()] {
    let aspect = (picture.x as f32 / picture.y as f32).min(WIDEST_BLOOM);
    BLOOM_HEIGHTS.map(|height| UVec2::new((height as f32 * aspect).ceil() as u32, height))
}

/// `shaders/render/look.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Look {
    pub(super) cones_from_rgb: [Vec4; 3],
    pub(super) rgb_from_cones: [Vec4; 3],
    pub(super) whites: [Vec4; WHITES],
    pub(super) mired_range: Vec2,
    pub(super) nearness: Vec2,
    pub(super) mired: f32,
    pub(super) focus: f32,
    pub(super) blur: f32,
    pub(super) bloom: f32,
}

/// With what never changes.
static TABLES: LazyLock<Look> = LazyLock::new(|| {
    let columns = |matrix: Mat3| [0, 1, 2].map(|column| matrix.col(column).extend(0.0));
    let [coolest, warmest] =
        [*WhiteBalance::KELVINS.end(), *WhiteBalance::KELVINS.start()].map(white::reciprocal);
    let mired = |place: usize| coolest + (warmest - coolest) * place as f32 / (WHITES - 1) as f32;
    Look {
        cones_from_rgb: columns(cones_from_srgb()),
        rgb_from_cones: columns(cones_from_srgb().inverse()),
        whites: std::array::from_fn(|place| {
            white::responses(white::reciprocal(mired(place))).map(f32::log2).extend(0.0)
        }),
        mired_range: Vec2::new(coolest, warmest),
        ..Look::zeroed()
    }
});

impl Look {
    pub(super) fn new(settings: &RenderSettings, camera: &Camera, lens: &Lens) -> Self {
        Self {
            nearness: lens.nearness(),
            mired: match settings.white_balance {
                WhiteBalance::Off => 0.0,
                WhiteBalance::Auto => -1.0,
                WhiteBalance::Kelvin(kelvin) => white::reciprocal(kelvin.max(1.0)),
            },
            focus: settings.focus.map_or(-1.0, |distance| distance.max(1e-18).recip()),
            blur: settings.blur(camera, lens.output_size.y),
            bloom: settings.bloom_share(),
            ..*TABLES
        }
    }
}
