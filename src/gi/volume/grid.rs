//! What every pass knows about the volume.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::storage::Storage;
use crate::{
    gi::{
        memory,
        settings::{Cones, UNREFLECTED},
        stages::Stages,
    },
    octree::leaf_size,
};

/// Occlusion counts what is nearer than this share of the first page's side.
const OCCLUSION_REACH: f32 = 1.0 / 16.0;

/// See `shaders/lib/grid.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Grid {
    pub world_origin: Vec3,
    pub voxel_size: f32,
    pub sky_tint: Vec3,
    pub brick_scale: f32,
    pub brick_texel: Vec3,
    pub reach: f32,
    pub page_level: u32,
    pub region_level: u32,
    pub root_page: u32,
    pub first_page: u32,
    pub page_stride: u32,
    pub light_count: u32,
    pub first_sky_light: u32,
    pub lamp_slots: u32,
    pub emitter_count: u32,
    pub emitter_weight: f32,
    pub last_bounce: u32,
    pub bounce_stride: u32,
    pub spread: f32,
    pub glossy_scale: f32,
    pub has_tint: u32,
    pub probe_size: f32,
    pub finest_leaf: f32,
    pub occlusion_reach: f32,
    pub brick_directions: u32,
    pub classic_spread: f32,
}

impl Grid {
    pub fn new(stages: &Stages, storage: &Storage) -> Self {
        let (octree, Stages { cones, lights, .. }) = (stages.octree(), stages);
        let grid = octree.grid();
        Self {
            world_origin: grid.origin.as_vec3(),
            voxel_size: grid.voxel as f32,
            sky_tint: stages.sky.tint,
            brick_scale: stages.brick_scale,
            brick_texel: memory::brick_texture_size(storage.capacity.tiles, storage.filling)
                .as_vec3()
                .recip(),
            reach: cones.distance.map_or(1e30, |distance| (distance / grid.voxel as f32).max(0.0)),
            page_level: octree.levels.page,
            region_level: octree.levels.region,
            root_page: octree.pages.id(octree.pages.root()).unwrap_or_default().0,
            first_page: storage.first_page(),
            page_stride: octree.pages.stride(),
            light_count: lights.records.len() as u32,
            first_sky_light: lights.first_of_sky(),
            lamp_slots: lights.tree.leaves() as u32,
            emitter_count: storage.emitter_count,
            emitter_weight: storage.emitter_weight,
            last_bounce: if cones.bounces == Some(0) {
                UNREFLECTED
            } else {
                memory::layer_start(storage.capacity, storage.bounce_layers - 1)
            },
            bounce_stride: cones.bounces.map_or(0, |_| memory::layer_start(storage.capacity, 1)),
            spread: Cones::spread(cones.aperture),
            glossy_scale: cones.glossy_scale.max(0.0),
            has_tint: stages.atlas.has_tint().into(),
            probe_size: (1 << octree.levels.probe) as f32,
            finest_leaf: leaf_size(octree.finest_lod()) as f32,
            occlusion_reach: OCCLUSION_REACH * octree.levels.resolution() as f32,
            brick_directions: storage.filling.directions(),
            classic_spread: cones.classic_spread(),
        }
    }
}
