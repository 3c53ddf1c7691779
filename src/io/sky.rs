//! Panoramas, from Radiance and OpenEXR files.

use std::{io::Cursor, path::Path};

use exr::{
    meta::header::Header,
    prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Text, Vec2},
};
use glam::{UVec2, Vec3};
use image::{DynamicImage, ImageDecoder, codecs::hdr::HdrDecoder};

use super::{
    Cause, LoadError,
    error::invalid,
    files,
    textures::{check_size, image_fault},
};
use crate::scene::EnvironmentMap;

type Picture = (UVec2, Vec<[f32; 3]>);

/// Reads an equirectangular panorama from a Radiance `.hdr` or OpenEXR file, as cd/m².
pub fn load_sky(path: impl AsRef<Path>) -> Result<EnvironmentMap, LoadError> {
    let path = path.as_ref();
    read(path).map_err(|cause| LoadError::new(path, cause))
}

fn read(path: &Path) -> Result<EnvironmentMap, Cause> {
    let bytes = files::read_content(path)?;
    let (size, pixels) = match bytes[..] {
        // Any program's name may follow: RADIANCE, RGBE and others.
        [b'#', b'?', ..] => radiance(&bytes)?,
        [0x76, 0x2f, 0x31, 0x01, ..] => open_exr(&bytes)?,
        _ => return Err(Cause::Unsupported("a sky must be a Radiance .hdr or OpenEXR image".into())),
    };
    // An infinite texel is a sun that overflowed, so it is at least as bright as any other.
    let finite = pixels.as_flattened().iter().copied().filter(|value| value.is_finite());
    let brightest = finite.fold(half::f16::MAX.to_f32(), f32::max);
    let mend = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(0.0, brightest) };
    Ok(EnvironmentMap::new(size, pixels.into_iter().map(|pixel| Vec3::from(pixel.map(mend))).collect())?)
}

fn radiance(bytes: &[u8]) -> Result<Picture, Cause> {
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(image_fault)?;
    let size = UVec2::from(decoder.dimensions());
    check_size(size)?;
    let image = DynamicImage::from_decoder(decoder).map_err(image_fault)?.into_rgb32f();
    Ok((size, image.as_chunks().0.to_vec()))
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
    Ok((size, pixels))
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
