//! What a picture shows, and how it is developed.

use glam::{UVec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{
    gi::Quality,
    raster::TextureFilter,
    scene::{Camera, Projection, Staging},
};

/// What a picture shows. Light is in cd/m².
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Layer {
    /// Direct and indirect light together.
    #[default]
    Final,
    /// The first reflection of lamps and suns, and emitters and sky seen straight on.
    Direct,
    /// All other light, including that from the sky and from emitters.
    Indirect,
    /// The base colour.
    Albedo,
    /// The world-space shading normal of the side that is seen, as 0.5·n + 0.5.
    Normal,
    /// The distance along the view axis, blended surfaces included. The background is 0.
    Depth,
    /// 1 where a surface is open to its surroundings, and 0 where it is enclosed.
    Occlusion,
    /// The octree, as cones from the eye see it.
    Voxels,
    /// The final light, displayed in false colour.
    Luminance,
    /// The steps that diffuse cones took for each pixel, displayed as heat.
    Steps,
    /// The lux that arrive at each solid surface, from all sources, displayed in false colour.
    Illuminance,
    /// How much of the background is hidden, or on a ground, shaded.
    Alpha,
}

impl Layer {
    /// Every layer.
    pub const ALL: &[Self] = &[
        Self::Final,
        Self::Direct,
        Self::Indirect,
        Self::Albedo,
        Self::Normal,
        Self::Depth,
        Self::Occlusion,
        Self::Voxels,
        Self::Luminance,
        Self::Steps,
        Self::Illuminance,
        Self::Alpha,
    ];

    /// The steps at the hot end of [`Layer::Steps`].
    pub const HOTTEST_STEPS: f32 = 64.0;

    /// Whether it shows the surfaces alone, and so needs no light.
    pub(crate) fn needs_no_light(self) -> bool {
        matches!(self, Self::Albedo | Self::Normal | Self::Depth)
    }

    /// Whether cones are traced from its surfaces.
    pub fn traces_cones(self) -> bool {
        !self.needs_no_light() && self != Self::Voxels
    }

    pub(super) fn is_shaded(self) -> bool {
        matches!(self, Self::Final | Self::Direct | Self::Indirect | Self::Luminance | Self::Alpha)
    }
}

/// How a layer's values become colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Coding {
    Light,
    Color,
    Plain,
    Depth,
    Luminance,
    Steps,
}

impl Coding {
    pub const ALL: [Self; 6] =
        [Self::Light, Self::Color, Self::Plain, Self::Depth, Self::Luminance, Self::Steps];

    pub fn of(layer: Layer) -> Self {
        match layer {
            Layer::Final | Layer::Direct | Layer::Indirect | Layer::Voxels => Self::Light,
            Layer::Albedo | Layer::Occlusion => Self::Color,
            Layer::Normal | Layer::Alpha => Self::Plain,
            Layer::Depth => Self::Depth,
            Layer::Luminance | Layer::Illuminance => Self::Luminance,
            Layer::Steps => Self::Steps,
        }
    }
}

/// How light is scaled before it is tone-mapped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", from = "WrittenExposure")]
pub enum Exposure {
    /// The picture's typical luminance becomes middle grey, or up to a stop less beside large highlights.
    /// Before a backdrop, white paper becomes white.
    #[default]
    Auto,
    /// By this factor: 1 over the luminance that becomes white.
    Fixed(f32),
}

impl Exposure {
    /// The luminance that becomes white at EV 0, in cd/m², for a sensor of ISO 100 (ISO 12232).
    pub const WHITE_AT_EV_0: f32 = 1.2;

    /// A fixed exposure, from an exposure value at ISO 100.
    pub fn of_ev(ev: f32) -> Self {
        Self::Fixed((-ev).exp2() / Self::WHITE_AT_EV_0)
    }
}

/// A file may give an exposure as a photographer would.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum WrittenExposure {
    Auto,
    Fixed(f32),
    Ev(f32),
}

impl From<WrittenExposure> for Exposure {
    fn from(written: WrittenExposure) -> Self {
        match written {
            WrittenExposure::Auto => Self::Auto,
            WrittenExposure::Fixed(factor) => Self::Fixed(factor),
            WrittenExposure::Ev(ev) => Self::of_ev(ev),
        }
    }
}

/// What automatic exposure looks at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Metering {
    /// The solid surfaces. The background counts only when next to nothing else is in view.
    #[default]
    Subject,
    /// The whole picture.
    Frame,
}

impl Metering {
    /// What a pixel of the background counts for, where one of a surface counts 1.
    pub(crate) fn background_weight(self) -> f32 {
        if self == Self::Frame { 1.0 } else { 1e-3 }
    }
}

/// Which light is shown as white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WhiteBalance {
    /// Colours stay as they are.
    #[default]
    Off,
    /// The temperature of the light on the surfaces in view is metered, and shown as white.
    Auto,
    /// Light of this temperature, from 2,000 to 15,000 K, is shown as white.
    Kelvin(f32),
}

/// How exposed light is fitted to a screen's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ToneMap {
    /// Shadows and mid-tones stay as they are, and highlights keep their detail and hue for five stops above white.
    /// Before a backdrop, it is neutral.
    #[default]
    Photo,
    /// Shadows and mid-tones stay as they are, and highlights roll off quickly.
    Soft,
    /// More contrast, like film.
    Aces,
    /// Khronos PBR Neutral, which keeps base colours.
    Neutral,
    /// x / (1 + x).
    Reinhard,
    /// None: whatever is above 1 is white.
    Clip,
}

impl ToneMap {
    /// Every tone mapper.
    pub const ALL: &[Self] =
        &[Self::Photo, Self::Soft, Self::Aces, Self::Neutral, Self::Reinhard, Self::Clip];
}

/// The filter that suits a preset.
impl From<Quality> for TextureFilter {
    fn from(quality: Quality) -> Self {
        match quality {
            Quality::Low | Quality::Medium => Self::Trilinear,
            Quality::High | Quality::Reference => Self::Anisotropic,
        }
    }
}

/// What a [`Renderer`](super::Renderer) draws. Any of it can change from frame to frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RenderSettings {
    /// What the picture shows.
    pub layer: Layer,
    /// How light is scaled for display.
    pub exposure: Exposure,
    /// Stops added to the exposure.
    pub compensation: f32,
    /// How exposed light is fitted to the screen.
    pub tone_map: ToneMap,
    /// Which light is displayed as white.
    pub white_balance: WhiteBalance,
    /// Blurs the display as a lens with this f-number does on a sensor 24 mm high, if the scene is in metres.
    pub f_number: Option<f32>,
    /// The distance along the view axis that is sharp. `None` follows the surface nearest the picture's middle.
    pub focus: Option<f32>,
    /// The share of light, from 0 to 1, that is displayed as a glow around where it belongs.
    pub bloom: f32,
    /// Left of this share of the width, [`Layer::Final`] has no indirect light.
    pub split: Option<f32>,
    /// Draws the squares that share their cones over the display, coloured by the rule that ended each.
    pub squares: bool,
    /// The level that [`Layer::Voxels`] shows, 0 being the leaves. `None` follows distance.
    pub voxel_level: Option<u32>,
    /// The cd/m² at the cold and hot ends of [`Layer::Luminance`], whose scale is logarithmic.
    pub luminance_range: [f32; 2],
    /// The lux at the ends of [`Layer::Illuminance`], likewise.
    pub illuminance_range: [f32; 2],
    /// What automatic exposure looks at.
    pub metering: Metering,
    /// Makes the background black, so that the picture is premultiplied by [`Layer::Alpha`].
    pub transparent: bool,
    /// Whether samples move about the pixel, which smooths edges over a few frames.
    pub antialiasing: bool,
    /// The share of the picture's width and height that is rendered, from 0.25 to 1. Below 1, the
    /// samples of successive frames are put together at the full size.
    pub scale: f32,
    /// How textures are read where they are far away or seen at a slant.
    pub texture_filter: TextureFilter,
    /// A still view is refined for this many frames, and then costs nothing.
    pub still_frames: u32,
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self {
            layer: Layer::Final,
            exposure: Exposure::Auto,
            compensation: 0.0,
            tone_map: ToneMap::Photo,
            white_balance: WhiteBalance::Off,
            f_number: None,
            focus: None,
            bloom: 0.0,
            split: None,
            squares: false,
            voxel_level: None,
            luminance_range: [1.0, 100_000.0],
            illuminance_range: [10.0, 100_000.0],
            metering: Metering::Subject,
            transparent: false,
            antialiasing: true,
            scale: 1.0,
            texture_filter: TextureFilter::default(),
            still_frames: 128,
        }
    }
}

impl RenderSettings {
    /// What [`Self::scale`] may be.
    pub const SCALES: std::ops::RangeInclusive<f32> = 0.25..=1.0;

    /// The pixels that are rendered for a picture of `size`.
    pub fn sampled_size(&self, size: UVec2) -> UVec2 {
        let scale = self.scale.min(*Self::SCALES.end()).max(*Self::SCALES.start());
        (size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
    }

    /// The ends of the layer's logarithmic scale, if it is shown in false colour.
    pub(crate) fn heat_range(&self) -> [f32; 2] {
        if self.layer == Layer::Illuminance { self.illuminance_range } else { self.luminance_range }
    }

    /// Whether the layer is light that is exposed and tone-mapped.
    pub fn shows_light(&self) -> bool {
        Coding::of(self.layer) == Coding::Light
    }

    /// The radius of a point's blur in a picture of this `height`, for each unit by which 1 over its distance is off
    /// that of the focus. The alpha is blurred with the light that it belongs to.
    pub(crate) fn blur(&self, camera: &Camera, height: u32) -> f32 {
        const HALF_SENSOR: f32 = 0.012;
        match (self.f_number, camera.projection) {
            (Some(f_number), Projection::Perspective { fov })
                if f_number > 0.0 && (self.shows_light() || self.layer == Layer::Alpha) =>
            {
                let slope = (0.5 * fov).tan();
                let opening = HALF_SENSOR / slope / f_number;
                (0.25 * opening * height as f32 / slope).min(1e18)
            }
            _ => 0.0,
        }
    }

    pub(crate) fn bloom_share(&self) -> f32 {
        if self.shows_light() && self.bloom > 0.0 { self.bloom.min(1.0) } else { 0.0 }
    }

    /// Whether the backdrop and the ground are displayed as paper.
    pub(crate) fn shows_paper(&self, staging: Staging) -> bool {
        staging.has_lit_paper() && self.layer == Layer::Final && !self.transparent
    }

    /// The curve that is used. Before a backdrop nothing is far brighter than the paper, so the photo curve's long
    /// shoulder would only turn a white product grey.
    pub fn curve(&self, staging: Staging) -> ToneMap {
        let is_product_shot = self.tone_map == ToneMap::Photo && self.meters_paper(staging);
        if is_product_shot { ToneMap::Neutral } else { self.tone_map }
    }

    /// Whether automatic exposure goes by the light on that paper.
    pub(crate) fn meters_paper(&self, staging: Staging) -> bool {
        staging.has_lit_paper() && self.metering == Metering::Subject
    }

    /// Whether a frame in motion builds on those before it.
    pub(super) fn reprojects(&self) -> bool {
        self.antialiasing && !matches!(self.layer, Layer::Depth | Layer::Steps)
    }

    /// Whether frames made with the two can be averaged, because they differ only in their display.
    pub(super) fn samples_alike(&self, other: &Self, has_unlit: bool) -> bool {
        let sampled =
            |s: &Self| (s.layer, s.split.map(f32::to_bits), s.voxel_level, s.antialiasing, s.texture_filter);
        // The light's colour is metered from a frame's surfaces, which a finished picture no longer has.
        let kept = |s: &Self| (s.transparent, s.white_balance == WhiteBalance::Auto);
        // Unlit surfaces are sampled as their colour over the exposure.
        let undone = |s: &Self| {
            let fixed = match s.exposure {
                Exposure::Auto => None,
                Exposure::Fixed(factor) => Some(factor.to_bits()),
            };
            let metering = fixed.is_none().then_some(s.metering);
            (has_unlit && s.layer.is_shaded()).then_some((fixed, metering, s.compensation.to_bits()))
        };
        sampled(self) == sampled(other) && kept(self) == kept(other) && undone(self) == undone(other)
    }
}

/// The heat ramp's sRGB stops, evenly spaced. They grow lighter throughout, so they read in grey too.
pub(super) const HEAT_STOPS: [[u8; 3]; 6] =
    [[8, 6, 40], [60, 30, 140], [160, 40, 130], [235, 85, 50], [250, 180, 30], [255, 250, 200]];

/// The sRGB colour of false-colour layers for `heat` from 0 to 1, to draw a legend with.
pub fn heat_color(heat: f32) -> [u8; 3] {
    let place = heat.clamp(0.0, 1.0) * (HEAT_STOPS.len() - 1) as f32;
    let stop = (place as usize).min(HEAT_STOPS.len() - 2);
    let [low, high] = [stop, stop + 1].map(|stop| Vec3::from(HEAT_STOPS[stop].map(f32::from)));
    low.lerp(high, place - stop as f32).round().to_array().map(|channel| channel as u8)
}
