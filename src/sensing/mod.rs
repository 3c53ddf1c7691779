//! A scene's light, settled on a device and read by sensors. Studies and bakes both start from it.

use std::ops::ControlFlow;

use glam::{DVec3, UVec2, Vec3, Vec4};

use crate::{
    gi::{Cones, Paths, Sensor, SensorPass, Tracer, ViewRequest, Volume, VolumeError, VoxelSettings, Voxels},
    gpu::{Gpu, GpuError, readback},
    scene::Scene,
};

/// The light settles in far fewer updates.
const MOST_UPDATES: u32 = 1024;

/// Why there is no settled light to read.
#[derive(Debug, thiserror::Error)]
pub enum SensingError {
    /// The scene could not be voxelized or lit.
    #[error(transparent)]
    Volume(#[from] VolumeError),
    /// The device failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The bounces did not fade.
    #[error(
        "the bounced light had not settled after {MOST_UPDATES} updates; lower the highest reflectances, or limit --bounces"
    )]
    Unsettled,
    /// A progress callback asked to stop.
    #[error("it was stopped")]
    Stopped,
}

/// A scene's lit volume, and the pass that traces sensors through it.
pub struct Station<'a> {
    gpu: &'a Gpu,
    scene: &'a Scene,
    cones: &'a Cones,
    volume: Volume,
    /// Made once the volume has the triangles.
    pass: Option<SensorPass>,
}

impl<'a> Station<'a> {
    /// Voxelizes the scene. Its light is not there before [`Self::settle`].
    pub fn new(
        gpu: &'a Gpu,
        scene: &'a Scene,
        (voxels, cones): (&VoxelSettings, &'a Cones),
        progress: impl FnMut(f32) -> ControlFlow<()>,
    ) -> Result<Self, SensingError> {
        let mut voxels = Voxels::build_for(scene, voxels, Some(&gpu.device.limits()), progress)?;
        voxels.serves_sensors = true;
        let volume = Volume::new(&Tracer::new(&gpu.device, &gpu.queue), voxels)?;
        Ok(Self { gpu, scene, cones, volume, pass: None })
    }

    /// The size of the scene's leaves.
    pub fn leaf_size(&self) -> f64 {
        self.volume.statistics().voxel_size
    }

    /// Makes the octree finest at these points, and waits for its light.
    pub async fn settle(
        &mut self,
        viewpoints: &[DVec3],
        progress: impl Fn(f32) -> ControlFlow<()>,
    ) -> Result<(), SensingError> {
        let views = viewpoints.iter().map(|&position| ViewRequest::new(position, UVec2::ONE));
        self.volume.set_views(&Vec::from_iter(views));
        for update in 0..MOST_UPDATES {
            submit(self.gpu, |encoder| self.volume.update(encoder, self.scene, self.cones)).await??;
            progress(1.0 - 0.97_f32.powi(update as i32)).continue_value().ok_or(SensingError::Stopped)?;
            if self.volume.is_settled() {
                return Ok(());
            }
        }
        Err(SensingError::Unsettled)
    }

    /// How many lights [`Route::Lights`](crate::gi::Route::Lights) aims at.
    pub fn light_count(&self, paths: &Paths) -> u32 {
        paths.lights(&self.volume).len() as u32
    }

    /// The mean of each sensor's paths.
    pub async fn trace(&mut self, sensors: &[(u32, Sensor)], paths: &Paths) -> Result<Vec<Vec3>, GpuError> {
        let pass = self.pass.get_or_insert_with(|| SensorPass::new(&self.volume));
        let sums = submit(self.gpu, |encoder| pass.encode(encoder, &self.volume, sensors, paths)).await?;
        let sums = readback::buffer::<Vec4>(self.gpu, &sums).await?;
        let count = (paths.threads as usize * paths.runs.len()) as f64;
        let mean =
            |threads: &[Vec4]| threads.iter().map(|sum| sum.truncate().as_dvec3()).sum::<DVec3>() / count;
        Ok(sums
            .chunks(paths.threads as usize)
            .take(sensors.len())
            .map(|threads| mean(threads).as_vec3())
            .collect())
    }
}

/// Submits what `record` encodes, and waits for the device to finish it.
pub async fn submit<T>(
    gpu: &Gpu,
    record: impl FnOnce(&mut wgpu::CommandEncoder) -> T,
) -> Result<T, GpuError> {
    let outcome = gpu.guard(|| {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let outcome = record(&mut encoder);
        gpu.queue.submit([encoder.finish()]);
        outcome
    })?;
    gpu.finished().await.map(|()| outcome)
}
