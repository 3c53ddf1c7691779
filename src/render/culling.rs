//! Occlusion culling in two phases (Haar and Aaltonen 2015).
//!
//! What the last frame's depth did not hide is drawn early, with all that is large in the picture. The
//! pyramid is built from that, and the rest is tested against it, and drawn late if it shows. Only
//! this frame's depth ever rejects anything, so nothing pops.

use glam::{UVec2, UVec4};
use wgpu::{BufferUsages, util::DrawIndexedIndirectArgs};

use super::{
    bindings::Bindings,
    cull_plan::{CullPlan, PlannedDraw, TASK_INSTANCES},
    pyramid::Pyramid,
    shaders::Kernels,
};
use crate::gpu::{
    Groups, Library, Named, Program, Recorder,
    geometry::{DrawList, INSTANCE_BYTES, Indirect, Opacity},
    resources,
};

/// The pyramid reads every pixel. With fewer triangles than one for this many, there is too little to save.
const PIXELS_A_TRIANGLE: u64 = 8;
/// More draws than this would have more tasks than one storage binding holds.
const MAX_DRAWS: usize = 1 << 20;
const ARGUMENT_BYTES: u64 = size_of::<DrawIndexedIndirectArgs>() as u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Early,
    Late,
}

/// Whether `list` has enough triangles to gain from culling, in a picture of `size`.
pub(super) fn pays(list: &DrawList, size: UVec2) -> bool {
    let draws = || list.draws.iter().flatten();
    let triangles: u64 =
        draws().map(|draw| draw.indices.len() as u64 / 3 * draw.instances.len() as u64).sum();
    triangles * PIXELS_A_TRIANGLE > u64::from(size.element_product()) && draws().count() <= MAX_DRAWS
}

pub(super) struct CullingPass {
    queue: wgpu::Queue,
    test: Kernels<1>,
    compact: Kernels<1>,
    counts: wgpu::Buffer,
    tasks: wgpu::Buffer,
    /// For each draw, those of both phases.
    arguments: wgpu::Buffer,
    /// The instances in the frustum, from all their blocks.
    candidates: wgpu::Buffer,
    survivors: wgpu::Buffer,
}

impl CullingPass {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, library: &Library) -> Self {
        let source = library.source("render/culling");
        let [test, compact] = ["test", "compact"].map(|entry| {
            Kernels::new(Program::new(device, "render/culling", &source, &[entry], &[]), entry, ["PHASE"])
        });
        let buffer = |usage| resources::buffer(device, "culling", 256, usage | BufferUsages::STORAGE);
        Self {
            queue: queue.clone(),
            test,
            compact,
            counts: resources::uniform::<UVec4>(device, "culling"),
            tasks: buffer(BufferUsages::empty()),
            arguments: buffer(BufferUsages::INDIRECT | BufferUsages::COPY_SRC),
            candidates: buffer(BufferUsages::empty()),
            survivors: buffer(BufferUsages::VERTEX),
        }
    }

    /// Goes before both phases. `has_history` tells whether the pyramid is the last frame's.
    pub fn upload(
        &mut self,
        device: &wgpu::Device,
        recorder: &mut Recorder,
        plan: &CullPlan,
        has_history: bool,
    ) {
        let arguments = plan.draws.iter().flat_map(|PlannedDraw { draw, .. }| {
            let (index_count, first_index) = (draw.indices.len() as u32, draw.indices.start);
            [DrawIndexedIndirectArgs { index_count, first_index, ..Default::default() }; 2]
        });
        let arguments: Vec<_> = arguments.collect();
        let counts = UVec4::new(plan.early_tasks, plan.tasks.len() as u32, has_history.into(), 0);
        for (buffer, bytes) in [
            (&mut self.counts, bytemuck::bytes_of(&counts)),
            (&mut self.tasks, bytemuck::cast_slice(&plan.tasks)),
            (&mut self.arguments, bytemuck::cast_slice(&arguments)),
        ] {
            resources::reserve(device, "culling", buffer, bytes.len() as u64);
            self.queue.write_buffer(buffer, 0, bytes);
        }
        let bytes = |instances: u32| u64::from(instances) * INSTANCE_BYTES;
        for buffer in [&mut self.candidates, &mut self.survivors] {
            resources::reserve(device, "culling", buffer, bytes(plan.candidates));
        }
        for PlannedDraw { draw, first_candidate, .. } in &plan.draws {
            if let Some(first) = *first_candidate {
                let (from, size) = (bytes(draw.instances.start), bytes(draw.instances.len() as u32));
                recorder.encoder.copy_buffer_to_buffer(
                    &draw.block.buffer,
                    from,
                    &self.candidates,
                    bytes(first),
                    size,
                );
            }
        }
    }

    /// Tests the plan's boxes, and makes `list` draw those that pass.
    pub fn encode<'a>(
        &mut self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        (plan, phase): (&CullPlan<'a>, Phase),
        pyramid: &Pyramid,
        list: &mut DrawList<'a>,
    ) {
        let own: [Named; _] = [
            ("counts", &self.counts),
            ("tasks", &self.tasks),
            ("arguments", &self.arguments),
            ("candidates", &self.candidates),
            ("survivors", &self.survivors),
            ("pyramid", &pyramid.all_levels),
        ];
        let threads = Groups::Threads(plan.tasks.len() as u32 * TASK_INSTANCES);
        for kernels in
            std::iter::once(&mut self.test).chain((plan.candidates > 0).then_some(&mut self.compact))
        {
            let kernel = kernels.get(&bindings.device, [phase as u32]);
            recorder.compute("culling", kernel, &[&bindings.group(&kernel.program, &own)], threads);
        }
        list.draws = Default::default();
        for (PlannedDraw { opacity, draw, first_candidate }, index) in plan.draws.iter().zip(0..) {
            if phase == Phase::Early && *opacity == Opacity::Transparent {
                break;
            }
            // An indirect draw must start at instance 0, so the vertex buffer starts further on instead.
            let (instances, first) = match first_candidate {
                Some(first) => (&self.survivors, *first),
                None => (&draw.block.buffer, draw.instances.start),
            };
            let mut draw = draw.clone();
            draw.indirect = Some(Indirect {
                arguments: (self.arguments.clone(), (2 * index + phase as u64) * ARGUMENT_BYTES),
                instances: (instances.clone(), u64::from(first) * INSTANCE_BYTES),
            });
            list.draws[*opacity as usize].push(draw);
        }
    }

    /// The triangles of the last frame, provided that no earlier one had more draws.
    #[cfg(test)]
    pub fn read_triangles(&self, gpu: &crate::gpu::Gpu) -> u32 {
        let words: Vec<u32> = crate::gpu::readback::buffer(gpu, &self.arguments).unwrap();
        words.chunks_exact(ARGUMENT_BYTES as usize / 4).map(|draw| draw[0] / 3 * draw[1]).sum()
    }
}
