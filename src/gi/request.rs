//! What a host tells a volume about its cameras and its frames.

use std::time::Duration;

use glam::{DVec3, UVec2};

/// What one view needs of a [`Volume`](crate::gi::Volume).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewRequest {
    /// Where the camera is. The octree and the shadows are finest there.
    pub position: DVec3,
    /// The view's size in pixels. Further bounces get cones in proportion, and the view counts against
    /// the memory budget.
    pub size: UVec2,
    /// Whether [`View::trace_voxels`](crate::gi::View::trace_voxels) is called, which reads bricks that
    /// no other cone does.
    pub shows_voxels: bool,
    /// What the view takes of the memory budget.
    pub(crate) bytes: u64,
}

/// How a volume's updates follow one another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pace {
    /// The time from one update to the next; 1/30 s by default. Light follows changes, and detail
    /// follows cameras, at rates that are set in seconds.
    pub frame_time: Duration,
    /// Whether an update waits for the voxelizer, as it does by default. Then its result never depends on
    /// timing. Otherwise voxels arrive when they are built. Either way, lamps and objects take turns when
    /// more of them change than one update has time for: a waiting object is drawn where it is, but bounces
    /// light from where it was, and a large one that keeps moving is 1/30 s later still. An update that waits
    /// does all that is left, if the scene is the same as in the one before. It also polls the device until the
    /// GPU has finished the update before last, whose report of lingering light it reads.
    pub waits: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self { frame_time: Duration::from_secs(1) / 30, waits: true }
    }
}

impl Pace {
    /// The frame time, clamped so that no budget that is set by the second becomes zero or huge.
    pub(crate) fn seconds(self) -> f32 {
        self.frame_time.as_secs_f32().clamp(1e-3, 1.0)
    }
}
