use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::pool::Pool;

/// How a light's rays leave it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum LightKind {
    /// Parallel, from infinitely far away.
    Directional,
    /// Evenly in all directions.
    Point,
    /// In a cone that fades between two half-angles, in radians.
    Spot {
        /// Full strength up to here.
        inner: f32,
        /// Dark from here.
        outer: f32,
    },
}

/// A light as in `KHR_lights_punctual`. Every light casts shadows, which its size makes soft.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Shown in panels and written to files.
    pub name: String,
    /// How its rays leave it.
    pub kind: LightKind,
    /// Where a point or spot light is.
    pub position: DVec3,
    /// The way a directional or spot light shines.
    pub direction: Vec3,
    /// Linear colour; multiplies the intensity.
    pub color: Vec3,
    /// Lux for a directional light, candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light has faded out.
    pub range: Option<f32>,
    /// A directional light's width, in radians. The default is the sun's.
    pub angular_diameter: f32,
    /// A point or spot light is a ball of this radius.
    pub radius: f32,
    /// A light that is off costs nothing.
    pub enabled: bool,
}

/// More suns, or more lamps, shine than a scene may have.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{found} lights are switched on, and the limit is {limit}")]
pub struct TooManyLights {
    /// How many the scene has.
    pub found: usize,
    /// How many it may have.
    pub limit: usize,
}

impl Pool<Light> {
    /// Fails if too many suns or lamps shine. The volume and the path tracer both check this first.
    pub(crate) fn check_limits(&self) -> Result<(), TooManyLights> {
        for (is_lamp, limit) in [(false, Light::MOST_SUNS), (true, Light::MOST_LAMPS)] {
            if self.len() > limit {
                let found =
                    self.iter().filter(|(_, light)| light.is_lamp() == is_lamp && light.shines()).count();
                if found > limit {
                    return Err(TooManyLights { found, limit });
                }
            }
        }
        Ok(())
    }
}

impl Light {
    /// Suns that can shine at once. Each has shadow maps, beside those of the eight lamps that matter most.
    pub(crate) const MOST_SUNS: usize = 248;
    /// Lamps that can shine at once. Their tree then fits a buffer of WebGPU's default size.
    pub(crate) const MOST_LAMPS: usize = 1_000_000;
    /// The sun's angular diameter, in radians.
    pub const SUN_DIAMETER: f32 = 0.53f32.to_radians();

    /// A lamp's radius, or a sun's at unit distance.
    pub(crate) fn half_size(&self) -> f32 {
        let size = if self.is_lamp() { self.radius } else { (0.5 * self.angular_diameter).min(1.0).tan() };
        // `max` also turns NaN into 0.
        size.max(0.0)
    }

    /// A white directional light that comes from `towards`.
    pub fn sun(towards: Vec3, lux: f32) -> Self {
        Self {
            kind: LightKind::Directional,
            direction: -towards.normalize_or(Vec3::Y),
            ..Self::point(DVec3::ZERO, lux)
        }
    }

    /// A white point light.
    pub fn point(position: DVec3, candela: f32) -> Self {
        Self {
            name: String::new(),
            kind: LightKind::Point,
            position,
            direction: Vec3::NEG_Y,
            color: Vec3::ONE,
            intensity: candela,
            range: None,
            angular_diameter: Self::SUN_DIAMETER,
            radius: 0.0,
            enabled: true,
        }
    }

    /// Whether it is on, and gives any light.
    pub fn shines(&self) -> bool {
        let color = self.color * self.intensity;
        self.enabled && color.is_finite() && color.max_element() > 0.0 && self.position.is_finite()
    }

    /// Whether it is a point or spot light.
    pub fn is_lamp(&self) -> bool {
        self.kind != LightKind::Directional
    }

    /// A white spot light, with half-angles in radians.
    pub fn spot(position: DVec3, direction: Vec3, candela: f32, inner: f32, outer: f32) -> Self {
        Self { kind: LightKind::Spot { inner, outer }, direction, ..Self::point(position, candela) }
    }
}
