//! Why a picture cannot be rendered.

use glam::UVec2;

use crate::{gi::VolumeError, gpu::GpuError};

pub(super) const MAX_PIXELS: u64 = 8192 * 4320;

/// Why a picture could not be made.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The picture is empty, or too large.
    #[error(
        "cannot render {}x{}: each side must be from 1 to {max_side} pixels, and the whole at most {} pixels",
        size.x,
        size.y,
        MAX_PIXELS
    )]
    Size {
        /// The size asked for.
        size: UVec2,
        /// The device's limit.
        max_side: u32,
    },
    /// The scene could not be voxelized or lit.
    #[error(transparent)]
    Volume(#[from] VolumeError),
    /// The graphics device failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}
