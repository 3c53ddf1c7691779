//! One frame's work on the volume's light, in the order that it runs.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::octree::Succession;

/// Surfels that one workgroup lights.
pub const BLOCK_SURFELS: u32 = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    pub injections: Vec<Injection>,
    pub successions: Vec<Succession>,
    pub bounce: Bounce,
    /// The tiles whose bricks are filled again.
    pub tiles: Vec<Range<u32>>,
}

/// A sum of direct light that each surfel has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sum {
    /// Of the lights that have not changed lately.
    Resting,
    /// Of all: the resting sum, if there is one, and the others.
    Whole,
}

#[derive(Debug, PartialEq)]
pub struct Injection {
    pub sum: Sum,
    /// By their records.
    pub lights: Vec<u32>,
    /// Of [`BLOCK_SURFELS`].
    pub blocks: Vec<u32>,
}

/// The probes that trace a round of cones.
#[derive(Debug, Default, PartialEq)]
pub struct Bounce {
    /// There is one job for each probe of the runs.
    pub runs: Vec<ProbeRun>,
    pub job_count: u32,
    /// From each probe.
    pub cone_count: u32,
    /// The first jobs, whose light is still travelling, then run this many more rounds.
    pub travelling: u32,
    pub further_rounds: u32,
}

impl Bounce {
    /// Gives these `probes` jobs.
    pub(super) fn push(&mut self, probes: Range<u32>, state: u32) {
        let goes_on = |last: &ProbeRun| {
            last.state == state && last.first_probe + (self.job_count - last.first_job) == probes.start
        };
        if !self.runs.last().is_some_and(goes_on) && !probes.is_empty() {
            self.runs.push(ProbeRun { first_job: self.job_count, first_probe: probes.start, state });
        }
        self.job_count += probes.len() as u32;
    }

    /// What `shaders/gi/probe_jobs.wgsl` makes of the runs.
    #[cfg(test)]
    pub fn jobs(&self) -> Vec<[u32; 2]> {
        let job = |job: u32| {
            let run = self.runs[self.runs.partition_point(|run| run.first_job <= job) - 1];
            [run.first_probe + job - run.first_job, run.state]
        };
        (0..self.job_count).map(job).collect()
    }
}

/// See `shaders/gi/probe_jobs.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct ProbeRun {
    pub first_job: u32,
    pub first_probe: u32,
    pub state: u32,
}

/// Which nodes get their bricks filled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filling {
    /// Narrow cones read no others.
    Planar,
    All,
}

impl Filling {
    /// Those that a brick needs room for. A planar node shows only the two sides of its own axis.
    pub fn directions(self) -> u32 {
        if self == Self::All { 6 } else { 2 }
    }
}
