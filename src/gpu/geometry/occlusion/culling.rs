//! The buffers and the pyramid that views are culled in, one after another.

use glam::UVec2;
use wgpu::{BufferUsages, util::DrawIndexedIndirectArgs};

use super::{
    plan::{Capacity, CullPlan, CullTask, PlannedDraw, TASK_INSTANCES},
    pyramid::Pyramid,
    viewport::{CullView, Viewport},
};
use crate::gpu::{Named, geometry::layout::INSTANCE_BYTES, resources};

pub(super) const ARGUMENT_BYTES: u64 = size_of::<DrawIndexedIndirectArgs>() as u64;

impl Capacity {
    /// Of the view, the tasks, the arguments, the candidates and the survivors.
    fn buffer_sizes(self) -> [u64; 5] {
        let tasks = u64::from(self.draws + self.candidates / TASK_INSTANCES) * size_of::<CullTask>() as u64;
        let instances = u64::from(self.candidates) * INSTANCE_BYTES;
        [
            size_of::<CullView>() as u64,
            tasks,
            2 * u64::from(self.draws) * ARGUMENT_BYTES,
            instances,
            instances,
        ]
    }
}

pub struct Culling {
    device: wgpu::Device,
    queue: wgpu::Queue,
    capacity: Capacity,
    view: wgpu::Buffer,
    tasks: wgpu::Buffer,
    /// For each draw, those of both phases.
    pub(super) arguments: wgpu::Buffer,
    /// The instances in the frustum, from all their blocks.
    candidates: wgpu::Buffer,
    pub(super) survivors: wgpu::Buffer,
    pub(super) pyramid: Pyramid,
}

impl Culling {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, pixels: UVec2, capacity: Capacity) -> Self {
        let [view, tasks, arguments, candidates, survivors] = buffers(device, capacity);
        let (device, queue, pyramid) = (device.clone(), queue.clone(), Pyramid::new(device, pixels));
        Self { device, queue, capacity, view, tasks, arguments, candidates, survivors, pyramid }
    }

    pub fn capacity(&self) -> Capacity {
        self.capacity
    }

    pub fn bytes_for(pixels: UVec2, capacity: Capacity) -> u64 {
        Pyramid::bytes_for(pixels) + capacity.buffer_sizes().iter().sum::<u64>()
    }

    pub fn bytes(&self) -> u64 {
        resources::bytes_of([&self.pyramid.all_levels]) + self.capacity.buffer_sizes().iter().sum::<u64>()
    }

    /// Grows to hold `plan`, and keeps the pyramid.
    pub fn reserve(&mut self, plan: &CullPlan) {
        let capacity = Capacity {
            draws: self.capacity.draws.max((plan.draws.len() as u32).next_power_of_two()),
            candidates: self.capacity.candidates.max(plan.candidates.next_power_of_two()),
        };
        if std::mem::replace(&mut self.capacity, capacity) != capacity {
            [self.view, self.tasks, self.arguments, self.candidates, self.survivors] =
                buffers(&self.device, capacity);
        }
    }

    pub(super) fn upload(&self, encoder: &mut wgpu::CommandEncoder, plan: &CullPlan, viewport: &Viewport) {
        let arguments = plan.draws.iter().flat_map(|PlannedDraw { draw, .. }| {
            let (index_count, first_index) = (draw.indices.len() as u32, draw.indices.start);
            [DrawIndexedIndirectArgs { index_count, first_index, ..Default::default() }; 2]
        });
        let (arguments, view) = (arguments.collect::<Vec<_>>(), CullView::new(viewport, plan, &self.pyramid));
        let contents = [
            (&self.view, bytemuck::bytes_of(&view)),
            (&self.tasks, bytemuck::cast_slice(&plan.tasks)),
            (&self.arguments, bytemuck::cast_slice(&arguments)),
        ];
        // Queue writes land before all commands, so only a copy can follow an earlier view's draws.
        let size = contents.iter().map(|(_, bytes)| bytes.len() as u64).sum();
        let (staging, mut offset) =
            (resources::buffer(&self.device, "culling", size, BufferUsages::COPY_SRC), 0);
        for (buffer, bytes) in contents {
            self.queue.write_buffer(&staging, offset, bytes);
            encoder.copy_buffer_to_buffer(&staging, offset, buffer, 0, bytes.len() as u64);
            offset += bytes.len() as u64;
        }
        let bytes = |instances: u32| u64::from(instances) * INSTANCE_BYTES;
        for PlannedDraw { draw, first_candidate, .. } in &plan.draws {
            if let Some(first) = *first_candidate {
                let (from, size) = (bytes(draw.instances.start), bytes(draw.instances.len() as u32));
                encoder.copy_buffer_to_buffer(&draw.block.buffer, from, &self.candidates, bytes(first), size);
            }
        }
    }

    pub(super) fn named(&self) -> [Named<'_>; 6] {
        [
            ("view", &self.view),
            ("tasks", &self.tasks),
            ("arguments", &self.arguments),
            ("candidates", &self.candidates),
            ("survivors", &self.survivors),
            ("pyramid", &self.pyramid.all_levels),
        ]
    }

    /// The triangles of the last view, provided that no earlier one had more draws.
    #[cfg(test)]
    pub fn read_triangles(&self, gpu: &crate::gpu::Gpu) -> u32 {
        let words: Vec<u32> = pollster::block_on(crate::gpu::readback::buffer(gpu, &self.arguments)).unwrap();
        words.chunks_exact(ARGUMENT_BYTES as usize / 4).map(|draw| draw[0] / 3 * draw[1]).sum()
    }
}

fn buffers(device: &wgpu::Device, capacity: Capacity) -> [wgpu::Buffer; 5] {
    let usages = [
        BufferUsages::UNIFORM,
        BufferUsages::STORAGE,
        BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC,
        BufferUsages::STORAGE,
        BufferUsages::STORAGE | BufferUsages::VERTEX,
    ];
    let sizes = capacity.buffer_sizes();
    std::array::from_fn(|index| resources::buffer(device, "culling", sizes[index], usages[index]))
}
