//! Motion vectors, for the frames in which something other than the camera has moved.
//!
//! Every pixel is first given the camera's motion. What moved is then drawn again wherever its depth
//! equals the G-buffer's, so surfaces at rest cost nothing and masks need not be read.

use wgpu::{
    BufferUsages, CompareFunction, VertexAttribute, VertexBufferLayout, VertexStepMode, vertex_attr_array,
};

use super::{
    bindings::{self, Bindings},
    shaders::DEPTH_FORMAT,
};
use crate::gpu::{
    Library, Program, Recorder,
    geometry::{MovedInstance, Moves},
    resources,
};

pub(super) const MOTION_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;

/// A `MeshInstance`, and the rows of `Earlier`.
const INSTANCE: [VertexAttribute; 8] = vertex_attr_array![
    0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Snorm8x4, 4 => Uint32,
    11 => Float32x4, 12 => Float32x4, 13 => Float32x4,
];
const POSITIONS: [[VertexAttribute; 1]; 2] =
    [vertex_attr_array![5 => Float32x3], vertex_attr_array![14 => Float32x3]];

pub(super) struct MotionPass {
    queue: wgpu::Queue,
    program: Program,
    resting: wgpu::RenderPipeline,
    moved: wgpu::RenderPipeline,
    instances: wgpu::Buffer,
    /// One for each deformed part of the last frame that had motion.
    earlier_positions: Vec<wgpu::Buffer>,
}

pub(super) struct MotionInputs<'a> {
    pub moves: &'a Moves<'a>,
    pub depth: &'a wgpu::TextureView,
    pub motion: &'a wgpu::TextureView,
}

impl MotionPass {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, library: &Library) -> Self {
        let entries = ["cover", "resting", "moved_vertex", "moved"];
        let program = Program::new(device, "render/motion", &library.source("render/motion"), &entries, &[]);
        let pipeline = |vertex, fragment, buffers, compare| {
            crate::gpu::render_pipeline(
                device,
                &wgpu::RenderPipelineDescriptor {
                    label: Some(program.name),
                    layout: Some(&program.layout),
                    vertex: wgpu::VertexState {
                        module: &program.module,
                        entry_point: Some(vertex),
                        compilation_options: Default::default(),
                        buffers,
                    },
                    fragment: Some(wgpu::FragmentState {
                        module: &program.module,
                        entry_point: Some(fragment),
                        compilation_options: Default::default(),
                        targets: &[Some(MOTION_FORMAT.into())],
                    }),
                    primitive: Default::default(),
                    depth_stencil: Some(wgpu::DepthStencilState {
                        format: DEPTH_FORMAT,
                        depth_write_enabled: Some(false),
                        depth_compare: Some(compare),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                },
            )
        };
        let layout = |bytes: usize, step_mode, attributes| {
            Some(VertexBufferLayout { array_stride: bytes as u64, step_mode, attributes })
        };
        let buffers = [
            layout(size_of::<MovedInstance>(), VertexStepMode::Instance, &INSTANCE[..]),
            layout(size_of::<glam::Vec3>(), VertexStepMode::Vertex, &POSITIONS[0]),
            layout(size_of::<glam::Vec3>(), VertexStepMode::Vertex, &POSITIONS[1]),
        ];
        Self {
            queue: queue.clone(),
            resting: pipeline("cover", "resting", &buffers[..0], CompareFunction::Always),
            moved: pipeline("moved_vertex", "moved", &buffers, CompareFunction::Equal),
            program,
            instances: vertex_buffer(device),
            earlier_positions: Vec::new(),
        }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: MotionInputs) {
        let MotionInputs { moves, depth, motion } = inputs;
        let group = bindings.group(&self.program, &[("depth_image", depth)]);
        let (device, queue) = (&bindings.device, &self.queue);
        let write = |buffer: &mut wgpu::Buffer, bytes: &[u8]| {
            resources::reserve(device, "motion", buffer, bytes.len() as u64);
            queue.write_buffer(buffer, 0, bytes);
        };
        write(&mut self.instances, bytemuck::cast_slice(&moves.instances));

        let read_only =
            wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops: None, stencil_ops: None };
        let mut pass = recorder.render(
            "motion",
            &[bindings::cleared(motion, wgpu::Color::TRANSPARENT)],
            Some(read_only),
        );
        pass.set_bind_group(0, &group, &[]);
        pass.set_pipeline(&self.resting);
        pass.draw(0..3, 0..1);
        pass.set_pipeline(&self.moved);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        let mut spare = std::mem::take(&mut self.earlier_positions).into_iter();
        for batch in &moves.batches {
            for (index, part) in batch.mesh.parts.iter().enumerate() {
                let earlier = batch.earlier_positions(index).map(|positions| {
                    let mut buffer = spare.next().unwrap_or_else(|| vertex_buffer(device));
                    write(&mut buffer, bytemuck::cast_slice(&positions));
                    buffer
                });
                pass.set_vertex_buffer(1, part.positions.slice(..));
                pass.set_vertex_buffer(2, earlier.as_ref().unwrap_or(&part.positions).slice(..));
                pass.set_index_buffer(part.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..part.index_count(), 0, batch.instances.clone());
                self.earlier_positions.extend(earlier);
            }
        }
    }
}

fn vertex_buffer(device: &wgpu::Device) -> wgpu::Buffer {
    resources::buffer(device, "motion", 0, BufferUsages::VERTEX)
}
