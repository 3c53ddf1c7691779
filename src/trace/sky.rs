//! Light from outside the scene, as a panorama. An even sky is one texel.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use super::distribution::Distribution;
use crate::{math::Random, scene::Sky};

pub struct Panorama<'a> {
    size: UVec2,
    radiance: &'a [Vec3],
    texels: Distribution,
}

impl<'a> Panorama<'a> {
    pub fn new(sky: &'a Sky) -> Self {
        let (size, radiance) = match sky {
            Sky::Uniform(radiance) => (UVec2::ONE, std::slice::from_ref(radiance)),
            Sky::Map(map) => (map.size, &map.radiance[..]),
        };
        let power = |(texel, index): (&Vec3, u32)| texel.as_dvec3().element_sum() * solid_angle(size, index);
        Self { size, radiance, texels: Distribution::new(radiance.iter().zip(0..).map(power)) }
    }

    /// The radiance from a direction, and the density with which [`Self::sample`] draws it.
    pub fn light(&self, direction: Vec3) -> (Vec3, f32) {
        let texel = self.place(direction).as_uvec2().min(self.size - 1);
        let index = texel.y * self.size.x + texel.x;
        let density = self.texels.chance(index as usize) / solid_angle(self.size, index);
        (self.radiance[index as usize], density as f32)
    }

    /// As the eye sees it, smooth between the texels.
    pub fn backdrop(&self, direction: Vec3) -> Vec3 {
        let (place, size) = (self.place(direction) - 0.5, self.size.as_ivec2());
        let (corner, weight) = (place.floor().as_ivec2(), place - place.floor());
        let at =
            |x: i32, y: i32| self.radiance[(y.clamp(0, size.y - 1) * size.x + x.rem_euclid(size.x)) as usize];
        let row = |y: i32| at(corner.x, y).lerp(at(corner.x + 1, y), weight.x);
        row(corner.y).lerp(row(corner.y + 1), weight.y)
    }

    /// A direction, drawn in proportion to its radiance.
    pub fn sample(&self, random: &mut Random) -> Option<Vec3> {
        let index = self.texels.sample(random)? as u32;
        let (top, bottom) = row_heights(self.size, index);
        let height = top + (bottom - top) * f64::from(random.unit());
        let turns = ((index % self.size.x) as f32 + random.unit()) / self.size.x as f32 - 0.5;
        let level = Vec2::from_angle(turns * TAU) * (1.0 - height * height).max(0.0).sqrt() as f32;
        Some(Vec3::new(level.y, height as f32, -level.x))
    }

    /// In texels.
    fn place(&self, direction: Vec3) -> Vec2 {
        let down = direction.x.hypot(direction.z).atan2(direction.y) / PI;
        Vec2::new(0.5 + direction.x.atan2(-direction.z) / TAU, down) * self.size.as_vec2()
    }
}

/// The y of unit directions at a texel's upper and lower edge.
fn row_heights(size: UVec2, index: u32) -> (f64, f64) {
    let height = |edge: u32| (f64::from(edge) / f64::from(size.y) * std::f64::consts::PI).cos();
    (height(index / size.x), height(index / size.x + 1))
}

fn solid_angle(size: UVec2, index: u32) -> f64 {
    let (top, bottom) = row_heights(size, index);
    (top - bottom) * std::f64::consts::TAU / f64::from(size.x)
}
