//! Rendered pictures, rows from the top.

use std::io::{self, Cursor};

use glam::{UVec2, Vec3};
use image::{ExtendedColorType, ImageFormat};

use super::{Output, SaveError};

/// sRGB pixels with straight alpha, tagged so that no viewer takes them for its screen's colours.
pub fn encode_png(size: UVec2, pixels: &[[u8; 4]]) -> Result<Vec<u8>, png::EncodingError> {
    let mut encoded = Vec::new();
    let mut encoder = png::Encoder::new(&mut encoded, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish().map(|()| encoded)
}

pub fn save_png(output: &Output, size: UVec2, pixels: &[[u8; 4]]) -> Result<(), SaveError> {
    output.write(&encode_png(size, pixels).map_err(|error| output.error(io::Error::other(error)))?)
}

/// Writes linear RGB in 32-bit floats.
pub fn save_exr(output: &Output, size: UVec2, pixels: &[Vec3]) -> Result<(), SaveError> {
    let (mut encoded, bytes) = (Cursor::new(Vec::new()), bytemuck::cast_slice(pixels));
    image::write_buffer_with_format(
        &mut encoded,
        bytes,
        size.x,
        size.y,
        ExtendedColorType::Rgb32F,
        ImageFormat::OpenExr,
    )
    .map_err(|error| output.error(io::Error::other(error)))?;
    output.write(encoded.get_ref())
}

/// Writes an OpenEXR file of one part, with these named channels of 32-bit floats.
#[cfg(feature = "app")]
pub fn save_channels(
    output: &Output,
    size: UVec2,
    channels: Vec<(String, Vec<f32>)>,
) -> Result<(), SaveError> {
    use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
    let channels =
        channels.into_iter().map(|(name, values)| AnyChannel::new(name.as_str(), FlatSamples::F32(values)));
    let size = (size.x as usize, size.y as usize);
    let image =
        Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, AnyChannels::sort(channels.collect()));
    let mut encoded = Cursor::new(Vec::new());
    image.write().to_buffered(&mut encoded).map_err(|error| output.error(io::Error::other(error)))?;
    output.write(encoded.get_ref())
}
