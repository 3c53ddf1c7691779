//! One frame's work on the volume's light, in the order that it runs.

use crate::octree::Succession;

/// Surfels that one workgroup lights.
pub const BLOCK_SURFELS: u32 = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    pub injections: Vec<Injection>,
    pub successions: Vec<Succession>,
    pub bounce: Bounce,
    /// The tiles whose bricks are filled again.
    pub tiles: Vec<u32>,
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
    /// `jobs` in `shaders/gi/bounce.wgsl`.
    pub jobs: Vec<[u32; 2]>,
    /// From each probe.
    pub cone_count: u32,
    /// The first jobs, whose light is still travelling, then run this many more rounds.
    pub travelling: u32,
    pub further_rounds: u32,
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
