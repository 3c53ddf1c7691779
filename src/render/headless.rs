//! Rendering on a device of our own, with no window.

use std::ops::ControlFlow;

use glam::UVec2;

use super::{Picture, RenderError, RenderSettings, Renderer};
use crate::{
    gi::{Cones, Recorder, Statistics, Tracer, Volume, VoxelSettings, Voxels},
    gpu::{FrameCost, Gpu, Timer},
    scene::{Camera, Scene},
};

/// A device, a volume and a renderer together: the short way from a scene to a picture. A browser
/// cannot wait for the GPU, so use the `async` methods there.
pub struct Headless {
    /// How light is traced.
    pub cones: Cones,
    /// What the picture shows.
    pub settings: RenderSettings,
    gpu: Gpu,
    tracer: Tracer,
    volume: Volume,
    renderer: Renderer,
    timer: Timer,
}

impl std::fmt::Debug for Headless {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Headless({}, {})", self.adapter_name(), self.renderer.size())
    }
}

impl Headless {
    /// Opens the best adapter and voxelizes `scene`. The cones start as the preset in `voxels`.
    pub fn new(scene: &Scene, size: UVec2, voxels: &VoxelSettings) -> Result<Self, RenderError> {
        Self::on(Gpu::headless()?, scene, size, voxels, None)
    }

    /// The same on a device of yours. Voxelizing is quicker if the first frame's `camera` is known.
    pub fn on(
        gpu: Gpu,
        scene: &Scene,
        size: UVec2,
        voxels: &VoxelSettings,
        camera: Option<&Camera>,
    ) -> Result<Self, RenderError> {
        Renderer::check_size(size, &gpu.device.limits())?;
        let tracer = Tracer::new(&gpu.device, &gpu.queue);
        let volume = build(&tracer, scene, voxels, camera)?;
        let (renderer, timer) = (Renderer::new(&tracer, size)?, Timer::new(&gpu.device, &gpu.queue));
        gpu.check()?;
        Ok(Self {
            cones: voxels.quality.into(),
            settings: RenderSettings { texture_filter: voxels.quality.into(), ..RenderSettings::default() },
            gpu,
            tracer,
            volume,
            renderer,
            timer,
        })
    }

    /// Runs `frames` frames, and gives the picture. About 32 make a clean one from a cold start.
    pub fn render(&mut self, scene: &Scene, camera: &Camera, frames: u32) -> Result<Picture, RenderError> {
        (0..frames).try_for_each(|_| self.frame(scene, camera))?;
        self.picture()
    }

    /// Runs one frame and waits for it. Only what has changed in `scene` is voxelized again.
    pub fn frame(&mut self, scene: &Scene, camera: &Camera) -> Result<(), RenderError> {
        pollster::block_on(self.frame_async(scene, camera))
    }

    /// [`Self::frame`], without blocking in a browser.
    pub async fn frame_async(&mut self, scene: &Scene, camera: &Camera) -> Result<(), RenderError> {
        self.begin_frame(scene, camera)?;
        Ok(self.gpu.finished().await?)
    }

    /// The CPU's part of a frame.
    pub fn begin_frame(&mut self, scene: &Scene, camera: &Camera) -> Result<(), RenderError> {
        self.gpu.clone().guard(|| self.submit(scene, camera))?
    }

    /// Waits for the GPU's part.
    pub fn end_frame(&self) -> Result<(), RenderError> {
        Ok(self.gpu.wait()?)
    }

    fn submit(&mut self, scene: &Scene, camera: &Camera) -> Result<(), RenderError> {
        let frame = self.renderer.plan(&mut self.volume, scene, &self.cones, camera, &self.settings)?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.record(Recorder::timed(&mut encoder, &mut self.timer), &mut self.volume, frame);
        self.timer.end_frame(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// The last frame's picture.
    pub fn picture(&self) -> Result<Picture, RenderError> {
        pollster::block_on(self.picture_async())
    }

    /// [`Self::picture`], without blocking in a browser.
    pub async fn picture_async(&self) -> Result<Picture, RenderError> {
        Ok(self.renderer.read_picture(&self.gpu).await?)
    }

    /// Starts cold on `scene`: what follows is exactly what a new `Headless` would give.
    pub fn start_over(&mut self, scene: &Scene) -> Result<(), RenderError> {
        self.start_over_at(scene, None)
    }

    /// The same, and quicker if the first frame's `camera` is known.
    pub fn start_over_at(&mut self, scene: &Scene, camera: Option<&Camera>) -> Result<(), RenderError> {
        self.volume = build(&self.tracer, scene, &self.volume.voxels().settings().clone(), camera)?;
        self.renderer.reset();
        Ok(self.gpu.check()?)
    }

    /// The next frame has nothing to do with those before, though the light in the octree stays.
    pub fn cut(&mut self) {
        self.renderer.reset();
    }

    /// The octree's size.
    pub fn statistics(&self) -> Statistics {
        self.volume.statistics()
    }

    /// As in [`Self::statistics`], at no cost.
    pub fn gpu_bytes(&self) -> u64 {
        self.volume.gpu_bytes()
    }

    /// All that is allocated for the picture's size.
    pub fn view_bytes(&self) -> u64 {
        self.renderer.view_bytes()
    }

    /// What renders.
    pub fn adapter_name(&self) -> String {
        self.gpu.name()
    }

    #[cfg(test)]
    pub(crate) fn spot_reading(&mut self, place: glam::Vec2) -> Option<super::SpotReading> {
        pollster::block_on(self.renderer.spot_reading(&self.gpu, &self.volume, place)?)
    }

    #[cfg(test)]
    pub(crate) fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// The GPU's times and counts for the first frame since the last call.
    pub fn frame_cost(&mut self) -> FrameCost {
        self.gpu.guard(|| self.timer.collect()).ok().flatten().unwrap_or_default()
    }
}

fn build(
    tracer: &Tracer,
    scene: &Scene,
    settings: &VoxelSettings,
    camera: Option<&Camera>,
) -> Result<Volume, RenderError> {
    let (limits, position) = (tracer.device().limits(), camera.map(|camera| camera.position));
    let voxels = Voxels::build_around(scene, settings, Some(&limits), position.as_slice(), |_| {
        ControlFlow::Continue(())
    })?;
    Ok(Volume::new(tracer, voxels)?)
}
