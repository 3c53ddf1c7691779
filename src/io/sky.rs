//! Panoramas, from Radiance and OpenEXR files.

use std::{io::Cursor, path::Path};

use exr::{
    meta::header::Header,
    prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Text, Vec2},
};
use glam::{DVec2, Mat3, UVec2, Vec3};
use image::{DynamicImage, ImageDecoder, codecs::hdr::HdrDecoder};

use super::{
    Cause, LoadError,
    error::invalid,
    files, text,
    textures::{check_size, image_fault},
};
use crate::{math::primaries::Primaries, scene::EnvironmentMap};

struct Picture {
    size: UVec2,
    pixels: Vec<[f32; 3]>,
    /// From a stored pixel to linear sRGB in cd/m², by what the header says.
    to_radiance: Mat3,
}

/// Reads an equirectangular panorama from a Radiance `.hdr` or OpenEXR file, as cd/m².
pub fn load_sky(path: impl AsRef<Path>) -> Result<EnvironmentMap, LoadError> {
    let path = path.as_ref();
    read(path).map_err(|cause| LoadError::new(path, cause))
}

fn read(path: &Path) -> Result<EnvironmentMap, Cause> {
    let bytes = files::read_content(path)?;
    let Picture { size, pixels, to_radiance } = match bytes[..] {
        // Any program's name may follow: RADIANCE, RGBE and others.
        [b'#', b'?', ..] => radiance(&bytes)?,
        [0x76, 0x2f, 0x31, 0x01, ..] => open_exr(&bytes)?,
        _ => return Err(Cause::Unsupported("a sky must be a Radiance .hdr or OpenEXR image".into())),
    };
    // An infinite texel is a sun that overflowed, so it is at least as bright as any other.
    let finite = pixels.as_flattened().iter().copied().filter(|value| value.is_finite());
    let brightest = finite.fold(half::f16::MAX.to_f32(), f32::max);
    let mend = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(-brightest, brightest) };
    // `max` also turns the NaN of an overflow into 0.
    let radiance = |pixel: [f32; 3]| {
        (to_radiance * Vec3::from(pixel.map(mend))).map(|value| value.max(0.0)).min(Vec3::MAX)
    };
    Ok(EnvironmentMap::new(size, pixels.into_iter().map(radiance).collect())?)
}

fn radiance(bytes: &[u8]) -> Result<Picture, Cause> {
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(image_fault)?;
    let size = UVec2::from(decoder.dimensions());
    check_size(size)?;
    let image = DynamicImage::from_decoder(decoder).map_err(image_fault)?.into_rgb32f();
    Ok(Picture { size, pixels: image.as_chunks().0.to_vec(), to_radiance: undo_radiance_header(bytes) })
}

/// Each `EXPOSURE` and `COLORCORR` has multiplied the pixels, and the last `PRIMARIES` names their colours. An
/// indented line is the history of another picture, which the decoder would count too.
fn undo_radiance_header(bytes: &[u8]) -> Mat3 {
    let lines = bytes.split(|&byte| byte == b'\n').take_while(|line| !line.trim_ascii().is_empty());
    let (mut gain, mut to_srgb) = (Vec3::ONE, Mat3::IDENTITY);
    for line in lines.map(text::decode) {
        let Some((key, numbers)) = line.split_once('=') else { continue };
        let numbers: Vec<f64> = text::words(numbers).map_while(text::number).collect();
        let is_gain = numbers.iter().all(|&number| is_positive(number as f32));
        match (key, &numbers[..]) {
            ("EXPOSURE", &[all]) if is_gain => gain *= all as f32,
            ("COLORCORR", &[r, g, b]) if is_gain => gain *= Vec3::from([r, g, b].map(|one| one as f32)),
            ("PRIMARIES", &[rx, ry, gx, gy, bx, by, wx, wy]) => {
                let rgb = [[rx, ry], [gx, gy], [bx, by]].map(DVec2::from);
                // Photoshop writes zeros.
                to_srgb = Primaries { rgb, white: DVec2::new(wx, wy) }.to_srgb().unwrap_or(Mat3::IDENTITY);
            }
            _ => {}
        }
    }
    to_srgb * Mat3::from_diagonal(gain.recip())
}

fn is_positive(gain: f32) -> bool {
    gain.is_normal() && gain > 0.0
}

/// By its `chromaticities`, unless it is grey, and its `whiteLuminance`.
fn undo_exr_header(header: &Header, is_grey: bool) -> Mat3 {
    let to_srgb = header.shared_attributes.chromaticities.filter(|_| !is_grey).and_then(|given| {
        let point = |Vec2(x, y): Vec2<f32>| DVec2::new(x.into(), y.into());
        Primaries { rgb: [given.red, given.green, given.blue].map(point), white: point(given.white) }
            .to_srgb()
    });
    let white = header.own_attributes.white_luminance.filter(|&luminance| is_positive(luminance));
    to_srgb.unwrap_or(Mat3::IDENTITY) * white.unwrap_or(1.0)
}

fn open_exr(bytes: &[u8]) -> Result<Picture, Cause> {
    let reader = exr::block::read(Cursor::new(bytes), false).map_err(exr_fault)?;
    let flat = reader.headers().iter().filter(|header| !header.deep);
    let (header, names) = flat
        .filter_map(|header| Some((header, channels(header)?)))
        .min_by_key(|(_, names)| names.len() != 3)
        .ok_or_else(|| {
            Cause::Unsupported("the image has neither R, G and B channels nor a grey one".into())
        })?;
    let extent =
        |size: Vec2<usize>| UVec2::from([size.0, size.1].map(|side| side.try_into().unwrap_or(u32::MAX)));
    let window = header.shared_attributes.display_window;
    let (size, corner) = (extent(window.size), header.own_attributes.layer_position);
    let to_radiance = undo_exr_header(header, names.len() == 1);
    check_size(size)?;
    reader.headers().iter().try_for_each(|header| check_size(extent(header.layer_size)))?;

    // What is stored may be more or less than what is shown.
    let blank = |_: Vec2<usize>| vec![[0.0; 3]; window.size.area()];
    let put = move |pixels: &mut Vec<[f32; 3]>, at: Vec2<usize>, pixel: [f32; 3]| {
        let x = at.0 as i64 + i64::from(corner.0) - i64::from(window.position.0);
        let y = at.1 as i64 + i64::from(corner.1) - i64::from(window.position.1);
        if (0..size.x.into()).contains(&x) && (0..size.y.into()).contains(&y) {
            pixels[y as usize * size.x as usize + x as usize] = pixel;
        }
    };
    let first = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels();
    let first = first.required::<f32>(names[0].clone());
    let pixels = if let [_, green, blue] = &names[..] {
        let all = first.required::<f32>(green.clone()).required::<f32>(blue.clone());
        let read = all.collect_pixels(
            |size, _| blank(size),
            move |pixels, at, rgb: (f32, f32, f32)| put(pixels, at, rgb.into()),
        );
        read.first_valid_layer()
            .all_attributes()
            .from_chunks(reader)
            .map_err(exr_fault)?
            .layer_data
            .channel_data
            .pixels
    } else {
        let read = first.collect_pixels(
            |size, _| blank(size),
            move |pixels, at, (grey,): (f32,)| put(pixels, at, [grey; 3]),
        );
        read.first_valid_layer()
            .all_attributes()
            .from_chunks(reader)
            .map_err(exr_fault)?
            .layer_data
            .channel_data
            .pixels
    };
    Ok(Picture { size, pixels, to_radiance })
}

/// Red, green and blue, bare or after a layer's name; or else the one channel of a grey picture.
fn channels(header: &Header) -> Option<Vec<Text>> {
    let names: Vec<&Text> = header.channels.list.iter().map(|channel| &channel.name).collect();
    let find = |name: String| names.iter().find(|known| known.to_string() == name).map(|&name| name.clone());
    let layers = names.iter().filter_map(|name| Some(name.to_string().strip_suffix(".R")?.to_owned() + "."));
    let color = |layer: String| {
        ["R", "G", "B"].into_iter().map(|channel| find(format!("{layer}{channel}"))).collect()
    };
    let only = || (names.len() == 1).then(|| names[0].clone());
    [String::new()]
        .into_iter()
        .chain(layers.take(1))
        .find_map(color)
        .or_else(|| Some(vec![find("Y".into()).or_else(only)?]))
}

fn exr_fault(error: exr::error::Error) -> Cause {
    match error {
        exr::error::Error::NotSupported(_) => Cause::Unsupported(error.to_string()),
        _ => invalid!("the image is damaged ({error})"),
    }
}
