//! What every pass knows about the volume.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// See `shaders/lib/grid.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Grid {
    pub outer_origin: Vec3,
    pub outer_scale: f32,
    pub world_origin: Vec3,
    pub voxel_size: f32,
    pub sky_tint: Vec3,
    pub brick_scale: f32,
    pub brick_texel: Vec3,
    pub reach: f32,
    pub root_level: u32,
    pub region_level: u32,
    pub root_tile: u32,
    pub cascades: u32,
    pub light_count: u32,
    pub first_sky_light: u32,
    pub emitter_count: u32,
    pub emitter_weight: f32,
    pub last_bounce: u32,
    pub spread: f32,
    pub glossy_scale: f32,
    pub has_tint: u32,
    pub unused: [u32; 2],
    pub probe_size: f32,
    pub bounce_stride: u32,
}

/// The power of two that brings `brightest` near the top of half precision, which leaves eight
/// decades below it.
pub fn brick_scale(brightest: f32) -> f32 {
    const HEADROOM: f32 = 8192.0;
    (HEADROOM / brightest.clamp(1e-20, 1e30)).log2().floor().exp2()
}
