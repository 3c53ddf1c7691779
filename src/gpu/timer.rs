//! What a frame costs on the GPU: its time by pass, and its counts.

use std::sync::mpsc;

use super::resources;

/// Passes that one frame can time.
const MAX_PASSES: u32 = 2048;
/// Graphs in one frame whose kernels count cones.
const MAX_COUNTERS: u64 = 4;
/// The counters come first in what is read back, and then the timestamps.
const COUNTER_BYTES: u64 = MAX_COUNTERS * size_of::<u32>() as u64;

/// What one frame cost on the GPU. Adding two gives their sum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameCost {
    /// Milliseconds by label, in order. There are none on a device without timestamps.
    pub passes: Vec<(&'static str, f64)>,
    /// Of the passes that a host with its own G-buffer and shadow maps would pay for.
    pub lighting_ms: f64,
    /// An indirect call counts once.
    pub dispatches: u64,
    /// So does an indirect draw.
    pub draws: u64,
    /// Walks through the octree, from pixels and from probes.
    pub cones: u64,
}

/// Measures the frames that are recorded through [`Recorder::timed`](super::Recorder::timed), one at a time.
#[derive(Debug)]
pub struct Timer {
    queries: Option<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    milliseconds_per_tick: f64,
    /// Each pass's label, and whether it counts as lighting.
    passes: Vec<(&'static str, bool)>,
    counters: u64,
    counts: FrameCost,
    /// Tells when the last measured frame can be read. No other frame is measured until then.
    pending: Option<mpsc::Receiver<bool>>,
}

impl Timer {
    /// Without `TIMESTAMP_QUERY`, it only counts.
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
            readable: resources::buffer(device, "timer", COUNTER_BYTES + bytes, Usage::MAP_READ),
            milliseconds_per_tick: f64::from(queue.get_timestamp_period()) * 1e-6,
            passes: Vec::new(),
            counters: 0,
            counts: FrameCost::default(),
            pending: None,
        }
    }

    pub(super) fn is_free(&self) -> bool {
        self.pending.is_none()
    }

    /// The first of two queries for a pass.
    pub(super) fn next(&mut self, label: &'static str, is_lighting: bool) -> Option<(&wgpu::QuerySet, u32)> {
        let pass = self.passes.len() as u32;
        let queries = self.queries.as_ref().filter(|_| pass < MAX_PASSES)?;
        self.passes.push((label, is_lighting));
        Some((queries, 2 * pass))
    }

    pub(super) fn count(&mut self, dispatches: u64, draws: u64, cones: u64) {
        self.counts.dispatches += dispatches;
        self.counts.draws += draws;
        self.counts.cones += cones;
    }

    pub(super) fn read_counter(&mut self, encoder: &mut wgpu::CommandEncoder, counter: &wgpu::Buffer) {
        if self.counters < MAX_COUNTERS {
            let bytes = size_of::<u32>() as u64;
            encoder.copy_buffer_to_buffer(counter, 0, &self.readable, self.counters * bytes, bytes);
            self.counters += 1;
        }
    }

    /// Goes after a frame's last pass.
    pub fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if !self.is_free() || self.counts == FrameCost::default() {
            return;
        }
        if let Some(queries) = &self.queries {
            let count = 2 * self.passes.len() as u32;
            encoder.resolve_query_set(queries, 0..count, &self.resolved, 0);
            let bytes = u64::from(count * wgpu::QUERY_SIZE);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, COUNTER_BYTES, bytes);
        }
        let (sender, receiver) = mpsc::channel();
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |mapped| {
            _ = sender.send(mapped.is_ok())
        });
        self.pending = Some(receiver);
    }

    /// The cost of the measured frame, if that has finished. It never waits.
    pub fn collect(&mut self) -> Option<FrameCost> {
        let is_mapped = self.pending.as_ref()?.try_recv().ok()?;
        self.pending = None;
        let (passes, mut cost) = (std::mem::take(&mut self.passes), std::mem::take(&mut self.counts));
        let counters = std::mem::take(&mut self.counters) as usize;
        let used = COUNTER_BYTES + (passes.len() * size_of::<[u64; 2]>()) as u64;
        let bytes = is_mapped.then(|| self.readable.get_mapped_range(..used))?.ok()?.to_vec();
        self.readable.unmap();
        let (counted, ticks) = bytes.split_at(COUNTER_BYTES as usize);
        let counted: Vec<u32> = bytemuck::pod_collect_to_vec(counted);
        cost.cones += counted[..counters].iter().copied().map(u64::from).sum::<u64>();
        let ticks: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(ticks);
        for ((label, is_lighting), [start, end]) in passes.into_iter().zip(ticks) {
            let time = end.saturating_sub(start) as f64 * self.milliseconds_per_tick;
            cost.lighting_ms += if is_lighting { time } else { 0.0 };
            cost.add_pass(label, time);
        }
        Some(cost)
    }
}

impl FrameCost {
    /// Of all passes.
    pub fn gpu_ms(&self) -> f64 {
        self.passes.iter().map(|(_, time)| time).sum()
    }

    pub(crate) fn add_pass(&mut self, label: &'static str, milliseconds: f64) {
        match self.passes.iter_mut().find(|(known, _)| *known == label) {
            Some((_, sum)) => *sum += milliseconds,
            None => self.passes.push((label, milliseconds)),
        }
    }
}

impl std::ops::AddAssign for FrameCost {
    fn add_assign(&mut self, other: Self) {
        other.passes.into_iter().for_each(|(label, time)| self.add_pass(label, time));
        self.lighting_ms += other.lighting_ms;
        self.dispatches += other.dispatches;
        self.draws += other.draws;
        self.cones += other.cones;
    }
}
