//! The sky as cones need it. A sun in a panorama is far too small for them to find, so it is taken
//! out and becomes a directional light with a shadow map.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use crate::{
    math::color::luminance,
    scene::{EnvironmentMap, Light, Sky, texel_direction},
};

/// The greatest size of the panorama that the eye sees, that is searched for suns, and that cones see.
const PICTURE_SIZE: UVec2 = UVec2::new(4096, 2048);
const SEARCH_SIZE: UVec2 = UVec2::new(1024, 512);
const GLOW_SIZE: UVec2 = UVec2::new(256, 128);
const MAX_SUNS: usize = 4;
/// A sun and its glare lie within 4° of its brightest texel.
pub const SUN_COSINE: f32 = 0.997_564;
/// A sun is what rises above this many times the mean of the rest of the sky…
const SUN_CONTRAST: f32 = 8.0;
/// …if that is at least this share of all the sky's light.
const SUN_SHARE: f32 = 0.03;

#[derive(Clone)]
pub struct Panorama {
    pub size: UVec2,
    pub radiance: Vec<Vec3>,
}

impl Panorama {
    /// `source` at no more than `most`, by the mean of the texels that each new one covers.
    fn reduced(size: UVec2, radiance: &[Vec3], most: UVec2) -> Self {
        // A width of 1 means a uniform sky to the shaders.
        let new_size = size.min(most).max(UVec2::new(2, 1));
        let covered = |at: u32, old: u32, new: u32| {
            let [first, end] =
                [at, at + 1].map(|at| (u64::from(at) * u64::from(old) / u64::from(new)) as usize);
            first..end.max(first + 1)
        };
        let radiance = (0..new_size.element_product()).map(|index| {
            let columns = covered(index % new_size.x, size.x, new_size.x);
            let rows = covered(index / new_size.x, size.y, new_size.y);
            let count = (columns.len() * rows.len()) as f32;
            rows.flat_map(|y| &radiance[y * size.x as usize..][columns.clone()])
                .map(|texel| texel / count)
                .sum()
        });
        Self { size: new_size, radiance: radiance.collect() }
    }

    /// A texel's direction and solid angle.
    fn patch(&self, index: usize) -> (Vec3, f32) {
        let (direction, extent) =
            (texel_direction(self.size, index), Vec2::new(TAU, PI) / self.size.as_vec2());
        (direction, extent.x * 2.0 * direction.with_y(0.0).length() * (extent.y * 0.5).sin())
    }

    fn take_sun(&mut self, patches: &[(Vec3, f32)]) -> Option<Light> {
        let texels = || self.radiance.iter().map(|&radiance| luminance(radiance)).zip(patches);
        let (_, &(peak, _)) = texels().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let is_near = |direction: Vec3| direction.dot(peak) > SUN_COSINE;
        let flux = |near: bool| {
            let part = texels().filter(|(_, patch)| is_near(patch.0) == near);
            part.map(|(luminance, patch)| f64::from(luminance * patch.1)).sum::<f64>() as f32
        };
        let (near, rest) = (flux(true), flux(false));
        let level = SUN_CONTRAST * rest / (2.0 * TAU);
        let excess =
            |radiance: Vec3| radiance * (1.0 - level / luminance(radiance).max(f32::MIN_POSITIVE)).max(0.0);
        let sun = || self.radiance.iter().zip(patches).filter(|(_, patch)| is_near(patch.0));
        let illuminance: Vec3 = sun().map(|(&radiance, patch)| excess(radiance) * patch.1).sum();
        if luminance(illuminance) <= SUN_SHARE * (near + rest) {
            return None;
        }
        let towards: Vec3 =
            sun().map(|(&radiance, patch)| patch.0 * luminance(excess(radiance)) * patch.1).sum();
        let taken = self.radiance.iter_mut().zip(patches).filter(|(_, patch)| is_near(patch.0));
        taken.for_each(|(radiance, _)| *radiance -= excess(*radiance));
        Some(Light { color: illuminance, ..Light::sun(towards / luminance(illuminance), 1.0) })
    }
}

/// A sky, divided into suns and the rest.
pub struct SkyLight {
    pub suns: Vec<Light>,
    /// Multiplies both panoramas.
    pub tint: Vec3,
    /// The greatest radiance that a cone can see.
    pub brightest: f32,
    /// As the eye sees it, and as cones do.
    pub picture: Panorama,
    pub glow: Panorama,
}

impl SkyLight {
    pub fn new(sky: &Sky) -> Self {
        match sky {
            Sky::Uniform(radiance) => {
                let white = Panorama { size: UVec2::ONE, radiance: vec![Vec3::ONE] };
                let tint = if radiance.is_finite() { radiance.max(Vec3::ZERO) } else { Vec3::ZERO };
                Self {
                    suns: Vec::new(),
                    tint,
                    brightest: tint.max_element(),
                    picture: white.clone(),
                    glow: white,
                }
            }
            Sky::Map(map) => Self::of_map(map),
        }
    }

    fn of_map(map: &EnvironmentMap) -> Self {
        let picture = Panorama::reduced(map.size, &map.radiance, PICTURE_SIZE);
        let mut rest = Panorama::reduced(picture.size, &picture.radiance, SEARCH_SIZE);
        let patches: Vec<_> = (0..rest.radiance.len()).map(|index| rest.patch(index)).collect();
        let suns = std::iter::from_fn(|| rest.take_sun(&patches)).take(MAX_SUNS).collect();
        let glow = Panorama::reduced(rest.size, &rest.radiance, GLOW_SIZE);
        let brightest = glow.radiance.iter().map(|texel| texel.max_element()).fold(0.0, f32::max);
        Self { suns, tint: Vec3::ONE, brightest, picture, glow }
    }

    pub fn bytes(&self) -> u64 {
        4 * (self.picture.radiance.len() + self.glow.radiance.len()) as u64
    }
}
