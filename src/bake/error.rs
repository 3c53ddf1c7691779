//! Why a bake has no result.

use crate::{gi::VolumeError, gpu::GpuError, scene::SceneError, sensing::SensingError};

/// Why a bake has no result. Each displays as one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// A setting is out of its range.
    #[error("{0}")]
    Setting(&'static str),
    /// The scene or a setting asks for more than the limits in `docs/bake.md`.
    #[error("{0}")]
    TooLarge(String),
    /// A mesh has no layout on a lightmap.
    #[error("'{object}' cannot be unwrapped: {cause}")]
    Unwrap {
        /// The name of an object with that mesh.
        object: String,
        /// What stands in the way.
        cause: String,
    },
    /// A mesh's numbers overflowed.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The scene cannot be voxelized.
    #[error(transparent)]
    Volume(VolumeError),
    /// The graphics device failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The bounces go on without end, as they do in a closed white room.
    #[error("{}", SensingError::Unsettled)]
    Unsettled,
    /// The caller has stopped it.
    #[error("it was stopped")]
    Stopped,
}

impl From<SensingError> for BakeError {
    fn from(error: SensingError) -> Self {
        match error {
            SensingError::Volume(VolumeError::Cancelled) | SensingError::Stopped => Self::Stopped,
            SensingError::Volume(error) => Self::Volume(error),
            SensingError::Gpu(error) => Self::Gpu(error),
            SensingError::Unsettled => Self::Unsettled,
        }
    }
}
