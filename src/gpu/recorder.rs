//! Records passes, with their times if asked.

use glam::UVec2;

use super::{Kernel, Timer};

/// Threads in a workgroup, of 64 × 1 or 8 × 8.
const GROUP_SIZE: u32 = 64;
/// Workgroups in a row of a one-dimensional dispatch. `thread_index` in WGSL undoes the wrapping.
/// Rows are short, since the last is filled up with idle threads.
const ROW_GROUPS: u32 = 128;

/// How many workgroups a kernel runs.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    /// Enough of 8 × 8 for an image of this size.
    Pixels(UVec2),
    /// Enough of 64 for this many threads, wrapped into rows.
    Threads(u32),
    /// As many as this buffer says at this offset.
    Indirect(&'a wgpu::Buffer, u64),
}

impl Groups<'_> {
    /// The threads in a row of [`Groups::Threads`].
    pub const ROW_THREADS: u32 = ROW_GROUPS * GROUP_SIZE;

    pub fn counted(self) -> Workgroups {
        match self {
            Self::Pixels(size) => Workgroups::Direct(size.map(|side| side.div_ceil(8))),
            Self::Threads(threads) => {
                let groups = threads.div_ceil(GROUP_SIZE);
                Workgroups::Direct(UVec2::new(groups.min(ROW_GROUPS), groups.div_ceil(ROW_GROUPS)))
            }
            Self::Indirect(buffer, offset) => Workgroups::Indirect(buffer.clone(), offset),
        }
    }
}

/// The arguments of a dispatch.
pub enum Workgroups {
    Direct(UVec2),
    Indirect(wgpu::Buffer, u64),
}

impl Workgroups {
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass, kernel: &Kernel, bound: &[&wgpu::BindGroup]) {
        pass.set_pipeline(&kernel.pipeline);
        bound.iter().zip(0..).for_each(|(&group, index)| pass.set_bind_group(index, group, &[]));
        match self {
            Self::Direct(groups) => pass.dispatch_workgroups(groups.x, groups.y, 1),
            Self::Indirect(buffer, offset) => pass.dispatch_workgroups_indirect(buffer, *offset),
        }
    }
}

/// Where commands are recorded. Any `&mut wgpu::CommandEncoder` converts into one.
#[derive(Debug)]
pub struct Recorder<'a> {
    pub(crate) encoder: &'a mut wgpu::CommandEncoder,
    timer: Option<&'a mut Timer>,
}

impl<'a> From<&'a mut wgpu::CommandEncoder> for Recorder<'a> {
    fn from(encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { encoder, timer: None }
    }
}

impl<'a> From<&'a mut Recorder<'_>> for Recorder<'a> {
    fn from(recorder: &'a mut Recorder<'_>) -> Self {
        Self { encoder: recorder.encoder, timer: recorder.timer.as_deref_mut() }
    }
}

impl<'a> Recorder<'a> {
    pub(crate) fn timed(encoder: &'a mut wgpu::CommandEncoder, timer: &'a mut Timer) -> Self {
        Self { encoder, timer: Some(timer) }
    }

    /// Runs a kernel. Its time is added to that of other passes of the same `label`.
    pub(crate) fn compute(
        &mut self,
        label: &'static str,
        kernel: &Kernel,
        bound: &[&wgpu::BindGroup],
        groups: Groups,
    ) {
        groups.counted().dispatch(&mut self.compute_pass(label), kernel, bound);
    }

    /// A pass costs more than a dispatch does, so kernels that follow one another should share one.
    pub(crate) fn compute_pass(&mut self, label: &'static str) -> wgpu::ComputePass<'_> {
        let queries = self.timer.as_mut().and_then(|timer| timer.next(label));
        let timestamp_writes = queries.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes })
    }

    pub(crate) fn render(
        &mut self,
        label: &'static str,
        color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
        depth_stencil_attachment: Option<wgpu::RenderPassDepthStencilAttachment>,
    ) -> wgpu::RenderPass<'_> {
        let queries = self.timer.as_mut().and_then(|timer| timer.next(label));
        let timestamp_writes = queries.map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments,
            depth_stencil_attachment,
            timestamp_writes,
            ..Default::default()
        })
    }
}
