//! How a study goes, and how it fails.

use super::layout::{Misfit, PlaneError};
use crate::{gi::VolumeError, gpu::GpuError, sensing::SensingError};

/// Why a study has no result.
#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    /// The model seems not to be in metres with Y up.
    #[error(transparent)]
    Misfit(#[from] Misfit),
    /// No sensors could be laid out.
    #[error(transparent)]
    Plane(#[from] PlaneError),
    /// The scene could not be voxelized or lit.
    #[error(transparent)]
    Volume(#[from] VolumeError),
    /// The device failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The light did not settle.
    #[error(transparent)]
    Sensing(SensingError),
    /// A sensor stayed too noisy.
    #[error(
        "the noise at sensor {} stayed at {:.1}% of its lux, above the goal of {}%; --noise sets another goal",
        sensor + 1, 100.0 * noise, 100.0 * *goal as f32
    )]
    Noisy {
        /// Its number, from 0.
        sensor: usize,
        /// Its standard error, as a share of its lux.
        noise: f64,
        /// The share that was allowed.
        goal: f64,
    },
    /// A year has this many sensors, which is too many.
    #[error("a year may have {most} sensors, and this has {0}; widen the spacing, or choose one room", most = MOST_YEAR_SENSORS)]
    TooMany(usize),
    /// Its progress callback asked to stop.
    #[error("it was stopped")]
    Stopped,
}

impl From<SensingError> for StudyError {
    fn from(error: SensingError) -> Self {
        match error {
            SensingError::Volume(VolumeError::Cancelled) | SensingError::Stopped => Self::Stopped,
            SensingError::Volume(error) => Self::Volume(error),
            SensingError::Gpu(error) => Self::Gpu(error),
            SensingError::Unsettled => Self::Sensing(SensingError::Unsettled),
        }
    }
}

/// A year's lux at this many sensors take 900 MB.
pub const MOST_YEAR_SENSORS: usize = 50_000;

/// Is told the share of the work that is done, and may stop it.
pub trait Progress: Fn(f32) -> std::ops::ControlFlow<()> {
    /// Tells it, and fails if it asks to stop.
    fn tell(&self, share: f32) -> Result<(), StudyError> {
        self(share).continue_value().ok_or(StudyError::Stopped)
    }
}

impl<T: Fn(f32) -> std::ops::ControlFlow<()>> Progress for T {}
