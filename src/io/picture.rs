//! Rendered pictures, rows from the top.

use std::io::{self, Cursor};

use glam::{UVec2, Vec3};
use image::{ExtendedColorType, ImageFormat};

use super::{Output, SaveError};

/// Writes sRGB pixels with straight alpha, tagged so that no viewer takes them for its screen's colours.
pub fn save_png(output: &Output, size: UVec2, pixels: &[[u8; 4]]) -> Result<(), SaveError> {
    let mut encoded = Vec::new();
    let mut encoder = png::Encoder::new(&mut encoded, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(pixels.as_flattened())?;
        writer.finish()
    });
    written.map_err(|error| output.error(io::Error::other(error)))?;
    output.write(&encoded)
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
