use std::path::Path;

use glam::Vec3;
use image::DynamicImage;

use super::{Cause, LoadError, files, textures::Image};
use crate::scene::EnvironmentMap;

/// Reads an equirectangular panorama from a Radiance `.hdr` or OpenEXR file, as cd/m².
pub fn load_sky(path: impl AsRef<Path>) -> Result<EnvironmentMap, LoadError> {
    let path = path.as_ref();
    read(path).map_err(|cause| LoadError::new(path, cause))
}

fn read(path: &Path) -> Result<EnvironmentMap, Cause> {
    let image = Image::open(&path.to_string_lossy(), files::read_content(path)?)?.decode()?;
    if !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return Err(Cause::Unsupported("a sky must be a Radiance .hdr or OpenEXR image".into()));
    }
    let image = image.into_rgb32f();
    let radiance = image.pixels().map(|pixel| Vec3::from(pixel.0)).collect();
    Ok(EnvironmentMap::new(image.dimensions().into(), radiance)?)
}
