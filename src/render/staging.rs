//! The uniform that tells what stands behind and under the subject.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, Vec3};

use super::settings::{Layer, RenderSettings};
use crate::{math::color::luminance, scene::Staging};

/// `shaders/render/staging.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Stage {
    backdrop: Vec3,
    has_backdrop: u32,
    ground_height: f32,
    ground_luminance: f32,
    cut: u32,
    background_weight: f32,
    white: Vec3,
    meters_paper: u32,
}

/// What a cut-out picture holds.
pub(super) const CUT_LIGHT: u32 = 1;
pub(super) const CUT_ALPHA: u32 = 2;

impl Stage {
    /// `eye` is in grid space.
    pub fn new(staging: Staging, settings: &RenderSettings, grid_from_world: DAffine3, eye: DVec3) -> Self {
        let cut = if settings.layer == Layer::Alpha {
            CUT_ALPHA
        } else if settings.transparent {
            CUT_LIGHT
        } else {
            0
        };
        let (backdrop, ground) =
            (staging.backdrop, staging.ground.filter(|_| cut > 0 || staging.backdrop.is_some()));
        let above_eye = |height: f64| (grid_from_world.transform_point3(DVec3::Y * height) - eye).y as f32;
        Self {
            backdrop: backdrop.unwrap_or_default(),
            has_backdrop: backdrop.is_some().into(),
            ground_height: ground.map_or(0.0, |ground| above_eye(ground.height)),
            ground_luminance: ground.map_or(-1.0, |ground| luminance(ground.radiance)),
            cut,
            background_weight: settings.metering.background_weight(),
            white: staging.white,
            meters_paper: settings.meters_paper(staging).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Stage;
    use crate::{gpu::testing::assert_same_layout, render::shaders};

    #[test]
    fn the_stage_has_one_layout_in_rust_and_wgsl() {
        assert_same_layout!(
            shaders::library().source("render/staging"),
            Stage {
                backdrop,
                has_backdrop,
                ground_height,
                ground_luminance,
                cut,
                background_weight,
                white,
                meters_paper,
            }
        );
    }
}
