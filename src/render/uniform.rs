//! The uniform that every pass reads.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3};

use super::{Exposure, Layer, RenderSettings, history::History, lens::Lens};
use crate::scene::Staging;

/// `shaders/render/frame.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Frame {
    pub clip_from_offset: Mat4,
    pub offset_from_clip: Mat4,
    pub previous_clip_from_clip: Mat4,
    pub previous_clip_from_offset: Mat4,
    pub eye: Vec3,
    pub is_parallel: u32,
    pub forward: Vec3,
    pub voxel_size: f32,
    pub size: UVec2,
    pub output_size: UVec2,
    pub jitter: Vec2,
    pub luminance_range: Vec2,
    pub noise: Vec2,
    pub weight: f32,
    pub split: f32,
    pub direct_share: f32,
    pub texture_bias: f32,
    pub adaptation: f32,
    pub fixed_exposure: f32,
    pub compensation: f32,
    pub tone_map: u32,
    pub texture_filter: u32,
    pub has_motion: u32,
}

impl Frame {
    pub(super) fn new(
        lens: &Lens,
        history: &History,
        settings: &RenderSettings,
        staging: Staging,
        seed: u32,
        has_motion: bool,
    ) -> Self {
        let layer = settings.layer;
        let clip_from_offset = lens.clip_from_offset();
        let previous = history.lens.as_ref().unwrap_or(lens);
        Self {
            clip_from_offset: clip_from_offset.as_mat4(),
            offset_from_clip: clip_from_offset.inverse().as_mat4(),
            previous_clip_from_clip: lens.reprojection(previous).as_mat4(),
            previous_clip_from_offset: previous.clip_from_offset_of(lens).as_mat4(),
            eye: lens.position().as_vec3(),
            is_parallel: lens.is_parallel.into(),
            forward: lens.forward(),
            voxel_size: lens.voxel_size() as f32,
            size: lens.size,
            output_size: lens.output_size,
            jitter: lens.pixel_jitter(),
            weight: history.weight(),
            noise: history.tap_noise(seed),
            split: match layer {
                Layer::Direct => f32::MAX,
                Layer::Final => settings.split.unwrap_or(0.0) * lens.size.x as f32,
                _ => 0.0,
            },
            direct_share: (layer != Layer::Indirect).into(),
            // Each of the jittered frames in the mean stands for its share of the pixel's area.
            texture_bias: if settings.antialiasing { 0.5 * history.weight().log2() } else { 0.0 },
            luminance_range: settings
                .heat_range()
                .map(|luminance| luminance.max(f32::MIN_POSITIVE).log2())
                .into(),
            adaptation: history.adaptation(),
            fixed_exposure: match settings.exposure {
                Exposure::Auto => 0.0,
                Exposure::Fixed(factor) => factor.max(f32::MIN_POSITIVE),
            },
            compensation: settings.compensation.exp2(),
            tone_map: settings.curve(staging) as u32,
            texture_filter: settings.texture_filter as u32,
            has_motion: has_motion.into(),
        }
    }
}
