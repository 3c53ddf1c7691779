use std::sync::Arc;

use glam::{UVec2, Vec3};

use super::SceneError;

/// Radiance that arrives from outside the scene, in cd/m².
#[derive(Clone, Debug)]
#[non_exhaustive]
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

impl EnvironmentMap {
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
}
