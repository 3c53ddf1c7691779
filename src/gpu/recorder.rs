//! Begins passes, with their times if asked.

use super::Timer;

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
    /// The frame is measured unless `timer` still holds an earlier one.
    pub fn timed(encoder: &'a mut wgpu::CommandEncoder, timer: &'a mut Timer) -> Self {
        Self { encoder, timer: Some(timer).filter(|timer| timer.is_free()) }
    }

    pub(super) fn is_timed(&self) -> bool {
        self.timer.is_some()
    }

    /// Adds to the frame's counts. `counter` starts with a number of further cones.
    pub(super) fn count(&mut self, dispatches: u32, draws: u32, cones: u64, counter: Option<&wgpu::Buffer>) {
        if let Some(timer) = &mut self.timer {
            timer.count(dispatches.into(), draws.into(), cones);
            counter.into_iter().for_each(|counter| timer.read_counter(self.encoder, counter));
        }
    }

    pub(super) fn compute_pass(&mut self, label: &'static str, is_lighting: bool) -> wgpu::ComputePass<'_> {
        let queries = self.timer.as_mut().and_then(|timer| timer.next(label, is_lighting));
        let timestamp_writes = queries.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes })
    }

    pub(super) fn render_pass(
        &mut self,
        label: &'static str,
        color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
        depth: wgpu::RenderPassDepthStencilAttachment,
    ) -> wgpu::RenderPass<'_> {
        let queries = self.timer.as_mut().and_then(|timer| timer.next(label, false));
        let timestamp_writes = queries.map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments,
            depth_stencil_attachment: Some(depth),
            timestamp_writes,
            ..Default::default()
        })
    }
}
