//! What the views have seen of light that is gone but still in the probes, on its way from the GPU to the schedule.

use std::{
    collections::VecDeque,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use crate::{gi::changes::Disturbance, gpu::resources};

/// An update that waits leaves this many reports for later, so that the GPU still has a frame to work on.
const LEFT_PENDING: usize = 1;
/// wgpu can wait only for all submissions, or for one whose index the host has.
const POLL_INTERVAL: Duration = Duration::from_micros(200);
/// While this many reports are on their way, no other is asked for.
const MOST_PENDING: usize = 8;

/// As `shaders/gi/drift.wgsl` leaves it. All zeros if no view saw any.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Afterglow {
    /// A box in grid space: its negated low corner and its high one, as integers in the order of their floats.
    corners: [[u32; 3]; 2],
    /// As in [`Disturbance`].
    amount: f32,
}

impl Afterglow {
    fn disturbance(self, origin: DVec3) -> Option<Disturbance> {
        let float = |bits: u32| f32::from_bits(if bits >> 31 == 1 { bits << 1 >> 1 } else { !bits });
        let [below, above] = self.corners.map(|corner| Vec3::from(corner.map(float)).as_dvec3());
        let (center, radius) = (origin + 0.5 * (above - below), 0.5 * (above + below).length());
        (self.amount > 0.0 && radius > 0.0).then_some(Disturbance { center, radius, amount: self.amount })
    }
}

struct Pending {
    copy: wgpu::Buffer,
    is_mapped: Arc<OnceLock<bool>>,
    /// Of the grid space that it is in.
    origin: DVec3,
}

pub struct AfterglowReports {
    device: wgpu::Device,
    /// What the views write to.
    pub buffer: wgpu::Buffer,
    pending: VecDeque<Pending>,
    free: Vec<wgpu::Buffer>,
}

impl AfterglowReports {
    const BYTES: u64 = size_of::<Afterglow>() as u64;

    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = resources::storage(device, "afterglow", Self::BYTES);
        Self { device: device.clone(), buffer, pending: VecDeque::new(), free: Vec::new() }
    }

    /// Asks for what the views have written since the last call.
    pub fn request(&mut self, encoder: &mut wgpu::CommandEncoder, origin: DVec3) {
        if self.pending.len() < MOST_PENDING {
            let new =
                || resources::buffer(&self.device, "afterglow", Self::BYTES, wgpu::BufferUsages::MAP_READ);
            let (copy, is_mapped) = (self.free.pop().unwrap_or_else(new), Arc::new(OnceLock::new()));
            let answer = is_mapped.clone();
            encoder.copy_buffer_to_buffer(&self.buffer, 0, &copy, 0, Self::BYTES);
            encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |mapped| {
                _ = answer.set(mapped.is_ok())
            });
            self.pending.push_back(Pending { copy, is_mapped, origin });
        }
        encoder.clear_buffer(&self.buffer, 0, None);
    }

    /// The reports that have come. If it `waits`, which those are does not depend on timing.
    pub fn take(&mut self, waits: bool) -> Vec<Disturbance> {
        let mut disturbances = Vec::new();
        while self.pending.len() > if waits { LEFT_PENDING } else { 0 } {
            let is_busy =
                || self.device.poll(wgpu::PollType::Poll).is_ok_and(|status| !status.is_queue_empty());
            while waits && self.pending[0].is_mapped.get().is_none() && is_busy() {
                std::thread::sleep(POLL_INTERVAL);
            }
            let has_come = |pending: &mut Pending| pending.is_mapped.get().is_some();
            let Some(Pending { copy, is_mapped, origin }) = self.pending.pop_front_if(has_come) else {
                break;
            };
            let bytes = (is_mapped.get() == Some(&true)).then(|| copy.get_mapped_range(..).ok()).flatten();
            if let Some(afterglow) = bytes.map(|bytes| bytemuck::pod_read_unaligned::<Afterglow>(&bytes)) {
                disturbances.extend(afterglow.disturbance(origin));
                copy.unmap();
                self.free.push(copy);
            }
        }
        disturbances
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_is_the_sphere_around_its_box_and_an_empty_one_is_nothing() {
        let ordered = |value: f32| if value < 0.0 { !value.to_bits() } else { value.to_bits() | 1 << 31 };
        let (low, high) = (Vec3::new(-1.0, 2.0, -9.0), Vec3::new(3.0, 6.0, -7.0));
        let report =
            Afterglow { corners: [-low, high].map(|corner| corner.to_array().map(ordered)), amount: 2.0 };
        let Disturbance { center, radius, amount } = report.disturbance(DVec3::X * 100.0).unwrap();
        assert_eq!((center, radius, amount), (DVec3::new(101.0, 4.0, -8.0), 3.0, 2.0));
        assert!(Afterglow::zeroed().disturbance(DVec3::ZERO).is_none());
    }
}
