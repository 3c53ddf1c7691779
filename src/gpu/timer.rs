//! GPU time by pass.

use std::sync::mpsc;

use super::resources;

/// Passes that one frame can time.
const MAX_PASSES: u32 = 512;

/// Times the passes of a frame. On a device without timestamps it reports none.
#[derive(Debug)]
pub struct Timer {
    queries: Option<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    milliseconds_per_tick: f64,
    labels: Vec<&'static str>,
    /// Tells when the last timed frame can be read. No other frame is timed until then.
    pending: Option<mpsc::Receiver<bool>>,
}

impl Timer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        use wgpu::BufferUsages as Usage;
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("timer"),
            ty: wgpu::QueryType::Timestamp,
            count: 2 * MAX_PASSES,
        };
        let bytes = u64::from(descriptor.count * wgpu::QUERY_SIZE);
        Self {
            queries: device
                .features()
                .contains(wgpu::Features::TIMESTAMP_QUERY)
                .then(|| device.create_query_set(&descriptor)),
            resolved: resources::buffer(device, "timer", bytes, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readable: resources::buffer(device, "timer", bytes, Usage::MAP_READ),
            milliseconds_per_tick: f64::from(queue.get_timestamp_period()) * 1e-6,
            labels: Vec::new(),
            pending: None,
        }
    }

    /// The first of two queries for a pass.
    pub(super) fn next(&mut self, label: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let pass = self.labels.len() as u32;
        let queries = self.queries.as_ref().filter(|_| self.pending.is_none() && pass < MAX_PASSES)?;
        self.labels.push(label);
        Some((queries, 2 * pass))
    }

    /// Goes after a frame's last pass.
    pub fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let Some(queries) =
            self.queries.as_ref().filter(|_| self.pending.is_none() && !self.labels.is_empty())
        else {
            return;
        };
        encoder.resolve_query_set(queries, 0..2 * self.labels.len() as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
        let (sender, receiver) = mpsc::channel();
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |mapped| {
            _ = sender.send(mapped.is_ok())
        });
        self.pending = Some(receiver);
    }

    /// Milliseconds by label, in order, if a timed frame has finished. It never waits.
    pub fn collect(&mut self) -> Option<Vec<(&'static str, f64)>> {
        let is_mapped = self.pending.as_ref()?.try_recv().ok()?;
        self.pending = None;
        let labels = std::mem::take(&mut self.labels);
        let ticks: Vec<[u64; 2]> =
            bytemuck::pod_collect_to_vec(&is_mapped.then(|| self.readable.get_mapped_range(..))?.ok()?);
        self.readable.unmap();
        let mut times: Vec<(&'static str, f64)> = Vec::new();
        for (label, [start, end]) in labels.into_iter().zip(ticks) {
            let time = end.saturating_sub(start) as f64 * self.milliseconds_per_tick;
            match times.iter_mut().find(|(known, _)| *known == label) {
                Some((_, sum)) => *sum += time,
                None => times.push((label, time)),
            }
        }
        Some(times)
    }
}
