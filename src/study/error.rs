//! Why a study has no result.

use super::layout::{Misfit, PlaneError};
use crate::{gi::VolumeError, gpu::GpuError, sensing::SensingError};

#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    #[error(transparent)]
    Misfit(#[from] Misfit),
    #[error(transparent)]
    Plane(#[from] PlaneError),
    #[error(transparent)]
    Volume(#[from] VolumeError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Sensing(#[from] SensingError),
    #[error(
        "the noise at sensor {} stayed at {:.1}% of its lux, above the goal of {}%; --noise sets another goal",
        sensor + 1, 100.0 * noise, 100.0 * *goal as f32
    )]
    Noisy { sensor: usize, noise: f64, goal: f64 },
    #[error("a year may have {most} sensors, and this has {0}; widen the spacing, or choose one room", most = MOST_YEAR_SENSORS)]
    TooMany(usize),
    #[error("it was stopped")]
    Stopped,
}

/// Their lux for a year take 900 MB.
pub const MOST_YEAR_SENSORS: usize = 50_000;

/// Is told the share of the work that is done, and may stop it.
pub trait Progress: Fn(f32) -> std::ops::ControlFlow<()> {
    fn tell(&self, share: f32) -> Result<(), StudyError> {
        self(share).continue_value().ok_or(StudyError::Stopped)
    }
}

impl<T: Fn(f32) -> std::ops::ControlFlow<()>> Progress for T {}
