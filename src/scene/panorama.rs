//! Panoramas that are made from a formula, measured or scaled.

use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

use glam::{DVec3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::sky::{EnvironmentMap, Sky};
use crate::math::color::luminance;

/// The unit direction of a texel's middle.
fn direction(size: UVec2, index: usize) -> Vec3 {
    let texel = UVec2::new(index as u32 % size.x, index as u32 / size.x);
    let place = (texel.as_vec2() + 0.5) / size.as_vec2();
    let (around, down) = (Vec2::from_angle((place.x - 0.5) * TAU), Vec2::from_angle(place.y * PI));
    Vec3::new(around.y * down.y, down.x, -around.x * down.y)
}

impl EnvironmentMap {
    /// `radiance` is given unit directions.
    pub(crate) fn painted(size: UVec2, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let texels = (0..size.element_product() as usize).into_par_iter();
        Self {
            size,
            radiance: texels.map(|index| radiance(direction(size, index)).max(Vec3::ZERO)).collect(),
        }
    }

    pub(crate) fn brightest_direction(&self) -> Vec3 {
        let levels = self.radiance.iter().map(|&texel| luminance(texel)).enumerate();
        direction(self.size, levels.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index))
    }
}

impl Sky {
    /// The lux that it puts on open level ground, by channel.
    pub(crate) fn level_illuminance(&self) -> Vec3 {
        let map = match self {
            Self::Uniform(radiance) => return *radiance * PI,
            Self::Map(map) => map,
        };
        // The cosine's integral from the zenith down to a row's edge is π sin².
        let above = |edge: u32| {
            (std::f64::consts::PI * (f64::from(edge) / f64::from(map.size.y)).min(0.5)).sin().powi(2)
        };
        let rows = map.radiance.chunks(map.size.x as usize).zip(0..map.size.y.div_ceil(2)).map(|(row, y)| {
            row.iter().map(|texel| texel.as_dvec3()).sum::<DVec3>() * (above(y + 1) - above(y))
        });
        (rows.sum::<DVec3>() / f64::from(map.size.x)).as_vec3() * PI
    }

    /// With `change` made to the radiance of each direction. An even sky is asked for the zenith.
    pub(crate) fn mapped(&self, change: impl Fn(Vec3, Vec3) -> Vec3 + Sync) -> Self {
        match self {
            Self::Uniform(radiance) => Self::Uniform(change(Vec3::Y, *radiance)),
            Self::Map(map) => {
                let texels = map.radiance.par_iter().enumerate();
                let changed =
                    |(index, &texel)| change(direction(map.size, index), texel).min(Vec3::splat(1e30));
                Self::Map(Arc::new(EnvironmentMap {
                    size: map.size,
                    radiance: texels.map(changed).collect(),
                }))
            }
        }
    }

    pub(crate) fn scaled(&self, factor: f32) -> Self {
        if factor == 1.0 { self.clone() } else { self.mapped(|_, radiance| radiance * factor) }
    }

    /// Scaled so that it puts `lux` on open level ground. A black sky stays black.
    pub(crate) fn at_level(&self, lux: f32) -> Self {
        self.scaled(
            Some(lux / luminance(self.level_illuminance()))
                .filter(|factor| factor.is_finite())
                .unwrap_or(1.0),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn level_ground_gets_the_cosine_s_integral() {
        let lux = |size, radiance: fn(Vec3) -> Vec3| {
            Sky::Map(EnvironmentMap::painted(size, radiance).into()).level_illuminance().y
        };
        for size in [UVec2::ONE, UVec2::new(7, 5), UVec2::new(64, 32)] {
            assert!((lux(size, |_| Vec3::ONE) - PI).abs() < 1e-5, "{size}");
        }
        assert!((lux(UVec2::new(64, 128), |way| Vec3::splat(way.y)) - TAU / 3.0).abs() < 1e-3);
    }
}
