//! Panoramas that are made from a formula, measured or scaled.

use std::{f32::consts::PI, sync::Arc};

use glam::{DVec3, UVec2, Vec3};
use rayon::prelude::*;

use super::sky::{EnvironmentMap, Sky, texel_direction};
use crate::math::color::luminance;

impl EnvironmentMap {
    /// `radiance` is given unit directions.
    pub(crate) fn painted(size: UVec2, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let texels = (0..size.element_product() as usize).into_par_iter();
        Self {
            size,
            radiance: texels.map(|index| radiance(texel_direction(size, index)).max(Vec3::ZERO)).collect(),
        }
    }

    /// Towards its brightest texel.
    pub fn brightest_direction(&self) -> Vec3 {
        let levels = self.radiance.iter().map(|&texel| luminance(texel)).enumerate();
        texel_direction(self.size, levels.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index))
    }
}

impl Sky {
    /// The lux that it puts on open level ground, by channel.
    pub fn level_illuminance(&self) -> Vec3 {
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
    pub fn mapped(&self, change: impl Fn(Vec3, Vec3) -> Vec3 + Sync) -> Self {
        match self {
            Self::Uniform(radiance) => Self::Uniform(change(Vec3::Y, *radiance)),
            Self::Map(map) => {
                let texels = map.radiance.par_iter().enumerate();
                let changed =
                    |(index, &texel)| change(texel_direction(map.size, index), texel).min(Vec3::splat(1e30));
                Self::Map(Arc::new(EnvironmentMap {
                    size: map.size,
                    radiance: texels.map(changed).collect(),
                }))
            }
        }
    }

    /// With all its light multiplied.
    pub fn scaled(&self, factor: f32) -> Self {
        if factor == 1.0 { self.clone() } else { self.mapped(|_, radiance| radiance * factor) }
    }

    /// Scaled so that it puts `lux` on open level ground. A black sky stays black.
    pub fn at_level(&self, lux: f32) -> Self {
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
        assert!((lux(UVec2::new(64, 128), |way| Vec3::splat(way.y)) - 2.0 * PI / 3.0).abs() < 1e-3);
    }
}
