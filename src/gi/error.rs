use super::settings::VoxelSettings;
use crate::scene::TooManyLights;

/// Why a scene cannot be voxelized or lit.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum VolumeError {
    /// The resolution is not one of [`VoxelSettings::RESOLUTIONS`].
    #[error(
        "the resolution must be a power of two from {least} to {most}, not {0}",
        least = VoxelSettings::RESOLUTIONS.start(),
        most = VoxelSettings::RESOLUTIONS.end()
    )]
    Resolution(u32),
    /// The octree would pass the memory budget, or the device's limits.
    #[error("resolution {resolution} {shortage}; {}", advice(*.fitting))]
    TooLarge {
        /// The resolution asked for.
        resolution: u32,
        /// What there is too little of.
        shortage: Shortage,
        /// The greatest resolution that is expected to fit.
        fitting: Option<u32>,
    },
    /// More suns, or more lamps, are on than can be.
    #[error("{}", TooManyLights { found: *.found, limit: *.limit })]
    TooManyLights {
        /// How many are on.
        found: usize,
        /// How many may be.
        limit: usize,
    },
    /// The build was stopped by its progress callback.
    #[error("voxelizing was cancelled")]
    Cancelled,
}

impl From<TooManyLights> for VolumeError {
    fn from(TooManyLights { found, limit }: TooManyLights) -> Self {
        Self::TooManyLights { found, limit }
    }
}

/// What an octree needs and cannot have. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Shortage {
    /// [`VoxelSettings::memory_budget`].
    #[error("needs about {} MiB, over the memory budget of {} MiB", .needed.div_ceil(1 << 20), .limit >> 20)]
    Budget {
        /// For everything.
        needed: u64,
        /// The budget.
        limit: u64,
    },
    /// The size of one buffer or texture.
    #[error("needs about {} MiB in one piece, and the adapter allows {} MiB", .needed.div_ceil(1 << 20), .limit >> 20)]
    Device {
        /// For the largest piece.
        needed: u64,
        /// The device's limit.
        limit: u64,
    },
    /// What any octree can hold.
    #[error("makes more than the limit of {limit} voxels")]
    Voxels {
        /// The limit, in voxels.
        limit: u64,
    },
}

fn advice(fitting: Option<u32>) -> String {
    fitting.map_or("no resolution fits".into(), |resolution| format!("resolution {resolution} would fit"))
}
