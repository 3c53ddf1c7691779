use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::SceneError;

/// Radiance that arrives from outside the scene, in cd/m².
#[derive(Clone, Debug)]
pub enum Sky {
    /// The same from every direction.
    Uniform(Vec3),
    /// A panorama.
    Map(Arc<EnvironmentMap>),
}

impl Default for Sky {
    fn default() -> Self {
        Self::Uniform(Vec3::ZERO)
    }
}

impl Sky {
    /// The mean of about a thousand texels.
    pub(crate) fn typical_radiance(&self) -> Vec3 {
        match self {
            Self::Uniform(radiance) => *radiance,
            Self::Map(map) => {
                let samples = map.radiance.iter().step_by(map.radiance.len() / 1021 + 1);
                samples.clone().sum::<Vec3>() / samples.len() as f32
            }
        }
    }
}

/// Maps are equal when they are shared, which is cheap enough to ask every frame.
impl PartialEq for Sky {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Uniform(a), Self::Uniform(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// An equirectangular panorama: +Y is the top row, and −Z the middle column with +X to its right.
#[derive(Clone)]
pub struct EnvironmentMap {
    pub(crate) size: UVec2,
    pub(crate) radiance: Vec<Vec3>,
}

impl std::fmt::Debug for EnvironmentMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "EnvironmentMap({})", self.size)
    }
}

/// The unit direction of a texel's middle.
pub(crate) fn texel_direction(size: UVec2, index: usize) -> Vec3 {
    let texel = UVec2::new(index as u32 % size.x, index as u32 / size.x);
    let place = (texel.as_vec2() + 0.5) / size.as_vec2();
    let (around, down) = (Vec2::from_angle((place.x - 0.5) * TAU), Vec2::from_angle(place.y * PI));
    Vec3::new(around.y * down.y, down.x, -around.x * down.y)
}

impl EnvironmentMap {
    /// By what share of its own light an `earlier` panorama differs from it, up to 1.
    pub(crate) fn change_since(&self, earlier: &Self) -> f32 {
        if self.size != earlier.size {
            return 1.0;
        }
        let pairs = self.radiance.iter().zip(&earlier.radiance);
        let sums = pairs.map(|(&new, &old)| Vec2::new((new - old).abs().element_sum(), new.element_sum()));
        let sum: glam::DVec2 = sums.map(|sums| sums.as_dvec2()).sum();
        ((sum.x / sum.y) as f32).min(1.0)
    }

    /// Takes `radiance` row by row from the top left. Negative and non-finite values become 0.
    pub fn new(size: UVec2, mut radiance: Vec<Vec3>) -> Result<Self, SceneError> {
        let expected = size.x as usize * size.y as usize;
        if expected == 0 {
            return Err(SceneError::EmptyImage);
        }
        if radiance.len() != expected {
            return Err(SceneError::WrongLength { what: "pixels", expected, found: radiance.len() });
        }
        for pixel in &mut radiance {
            *pixel = if pixel.is_finite() { pixel.max(Vec3::ZERO) } else { Vec3::ZERO };
        }
        Ok(Self { size, radiance })
    }

    /// Its texels in cd/m², row by row from the zenith.
    pub fn radiance(&self) -> &[Vec3] {
        &self.radiance
    }

    /// The panorama turned about +Y, anticlockwise seen from above: 90° takes what lay towards −Z to
    /// −X. A texel that lands between two columns is shared by them, so each row keeps its light.
    #[must_use]
    pub fn rotated(&self, degrees: f32) -> Self {
        let width = self.size.x as usize;
        let turns = if degrees.is_finite() { (f64::from(degrees) / 360.0).rem_euclid(1.0) } else { 0.0 };
        let shift = turns * width as f64;
        let (whole, part) = (shift as usize, shift.fract() as f32);
        let radiance = self.radiance.par_chunks(width).flat_map_iter(|row| {
            (whole..whole + width).map(move |x| row[x % width].lerp(row[(x + 1) % width], part))
        });
        Self { size: self.size, radiance: radiance.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panorama_turns_to_the_left_and_keeps_its_light() {
        let row = [0.0, 0.0, 8.0, 0.0].map(Vec3::splat);
        let map = EnvironmentMap::new(UVec2::new(4, 2), row.repeat(2)).unwrap();
        for (degrees, expected) in [
            (0.0, [0.0, 0.0, 8.0, 0.0]),
            (90.0, [0.0, 8.0, 0.0, 0.0]),
            (-450.0, [0.0, 0.0, 0.0, 8.0]),
            (202.5, [6.0, 0.0, 0.0, 2.0]),
        ] {
            assert_eq!(map.rotated(degrees).radiance, expected.map(Vec3::splat).repeat(2), "{degrees}");
        }
    }
}
