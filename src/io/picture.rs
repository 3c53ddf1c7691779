//! Rendered pictures, rows from the top.

use std::io::{self, Cursor};

use glam::{UVec2, Vec3};
use image::{ExtendedColorType, ImageFormat};

use super::{Output, SaveError};

/// Writes sRGB pixels with straight alpha.
pub fn save_png(output: &Output, size: UVec2, pixels: &[[u8; 4]]) -> Result<(), SaveError> {
    save(output, size, pixels.as_flattened(), ExtendedColorType::Rgba8, ImageFormat::Png)
}

/// Writes linear RGB in 32-bit floats.
pub fn save_exr(output: &Output, size: UVec2, pixels: &[Vec3]) -> Result<(), SaveError> {
    save(output, size, bytemuck::cast_slice(pixels), ExtendedColorType::Rgb32F, ImageFormat::OpenExr)
}

fn save(
    output: &Output,
    size: UVec2,
    bytes: &[u8],
    color: ExtendedColorType,
    format: ImageFormat,
) -> Result<(), SaveError> {
    let mut encoded = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut encoded, bytes, size.x, size.y, color, format)
        .map_err(|error| output.error(io::Error::other(error)))?;
    output.write(encoded.get_ref())
}
