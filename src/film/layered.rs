//! A picture with its alpha and its further layers, and the files that hold them.

use std::path::Path;

use glam::Vec3;

use crate::{
    io::{self, Output, SaveError},
    math::color,
    render::{Layer, Picture, RenderSettings, legend::Sheet},
    trace::tone_mapped,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Png,
    Exr,
    Video,
}

impl Format {
    pub const VIDEOS: [&str; 4] = ["mp4", "mov", "mkv", "webm"];

    pub fn of(path: &Path) -> Option<Self> {
        match io::files::extension(path).as_str() {
            "png" => Some(Self::Png),
            "exr" => Some(Self::Exr),
            other => Self::VIDEOS.contains(&other).then_some(Self::Video),
        }
    }
}

pub struct Layered {
    /// With an alpha, its light is premultiplied.
    pub picture: Picture,
    pub settings: RenderSettings,
    pub alpha: Option<Vec<f32>>,
    pub layers: Vec<(Layer, Vec<Vec3>)>,
}

impl Layered {
    pub fn plain(picture: Picture, settings: RenderSettings) -> Self {
        Self { picture, settings, alpha: None, layers: Vec::new() }
    }

    /// sRGB with straight alpha, and the legend of a layer that needs one.
    pub fn display(&self) -> Vec<[u8; 4]> {
        let (Picture { size, display, linear, exposure }, settings) = (&self.picture, &self.settings);
        let mut pixels = display.clone();
        let shows_light =
            matches!(settings.layer, Layer::Final | Layer::Direct | Layer::Indirect) && !settings.squares;
        for ((pixel, &light), &alpha) in pixels.iter_mut().zip(linear).zip(self.alpha.iter().flatten()) {
            pixel[3] = color::encode_unorm(alpha);
            if shows_light && (1..u8::MAX).contains(&pixel[3]) {
                let straight = tone_mapped(light * (exposure / alpha), settings.tone_map);
                pixel[..3].copy_from_slice(&straight.to_array().map(color::encode_srgb));
            }
        }
        if settings.layer == Layer::Illuminance {
            Sheet { size: *size, pixels: &mut pixels }.legend(settings.illuminance_range);
        }
        pixels
    }

    /// As OpenEXR if the name says so, and otherwise as PNG.
    pub fn save(&self, output: &Output) -> Result<(), SaveError> {
        let Picture { size, linear, .. } = &self.picture;
        if Format::of(output.path()) != Some(Format::Exr) {
            return io::save_png(output, *size, &self.display());
        } else if self.alpha.is_none() && self.layers.is_empty() {
            return io::save_exr(output, *size, linear);
        }
        let split = |prefix: &str, names: &str, values: &[Vec3]| -> Vec<(String, Vec<f32>)> {
            let channel = |(place, name)| {
                (format!("{prefix}{name}"), values.iter().map(|value| value[place]).collect())
            };
            names.chars().enumerate().map(channel).collect()
        };
        let mut channels = split("", "RGB", linear);
        channels.extend(self.alpha.clone().map(|alpha| ("A".into(), alpha)));
        for (layer, values) in &self.layers {
            let names = match layer {
                Layer::Depth => "Z",
                Layer::Occlusion | Layer::Steps | Layer::Illuminance | Layer::Alpha => "Y",
                _ => "RGB",
            };
            channels.extend(split(&format!("{layer:?}.").to_lowercase(), names, values));
        }
        io::save_channels(output, *size, channels)
    }
}
