//! The embeddable core: bounced light for any wgpu renderer.
#![allow(unused, missing_docs)]

mod error;
mod settings;

use std::{ops::ControlFlow, time::Duration};

use glam::{DAffine3, DVec3, Mat4, UVec2, Vec3};

pub use crate::{gpu::Recorder, voxelize::Coverage};
use crate::scene::{Bounds, Scene};
pub use error::{Shortage, VolumeError};
pub use settings::{ConeMode, Cones, Quality, VoxelSettings};

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    pub voxels: u64,
    pub nodes: u64,
    pub bricks: u64,
    pub gpu_bytes: u64,
    /// A leaf's side, in scene units.
    pub voxel_size: f64,
    /// The cube that the fine voxels cover.
    pub bounds: Bounds,
    pub build_time: Duration,
}

/// An octree on the CPU. `Send`, needs no GPU; cloning copies it.
#[derive(Clone, Debug)]
pub struct Voxels;

/// A cube of the octree. Leaves are level 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cube {
    pub level: u32,
    pub bounds: Bounds,
}

impl Voxels {
    pub fn build(scene: &Scene, settings: &VoxelSettings) -> Result<Self, VolumeError> { unimplemented!() }
    /// Refuses early what `limits` would not hold. `progress` gets the share done, and may cancel.
    pub fn build_for(scene: &Scene, settings: &VoxelSettings, limits: Option<&wgpu::Limits>, progress: impl FnMut(f32) -> ControlFlow<()>) -> Result<Self, VolumeError> { unimplemented!() }
    pub fn statistics(&self) -> Statistics { unimplemented!() }
    pub fn settings(&self) -> &VoxelSettings { unimplemented!() }
    /// The occupied nodes of a level.
    pub(crate) fn nodes_at(&self, level: u32) -> Vec<Cube> { unimplemented!() }
    /// Where a cone from a surface ends (distance in scene units) and the node whose light it reads.
    pub(crate) fn follow_cone(&self, point: DVec3, normal: Vec3, direction: Vec3, aperture_degrees: f32) -> Option<(f64, Cube)> { unimplemented!() }
}

/// The device, queue and pipelines. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Tracer;

impl Tracer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self { unimplemented!() }
    pub fn device(&self) -> &wgpu::Device { unimplemented!() }
    pub fn queue(&self) -> &wgpu::Queue { unimplemented!() }
    /// WGSL to put before a shader of your own, with its resources in `group`. Points are in the
    /// volume's grid space (`Volume::grid_from_world`, axes as the world's); light is in real units.
    ///
    /// ```wgsl
    /// fn voxcone_grid_point(world: vec3f) -> vec3f
    /// fn voxcone_light_count() -> u32
    /// // Shadowed. `normal` is the geometric normal on the viewer's side. Returns
    /// // struct voxcone_Incidence { towards: vec3f, illuminance: vec3f } (before the cosine).
    /// fn voxcone_direct(light: u32, point: vec3f, normal: vec3f) -> voxcone_Incidence
    /// // Lights from this index up to voxcone_light_count() were taken out of the sky map, and count as indirect.
    /// fn voxcone_first_sky_light() -> u32
    /// fn voxcone_sky(direction: vec3f) -> vec3f   // as seen straight on, sun included
    /// // Trace cones, so they are costly. `noise` is uniform in 0..1, and should vary by pixel and frame.
    /// fn voxcone_diffuse(point: vec3f, normal: vec3f, noise: vec2f) -> vec3f   // illuminance / pi
    /// fn voxcone_glossy(point: vec3f, normal: vec3f, to_eye: vec3f, roughness: f32, noise: vec2f) -> vec3f
    /// ```
    pub fn wgsl(group: u32) -> String { unimplemented!() }
    /// Visible to fragment and compute shaders. It takes 4 storage buffers, 2 uniforms, 8 textures, 1 sampler.
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout { unimplemented!() }
}

/// The octree and its light, on the GPU. Several views share one.
pub struct Volume;

impl Volume {
    pub fn new(tracer: &Tracer, voxels: Voxels) -> Result<Self, VolumeError> { unimplemented!() }
    /// Once a frame (and a submit), before any view. Finds what changed in `scene` by itself.
    pub fn update<'a>(&mut self, recorder: impl Into<Recorder<'a>>, scene: &Scene, cones: &Cones) -> Result<(), VolumeError> { unimplemented!() }
    /// Whether the light has converged, so that `update` records nothing.
    pub fn is_settled(&self) -> bool { unimplemented!() }
    /// Grows whenever `update` meets a change of scene, lights, sky or cones.
    pub fn revision(&self) -> u64 { unimplemented!() }
    pub fn voxels(&self) -> &Voxels { unimplemented!() }
    pub fn statistics(&self) -> Statistics { unimplemented!() }
    /// May change in `update`, when something leaves the grid.
    pub fn grid_from_world(&self) -> DAffine3 { unimplemented!() }
    /// For `Tracer::wgsl`. Ask again after each `update`.
    pub fn bind_group(&self) -> &wgpu::BindGroup { unimplemented!() }
}

/// A camera's matrices. Any projection with depth from 0 to 1, standard or reversed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Eye {
    /// Rigid; the view looks along its −Z.
    pub world_from_view: DAffine3,
    /// Without jitter.
    pub clip_from_view: Mat4,
    /// Added to x and y of normalized device coordinates when the surfaces were drawn.
    pub jitter: glam::Vec2,
}

impl Eye {
    pub fn new(world_from_view: DAffine3, clip_from_view: Mat4) -> Self { unimplemented!() }
}

/// A G-buffer of the view's size.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Surfaces<'a> {
    /// Cleared to the far plane where nothing was drawn.
    pub depth: &'a wgpu::TextureView,
    /// World-space shading normals in xyz, signed.
    pub normal: &'a wgpu::TextureView,
    /// Perceptual roughness in the first channel. Write 1 for a surface with no specular: it costs no glossy cone.
    pub roughness: &'a wgpu::TextureView,
}

impl<'a> Surfaces<'a> {
    pub fn new(depth: &'a wgpu::TextureView, normal: &'a wgpu::TextureView, roughness: &'a wgpu::TextureView) -> Self { unimplemented!() }
}

/// One camera's cones and their history.
pub struct View;

impl View {
    pub fn new(tracer: &Tracer, size: UVec2) -> Self { unimplemented!() }
    /// Once a frame (and a submit). Uses the cones that the volume was last updated with.
    pub fn trace<'a>(&mut self, recorder: impl Into<Recorder<'a>>, volume: &Volume, eye: &Eye, surfaces: Surfaces) { unimplemented!() }
    /// rgba32float: illuminance / pi. Multiply by the diffuse albedo.
    pub fn diffuse(&self) -> &wgpu::TextureView { unimplemented!() }
    /// rgba32float: mean radiance over the GGX lobe. Multiply by the split-sum albedo (math::ggx::ALBEDO).
    pub fn glossy(&self) -> &wgpu::TextureView { unimplemented!() }
    /// r32float: 1 is open, 0 is enclosed. Already part of diffuse.
    pub fn occlusion(&self) -> &wgpu::TextureView { unimplemented!() }
    /// rgba32float: the octree as cones from the eye see it. rgb is radiance (sky where missed), a the steps taken.
    /// `level` forces the level at which cones end.
    pub fn trace_voxels<'a>(&mut self, recorder: impl Into<Recorder<'a>>, volume: &Volume, eye: &Eye, level: Option<u32>) -> &wgpu::TextureView { unimplemented!() }
    /// r32uint, after `trace`: bits 0..8 the side of the pixel's square (0 = empty), bit 8 set on the
    /// square's top or left edge, bits 16..32 the steps that its diffuse cones took per pixel, times 16.
    pub(crate) fn inspect<'a>(&mut self, recorder: impl Into<Recorder<'a>>) -> &wgpu::TextureView { unimplemented!() }
}
