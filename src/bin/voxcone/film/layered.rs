//! A picture with its alpha and its further layers, and the files that hold them.

use std::path::Path;

use glam::Vec3;
use voxcone::{
    io::{self, Output, SaveError},
    render::{Layer, Picture, RenderSettings},
};

use crate::platform::IS_BROWSER;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Png,
    Jpeg,
    WebP,
    Exr,
    Video,
}

impl Format {
    /// The page leaves out the encoders of JPEG and WebP, to keep its download small.
    pub const PICTURES: &[&str] =
        if IS_BROWSER { &["png", "exr"] } else { &["png", "jpg", "jpeg", "webp", "exr"] };
    pub const VIDEOS: [&str; 4] = ["mp4", "mov", "mkv", "webm"];

    pub fn of(path: &Path) -> Option<Self> {
        match io::files::extension(path).as_str() {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "webp" => Some(Self::WebP),
            "exr" => Some(Self::Exr),
            other => Self::VIDEOS.contains(&other).then_some(Self::Video),
        }
    }

    pub fn has_alpha(self) -> bool {
        !matches!(self, Self::Jpeg | Self::Video)
    }
}

pub struct Layered {
    /// With an alpha, its light is premultiplied.
    pub picture: Picture,
    pub settings: RenderSettings,
    pub alpha: Option<Vec<f32>>,
    pub layers: Vec<(Layer, Vec<Vec3>)>,
    /// Whether it is a 360° panorama.
    pub is_all_around: bool,
    jpeg_quality: u8,
}

impl Layered {
    pub fn plain(picture: Picture, settings: RenderSettings, jpeg_quality: u8) -> Self {
        Self { picture, settings, alpha: None, layers: Vec::new(), is_all_around: false, jpeg_quality }
    }

    /// Takes its alpha from a picture of that layer, and makes the display's colours straight.
    pub fn cut_out(&mut self, alpha: &Picture) {
        self.alpha = Some(self.picture.cut_out(alpha, &self.settings));
    }

    /// sRGB with straight alpha, and the legend of a layer that needs one.
    pub fn display(&self) -> Vec<[u8; 4]> {
        self.picture.with_legend(&self.settings)
    }

    /// In the format that the name says, or else as PNG.
    pub fn save(&self, output: &Output) -> Result<(), SaveError> {
        let Picture { size, linear, .. } = &self.picture;
        match Format::of(output.path()) {
            Some(Format::Exr) if self.alpha.is_none() && self.layers.is_empty() => {
                io::save_exr(output, *size, linear)
            }
            Some(Format::Exr) => self.save_channels(output),
            Some(Format::Jpeg) if !IS_BROWSER => {
                io::save_jpeg(output, *size, &self.display(), self.jpeg_quality, self.is_all_around)
            }
            Some(Format::WebP) if !IS_BROWSER => io::save_webp(output, *size, &self.display()),
            _ => io::save_png(output, *size, &self.display()),
        }
    }

    fn save_channels(&self, output: &Output) -> Result<(), SaveError> {
        let Picture { size, linear, .. } = &self.picture;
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
