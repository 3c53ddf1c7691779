use std::sync::Arc;

use super::library::library;
use crate::gpu::{
    Library, Offsets, Program,
    graph::{Executor, Pipelines},
};

/// The core's pipelines on one device. Clones share them.
#[derive(Clone)]
pub struct Tracer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    /// Only its layout is used.
    host: Arc<Program>,
}

impl std::fmt::Debug for Tracer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tracer").finish_non_exhaustive()
    }
}

impl Tracer {
    /// Prepares the pipelines. Each kernel is compiled when it is first needed.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        const HOST: &str = "gi/host_layout";
        let entries = ["every_resource", "every_resource_of_fragments"];
        let host = Arc::new(Program::new(device, HOST, &library().source(HOST), &entries, Offsets::Fixed));
        Self { device: device.clone(), queue: queue.clone(), pipelines: Pipelines::new(device), host }
    }

    pub(crate) fn pipelines(&self) -> &Pipelines {
        &self.pipelines
    }

    /// For one more owner of graphs.
    pub(crate) fn executor(&self) -> Executor {
        Executor::new(&self.device, &self.queue, &self.pipelines)
    }

    pub(super) fn host(&self) -> &Program {
        &self.host
    }

    /// Every shader, with the core's constants.
    pub(crate) fn shader_library() -> Library {
        library()
    }

    /// The device that it was made on.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The queue that uploads go through.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// WGSL to put before a fragment or compute shader of your own, with its resources in `group`.
    /// Bind [`Volume::bind_group`](super::Volume::bind_group) there. Every name in it starts with
    /// `voxcone_`, and only those below are promised to stay.
    ///
    /// Points are in grid space, whose axes are the world's. Light is in real units. `normal` is
    /// the surface's geometric normal, on the viewer's side.
    ///
    /// ```wgsl
    /// // Far from the origin, transform by `Volume::grid_from_world` on the CPU instead.
    /// fn voxcone_grid_point(world: vec3f) -> vec3f
    ///
    /// // These trace cones. `noise` is uniform from 0 to 1, and should vary by pixel and frame.
    /// // Their results mean the same as `View::diffuse` and `View::glossy`.
    /// fn voxcone_diffuse(point: vec3f, normal: vec3f, noise: vec2f) -> vec3f
    /// fn voxcone_glossy(point: vec3f, normal: vec3f, to_eye: vec3f, roughness: f32, noise: vec2f) -> vec3f
    ///
    /// // One light, with its shadow: the illuminance on a surface that faces it.
    /// struct voxcone_Incidence { towards: vec3f, illuminance: vec3f }
    /// fn voxcone_direct(light: u32, point: vec3f, normal: vec3f, to_eye: vec3f) -> voxcone_Incidence
    /// // With more than 256 lights, only those that have shadow maps. `View::lamps` has the rest.
    /// fn voxcone_light_count() -> u32
    /// // The lights from here on are suns found in the sky's panorama. Cones do not see those.
    /// fn voxcone_first_sky_light() -> u32
    ///
    /// // The sky as the eye sees it.
    /// fn voxcone_sky(direction: vec3f) -> vec3f
    /// ```
    pub fn wgsl(group: u32) -> String {
        library().source_in_namespace("gi/host", group, "voxcone_")
    }

    /// The layout of the group that [`Self::wgsl`] reads. It takes 3 storage buffers, 2 uniform
    /// buffers, 9 textures and 2 samplers.
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.host.group_layout
    }
}
