//! A picture before it is developed.

use glam::{UVec2, Vec3};

use crate::{render::RenderSettings, scene::Staging};

#[derive(Clone, Copy, Debug, Default)]
pub struct Pixel {
    /// The layer's value.
    pub shown: Vec3,
    /// Added after exposure.
    pub unlit: Vec3,
    /// The luminance of all light, so that the layers share one exposure.
    pub metered: f32,
    /// The share of it that shows the backdrop or the ground.
    pub paper: f32,
    /// 1 over the distance along the view axis of the opaque surface at its centre, or 0 if there is none.
    pub nearness: f32,
    /// That surface's, if it neither glows nor is metal.
    pub albedo: Vec3,
}

pub struct Negative<'a> {
    pub size: UVec2,
    pub pixels: &'a [Pixel],
    pub settings: &'a RenderSettings,
    pub staging: Staging,
    /// As [`RenderSettings::blur`] gives it.
    pub blur: f32,
    /// Whether its left edge goes on from its right.
    pub wraps: bool,
}
