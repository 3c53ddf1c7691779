//! Pictures, copied back from the GPU.

use glam::{UVec2, Vec3, Vec4};

use super::{Layer, RenderSettings, Renderer, legend::Sheet, white};
use crate::{
    gpu::{Gpu, GpuError, readback},
    math::color,
};

/// A rendered picture, row by row from the top left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// The width and height.
    pub size: UVec2,
    /// Exposed and tone-mapped sRGB, with an opaque alpha.
    pub display: Vec<[u8; 4]>,
    /// The layer's own values, which for light are cd/m².
    pub linear: Vec<Vec3>,
    /// What light was multiplied by for the display, compensation included.
    pub exposure: f32,
    /// The temperature of the light that the display shows as white, if it has a white balance.
    pub kelvin: Option<f32>,
}

impl Picture {
    /// Gives the display the alpha of a picture of [`Layer::Alpha`], and makes its colours straight. Both pictures
    /// were taken with these `settings`, on a transparent background. The result is each pixel's alpha.
    pub fn cut_out(&mut self, alpha: &Self, settings: &RenderSettings) -> Vec<f32> {
        let Self { display, linear, exposure, kelvin, .. } = self;
        let shares =
            Vec::from_iter(alpha.linear.iter().map(|alpha| (alpha.element_sum() / 3.0).clamp(0.0, 1.0)));
        let (balance, is_sharp) =
            (white::balance(*kelvin), settings.f_number.is_none() && settings.bloom == 0.0);
        for (((pixel, &light), shown), &share) in
            display.iter_mut().zip(&*linear).zip(&alpha.display).zip(&shares)
        {
            pixel[3] = (shown[..3].iter().map(|&channel| u16::from(channel)).sum::<u16>() / 3) as u8;
            if settings.shows_light() && !settings.squares && (1..u8::MAX).contains(&pixel[3]) {
                // Only the display knows where a lens has moved the light.
                let straight = if is_sharp {
                    settings.tone_map.apply((balance * light * (*exposure / share)).max(Vec3::ZERO))
                } else {
                    Vec3::from([0, 1, 2].map(|channel| color::decode_srgb(pixel[channel]))) * 255.0
                        / f32::from(pixel[3])
                };
                pixel[..3].copy_from_slice(&straight.to_array().map(color::encode_srgb));
            }
        }
        shares
    }

    /// The display, with the scale of lux drawn into it if it shows [`Layer::Illuminance`].
    pub fn with_legend(&self, settings: &RenderSettings) -> Vec<[u8; 4]> {
        let mut pixels = self.display.clone();
        if settings.layer == Layer::Illuminance {
            Sheet { size: self.size, pixels: &mut pixels }.legend(settings.illuminance_range);
        }
        pixels
    }
}

#[cfg(feature = "io")]
impl Picture {
    /// Writes the display as a PNG file.
    pub fn save_png(&self, path: impl AsRef<std::path::Path>) -> Result<(), crate::io::SaveError> {
        crate::io::save_png(&crate::io::Output::create(path)?, self.size, &self.display)
    }

    /// Writes the linear values as an OpenEXR file of 32-bit floats.
    pub fn save_exr(&self, path: impl AsRef<std::path::Path>) -> Result<(), crate::io::SaveError> {
        crate::io::save_exr(&crate::io::Output::create(path)?, self.size, &self.linear)
    }
}

/// These wait for the frames that have been submitted, and borrow nothing meanwhile.
impl Renderer {
    /// The last frame's picture.
    pub fn read_picture(&self, gpu: &Gpu) -> impl Future<Output = Result<Picture, GpuError>> + use<> {
        let (size, linear, display) = (self.size(), self.linear().clone(), self.display().clone());
        let (exposure, gpu) = (self.resident.shading.exposure.clone(), gpu.clone());
        async move {
            let linear = readback::texture(&gpu, &linear).await?.into_iter().map(Vec4::truncate).collect();
            let display = readback::texture(&gpu, &display).await?;
            let [exposure, _, mired, _] = readback::buffer::<[f32; 4]>(&gpu, &exposure).await?[0];
            Ok(Picture {
                size,
                display,
                linear,
                exposure,
                kelvin: (mired > 0.0).then(|| white::reciprocal(mired)),
            })
        }
    }

    /// The factor that the display was exposed with, compensation included.
    pub fn read_exposure(&self, gpu: &Gpu) -> impl Future<Output = Result<f32, GpuError>> + use<> {
        let (gpu, exposure) = (gpu.clone(), self.resident.shading.exposure.clone());
        async move { Ok(readback::buffer(&gpu, &exposure).await?[0]) }
    }
}
