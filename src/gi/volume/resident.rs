//! A volume's GPU resources: made when they no longer fit, and written when they are out of date.

use std::sync::Arc;

use super::{afterglow::AfterglowReports, grid::Grid, maps::ShadowMaps, sky::SkyMaps, storage::Storage};
use crate::{
    gi::{
        lights::{Light, MAX_LIGHTS},
        stages::{Stages, Work},
    },
    gpu::{Named, resources},
    raster::{GpuAppearances, GpuGeometry},
};

pub struct Resident {
    device: wgpu::Device,
    queue: wgpu::Queue,
    storage: Storage,
    shadows: ShadowMaps,
    geometry: GpuGeometry,
    appearances: GpuAppearances,
    grid: Grid,
    sky: SkyMaps,
    lights: Vec<Light>,
    grid_uniform: wgpu::Buffer,
    light_uniform: wgpu::Buffer,
    lamp_tree: wgpu::Buffer,
    pub afterglow: AfterglowReports,
    trilinear: wgpu::Sampler,
    nearest: wgpu::Sampler,
    /// Whether the storage holds any light yet.
    is_lit: bool,
}

impl Resident {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, stages: &mut Stages) -> Self {
        stages.voxels.voxelizer.octree.mark_unseen();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            storage: Storage::new(device, stages.capacity, &stages.demand),
            shadows: ShadowMaps::new(device, &stages.atlas),
            geometry: GpuGeometry::new(device),
            appearances: GpuAppearances::new(device),
            grid: Grid::default(),
            sky: SkyMaps::new(device, queue, &stages.sky),
            lights: Vec::new(),
            grid_uniform: resources::uniform::<Grid>(device, "grid"),
            light_uniform: resources::uniform::<[Light; MAX_LIGHTS]>(device, "lights"),
            lamp_tree: resources::storage(device, "lamp tree", stages.atlas.tree_bytes()),
            afterglow: AfterglowReports::new(device),
            trilinear: resources::linear_sampler(device),
            nearest: device.create_sampler(&Default::default()),
            is_lit: false,
        }
    }

    /// Uploads all that has changed.
    pub fn sync(&mut self, encoder: &mut wgpu::CommandEncoder, stages: &mut Stages, work: &Work) {
        self.afterglow.request(encoder, stages.octree().pages.origin());
        let is_new_storage = !self.storage.suits(stages.capacity, &stages.demand);
        if is_new_storage {
            let old = std::mem::replace(
                &mut self.storage,
                Storage::new(&self.device, stages.capacity, &stages.demand),
            );
            if self.is_lit {
                self.storage.continue_from(&old, encoder);
            }
            stages.voxels.voxelizer.octree.mark_unseen();
        }
        self.is_lit = true;
        self.storage.upload(&self.queue, &mut stages.voxels.voxelizer.octree);
        if is_new_storage || work.has_new_emitters {
            self.storage.upload_emitters(&self.queue, stages.octree());
        }
        self.geometry.sync(&self.device, &self.queue, &mut stages.geometry);
        self.appearances.sync(&self.device, &self.queue, &mut stages.appearances);
        self.sync_lights(stages);
        let grid = Grid::new(stages, &self.storage);
        if grid != std::mem::replace(&mut self.grid, grid) {
            self.queue.write_buffer(&self.grid_uniform, 0, bytemuck::bytes_of(&grid));
        }
    }

    fn sync_lights(&mut self, Stages { sky, atlas, lights, .. }: &mut Stages) {
        if !Arc::ptr_eq(&self.sky.source, sky) {
            self.sky = SkyMaps::new(&self.device, &self.queue, sky);
        }
        if !self.shadows.suits(atlas) {
            self.shadows = ShadowMaps::new(&self.device, atlas);
        }
        if self.lights != lights.records {
            self.lights.clone_from(&lights.records);
            self.queue.write_buffer(&self.light_uniform, 0, bytemuck::cast_slice(&self.lights));
        }
        if self.lamp_tree.size() != atlas.tree_bytes() {
            self.lamp_tree = resources::storage(&self.device, "lamp tree", atlas.tree_bytes());
        }
        for words in lights.unseen.drain(..) {
            let offset = (words.start * size_of::<[u32; 4]>()) as u64;
            self.queue.write_buffer(&self.lamp_tree, offset, bytemuck::cast_slice(&lights.tree.words[words]));
        }
    }

    pub fn named(&self) -> Vec<Named<'_>> {
        let own: [Named; 6] = [
            ("afterglow", &self.afterglow.buffer),
            ("grid", &self.grid_uniform),
            ("lights", &self.light_uniform),
            ("lamp_tree", &self.lamp_tree),
            ("trilinear", &self.trilinear),
            ("nearest", &self.nearest),
        ];
        let lighting =
            own.into_iter().chain(self.storage.named()).chain(self.shadows.named()).chain(self.sky.named());
        lighting.chain(self.geometry.named()).chain(self.appearances.named()).collect()
    }
}
