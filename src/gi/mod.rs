//! The embeddable core: bounced light for any wgpu renderer.
//!
//! [`Voxels`] is a scene's octree on the CPU. A [`Volume`] keeps it on the GPU, lit and in step with
//! the scene. Each [`View`] traces cones through a volume from one camera's G-buffer. All of them
//! only record commands: they never submit or install error handlers, and they need nothing above
//! WebGPU's default features and limits. They wait for the GPU only as [`Pace::waits`] describes.
//! `examples/embed` is a whole host.

mod changes;
mod course;
mod error;
mod exactness;
mod explain;
#[cfg(feature = "io")]
mod glazing;
mod library;
mod lights;
mod memory;
mod request;
mod schedule;
#[cfg(feature = "io")]
mod sensors;
mod settings;
mod stages;
#[cfg(test)]
mod tests;
mod tracer;
mod view;
mod volume;
mod voxels;
#[cfg(feature = "io")]
mod year;

pub use crate::{gpu::Recorder, voxelize::Coverage};
pub use error::{Shortage, VolumeError};
pub use explain::{Cube, Lod};
pub use request::{Pace, ViewRequest};
#[cfg(feature = "io")]
pub use sensors::Sensor;
#[cfg(feature = "io")]
pub(crate) use sensors::{Channels, Paths, Route, SensorPass};
pub use settings::{ConeMode, Cones, Quality, VoxelSettings};
pub(crate) use stages::Stages;
pub use tracer::Tracer;
pub(crate) use view::{
    ConeFrame, ConeVariant, EyeFrame, GuideSource, RayCaster, Rays, ScreenLight, Squares, Stratum, Tracing,
};
pub use view::{Eye, SquareRule, Surfaces, View};
pub(crate) use volume::Update;
pub use volume::Volume;
#[cfg(test)]
pub(crate) use volume::plan as plan_volume;
pub use voxels::{Statistics, Voxels};
#[cfg(feature = "io")]
pub(crate) use year::{HourSky, Judgement, RayScene, YearPass};
pub use {
    crate::octree::walk::{Refusal, Verdict},
    course::{ConeStep, Course},
};
