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

/// sRGB pixels with straight alpha, row by row from the top left.
pub fn save_png(output: &Output, size: UVec2, pixels: &[[u8; 4]]) -> Result<(), SaveError> {
    output.write(&encode_png(size, pixels).map_err(|error| output.error(io::Error::other(error)))?)
}

/// sRGB pixels, less their alpha, at a `quality` from 1 to 100. A 360° panorama is tagged, so that viewers wrap it.
pub fn save_jpeg(
    output: &Output,
    size: UVec2,
    pixels: &[[u8; 4]],
    quality: u8,
    is_all_around: bool,
) -> Result<(), SaveError> {
    let (mut encoded, colors) =
        (Vec::new(), Vec::from_iter(pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b])));
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut encoded, quality)
        .encode(&colors, size.x, size.y, ExtendedColorType::Rgb8)
        .map_err(|error| output.error(io::Error::other(error)))?;
    if is_all_around {
        // It goes after the start marker and the JFIF segment, whose length is in its third and fourth bytes.
        let place = 4 + usize::from(u16::from_be_bytes([encoded[4], encoded[5]]));
        encoded.splice(place..place, photo_sphere_segment(size));
    }
    output.write(&encoded)
}

/// A JPEG's APP1 segment, with the XMP of Google's Photo Sphere.
fn photo_sphere_segment(UVec2 { x: width, y: height }: UVec2) -> Vec<u8> {
    let xmp = format!(
        "http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">\
         <rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\
         <rdf:Description rdf:about=\"\" xmlns:GPano=\"http://ns.google.com/photos/1.0/panorama/\" \
         GPano:ProjectionType=\"equirectangular\" GPano:UsePanoramaViewer=\"True\" \
         GPano:FullPanoWidthPixels=\"{width}\" GPano:FullPanoHeightPixels=\"{height}\" \
         GPano:CroppedAreaImageWidthPixels=\"{width}\" GPano:CroppedAreaImageHeightPixels=\"{height}\" \
         GPano:CroppedAreaLeftPixels=\"0\" GPano:CroppedAreaTopPixels=\"0\"/></rdf:RDF></x:xmpmeta>"
    );
    [&[0xff, 0xe1], &(xmp.len() as u16 + 2).to_be_bytes(), xmp.as_bytes()].concat()
}

/// sRGB pixels with straight alpha, without loss.
pub fn save_webp(output: &Output, size: UVec2, pixels: &[[u8; 4]]) -> Result<(), SaveError> {
    let mut encoded = Vec::new();
    image::codecs::webp::WebPEncoder::new_lossless(&mut encoded)
        .encode(pixels.as_flattened(), size.x, size.y, ExtendedColorType::Rgba8)
        .map_err(|error| output.error(io::Error::other(error)))?;
    output.write(&encoded)
}

/// Linear RGB in 32-bit floats.
pub fn encode_exr(size: UVec2, pixels: &[Vec3]) -> io::Result<Vec<u8>> {
    let (mut encoded, bytes) = (Cursor::new(Vec::new()), bytemuck::cast_slice(pixels));
    image::write_buffer_with_format(
        &mut encoded,
        bytes,
        size.x,
        size.y,
        ExtendedColorType::Rgb32F,
        ImageFormat::OpenExr,
    )
    .map_err(io::Error::other)?;
    Ok(encoded.into_inner())
}

/// Linear RGB, as OpenEXR of 32-bit floats.
pub fn save_exr(output: &Output, size: UVec2, pixels: &[Vec3]) -> Result<(), SaveError> {
    output.write(&encode_exr(size, pixels).map_err(|cause| output.error(cause))?)
}

/// Writes an OpenEXR file of one part, with these named channels of 32-bit floats.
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
