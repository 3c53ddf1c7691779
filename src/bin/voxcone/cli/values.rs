//! Parsers of option values. clap puts the option's name and value before their messages.

use std::path::{Path, PathBuf};

use glam::{DVec3, UVec2, Vec3};
use voxcone::scene::{KELVINS, Light};

pub use crate::document::settings::{option::numbers, text::number};
use crate::document::{AreaLight, LightEdit, View};

/// The longest side of an image or window, in pixels.
const MAX_SIDE: u32 = 16384;

/// What `--sky` names.
#[derive(Clone, Debug, PartialEq)]
pub enum SkySource {
    Uniform(Vec3),
    File(PathBuf),
}

/// `X,Y,Z`.
pub fn point(text: &str) -> Result<DVec3, String> {
    numbers(text).map(DVec3::from)
}

/// A moment of an animation.
pub fn seconds(text: &str) -> Result<f32, String> {
    number(text).map(|seconds| seconds as f32)
}

/// Any angle, less its whole turns.
pub fn degrees(text: &str) -> Result<f32, String> {
    number(text).map(|degrees| (degrees % 360.0) as f32)
}

/// A sun's angular diameter.
pub fn sun_size(text: &str) -> Result<f32, String> {
    let degrees = Some(number(text)? as f32).filter(|degrees| (0.0..=90.0).contains(degrees));
    degrees.ok_or("the angle must be from 0 to 90 degrees".into())
}

pub fn radius(text: &str) -> Result<f32, String> {
    Some(number(text)? as f32).filter(|&radius| radius >= 0.0).ok_or("the radius must not be negative".into())
}

/// A field of view in degrees, as radians.
pub fn field_of_view(text: &str) -> Result<f32, String> {
    let degrees = number(text)?;
    if !View::FOVS.contains(&degrees) {
        return Err(format!("the angle must be from {} to {} degrees", View::FOVS.start(), View::FOVS.end()));
    }
    Ok(degrees.to_radians() as f32)
}

/// `WxH`, in pixels.
pub fn size(text: &str) -> Result<UVec2, String> {
    let sides = text.split_once(['x', 'X', '×']).map(|(w, h)| (w.parse::<u64>(), h.parse::<u64>()));
    let Some((Ok(width), Ok(height))) = sides else {
        return Err("expected a width and a height, such as 1280x720".into());
    };
    if ![width, height].iter().all(|side| (1..=MAX_SIDE.into()).contains(side)) {
        return Err(format!("each side must be from 1 to {MAX_SIDE} pixels"));
    }
    Ok(UVec2::new(width as u32, height as u32))
}

/// `X,Y,Z,LUX`.
pub fn sun(text: &str) -> Result<Light, String> {
    let [x, y, z, lux] = numbers(text)?;
    let towards = direction([x, y, z])?;
    if lux < 0.0 {
        return Err("the illuminance must not be negative".into());
    }
    Ok(with!(Light { name: "Sun".into(), ..Light::sun(towards.as_vec3(), lux as f32) }))
}

/// `N` numbers, and then a light's lumens and perhaps its kelvin.
fn rated<const N: usize>(text: &str) -> Result<([f64; N], f32, Option<f32>), String> {
    let values = text.split(',').map(number).collect::<Result<Vec<_>, _>>()?;
    let (first, lumens, kelvin) = match values.split_first_chunk() {
        Some((&first, &[lumens])) => (first, lumens as f32, None),
        Some((&first, &[lumens, kelvin])) => (first, lumens as f32, Some(kelvin as f32)),
        _ => {
            return Err(format!(
                "expected {} or {} numbers with commas between them, found {}",
                N + 1,
                N + 2,
                values.len()
            ));
        }
    };
    if lumens < 0.0 {
        Err("the lumens must not be negative".into())
    } else if kelvin.is_some_and(|kelvin| !KELVINS.contains(&kelvin)) {
        Err(format!("the kelvin must be from {} to {}", KELVINS.start(), KELVINS.end()))
    } else {
        Ok((first, lumens, kelvin))
    }
}

fn direction(way: [f64; 3]) -> Result<DVec3, &'static str> {
    DVec3::from(way).try_normalize().ok_or("the direction must not be zero")
}

/// `X,Y,Z,LM[,K]`.
pub fn lamp(text: &str) -> Result<LightEdit, String> {
    let (position, lumens, kelvin) = rated(text)?;
    let light = with!(Light { name: "Lamp".into(), ..Light::point(position.into(), 1.0) });
    Ok(LightEdit { intensity: None, lumens: Some(lumens), kelvin, ..LightEdit::from(&light) })
}

/// `X,Y,Z,DX,DY,DZ,DEG,LM[,K]`.
pub fn spot(text: &str) -> Result<LightEdit, String> {
    /// Of the angle, within which it has its full strength.
    const INNER_SHARE: f32 = 2.0 / 3.0;
    let ([x, y, z, dx, dy, dz, degrees], lumens, kelvin) = rated(text)?;
    if !(0.1..=180.0).contains(&degrees) {
        return Err("the cone's full angle must be from 0.1 to 180 degrees".into());
    }
    let (way, outer) = (direction([dx, dy, dz])?.as_vec3(), 0.5 * degrees.to_radians() as f32);
    let light = with!(Light {
        name: "Spot".into(),
        ..Light::spot(DVec3::new(x, y, z), way, 1.0, INNER_SHARE * outer, outer)
    });
    Ok(LightEdit { intensity: None, lumens: Some(lumens), kelvin, ..LightEdit::from(&light) })
}

/// `X,Y,Z,DX,DY,DZ,W,H,LM[,K]`.
pub fn area_light(text: &str) -> Result<AreaLight, String> {
    let ([x, y, z, dx, dy, dz, width, height], lumens, kelvin) = rated(text)?;
    let (position, direction, size) =
        (DVec3::new(x, y, z), direction([dx, dy, dz])?, [scale(width)?, scale(height)?]);
    Ok(AreaLight {
        name: "Area light".into(),
        position,
        direction,
        size,
        lumens,
        kelvin,
        ..AreaLight::default()
    })
}

pub fn scale(size: f64) -> Result<f64, String> {
    use crate::document::placement::SCALES;
    if SCALES.contains(&size) {
        Ok(size)
    } else {
        Err(format!("a size must be from {:e} to {:e}", SCALES.start(), SCALES.end()))
    }
}

/// `R,G,B`, or the name of a file. A file is told by its extension, so that a slip in the numbers
/// is reported as one.
pub fn sky(value: PathBuf) -> Result<SkySource, String> {
    if has_lettered_extension(&value) {
        return Ok(SkySource::File(value));
    }
    let radiance = point(&value.to_string_lossy())?;
    if radiance.min_element() < 0.0 {
        return Err("radiance must not be negative".into());
    }
    Ok(SkySource::Uniform(radiance.as_vec3()))
}

/// Whether it looks like a command, and not like a scene or an option.
pub fn is_bare_word(path: &Path) -> bool {
    let fits = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    path.to_str().is_some_and(|word| word.starts_with(char::is_alphabetic) && word.chars().all(fits))
        && !path.exists()
}

fn has_lettered_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic))
        && !path.as_os_str().as_encoded_bytes().ends_with(b".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_may_be_negative_spaced_or_scientific() {
        assert_eq!(point("-1, 2.5,3e2"), Ok(DVec3::new(-1.0, 2.5, 300.0)));
    }

    #[test]
    fn points_need_three_finite_numbers() {
        for text in ["", "1,2", "1,2,3,4", "1,,3", "nan,0,0", "0,inf,0", "1e300,0,0", "a,b,c"] {
            assert!(point(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_stay_within_the_limit() {
        assert_eq!(size("16384X1"), Ok(UVec2::new(16384, 1)));
        for text in ["0x10", "16385x10", "10x4294967297", "-4x4", "640", "640x", "1.5x2"] {
            assert!(size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_sun_points_away_from_its_direction_whatever_the_length() {
        for text in ["0,5,0,100", "0,1e-60,0,100"] {
            let light = sun(text).unwrap();
            assert_eq!((light.direction, light.intensity), (Vec3::NEG_Y, 100.0));
        }
        assert!(sun("0,0,0,100").is_err() && sun("0,1,0,-1").is_err());
    }

    #[test]
    fn a_sky_is_a_colour_or_a_file() {
        assert_eq!(sky("0.5,1,2.".into()), Ok(SkySource::Uniform(Vec3::new(0.5, 1.0, 2.0))));
        assert_eq!(sky("1,2,3.hdr".into()), Ok(SkySource::File("1,2,3.hdr".into())));
        assert!(sky("1,2".into()).is_err() && sky("-1,0,0".into()).is_err());
    }
}
