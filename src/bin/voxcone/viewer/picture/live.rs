//! The picture that follows the editor, frame after frame, and what it costs.

use std::collections::VecDeque;

use glam::UVec2;
use voxcone::{
    gi::{Pace, Recorder, Tracer, Volume, VoxelSettings, Voxels},
    gpu::{FrameCost, Gpu, Timer},
    render::{PlannedFrame, RenderError, RenderSettings, Renderer, SpotReading},
    scene::Scene,
};
use web_time::Instant;

use super::{gauge::Gauge, governor::Governor};
use crate::{
    document::Document,
    platform,
    viewer::{
        editing::Editor,
        job::{Failure, Progress},
    },
};

/// The frames whose times are kept.
pub const PLOTTED_FRAMES: usize = 120;

#[derive(Debug, Default)]
pub struct Costs {
    /// Milliseconds from the start of one frame to that of the next. Idle time is left out.
    pub frames: VecDeque<f64>,
    /// Of a recent frame: the milliseconds until it was submitted, and what it cost on the GPU.
    pub cpu_ms: f64,
    pub gpu: FrameCost,
    /// When the last frame began, if it left work for the next.
    busy_since: Option<Instant>,
}

pub struct Live {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub costs: Costs,
    /// Why the picture is not following the editor, for as long as that lasts.
    pub failure: Option<RenderError>,
    pub tracer: Tracer,
    volume: Option<Volume>,
    /// Grows with each new volume, and with each change of the octree in it.
    revision: u64,
    /// A frame that waits for its pipelines. The window goes on meanwhile, with the last picture.
    planned: Option<PlannedFrame>,
    timer: Timer,
    governor: Governor,
    exposure: Gauge<Option<f32>>,
    spot: Gauge<Option<SpotReading>>,
}

/// Makes volumes, on any thread.
pub struct VolumeBuilder(Tracer);

impl VolumeBuilder {
    pub fn build(
        &self,
        scene: &Scene,
        settings: &VoxelSettings,
        progress: &Progress,
    ) -> Result<Volume, Failure> {
        let limits = self.0.device().limits();
        let voxels = Voxels::build_for(scene, settings, Some(&limits), |share| progress.report(share))?;
        Ok(Volume::new(&self.0, voxels)?)
    }
}

impl Live {
    pub fn new(gpu: Gpu) -> Result<Self, RenderError> {
        let tracer = Tracer::new(&gpu.device, &gpu.queue);
        Self::with_tracer(gpu, tracer)
    }

    pub fn with_tracer(gpu: Gpu, tracer: Tracer) -> Result<Self, RenderError> {
        Ok(Self {
            renderer: Renderer::new(&tracer, UVec2::ONE)?,
            timer: Timer::new(&gpu.device, &gpu.queue),
            gpu,
            tracer,
            costs: Costs::default(),
            failure: None,
            volume: None,
            revision: 0,
            planned: None,
            governor: Governor::default(),
            exposure: Gauge::default(),
            spot: Gauge::default(),
        })
    }

    pub fn builder(&self) -> VolumeBuilder {
        VolumeBuilder(self.tracer.clone())
    }

    pub fn volume(&self) -> Option<&Volume> {
        self.volume.as_ref()
    }

    pub fn set_volume(&mut self, volume: Volume) {
        (self.volume, self.revision) = (Some(volume), self.revision + 1);
        if self.planned.take().is_some() {
            self.renderer.reset();
        }
        self.renderer.restart();
    }

    /// Differs whenever the octree may.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether another frame would change the picture.
    pub fn is_busy(&self) -> bool {
        self.planned.is_some()
            || (self.volume.is_some() && self.failure.is_none() && !self.renderer.is_settled())
    }

    /// 1 over the luminance that the picture shows as white.
    pub fn exposure(&self) -> f32 {
        let reading = || {
            let exposure = self.renderer.read_exposure(&self.gpu);
            async { exposure.await.ok().filter(|exposure| exposure.is_normal()) }
        };
        self.exposure.read(reading, || ()).unwrap_or(1.0)
    }

    /// The light at a share of the picture's size.
    pub fn spot_reading(&mut self, context: &egui::Context, place: glam::Vec2) -> Option<SpotReading> {
        let volume = self.volume.as_ref().filter(|_| self.failure.is_none() && self.planned.is_none())?;
        let reading = || {
            let reading = self.renderer.spot_reading(&self.gpu, volume, place);
            async { reading?.await }
        };
        let waking = context.clone();
        let spot = self.spot.read(reading, move || waking.request_repaint());
        // The first reading waits for a frame.
        if !self.renderer.is_settled() {
            context.request_repaint();
        }
        spot
    }

    /// The document's, at the scale that holds its frame rate.
    pub fn picture_settings(&self, Document { window, picture, .. }: &Document) -> RenderSettings {
        let scale = window.frame_rate.map_or(picture.scale, |_| self.governor.scale(picture.scale));
        let mut picture = picture.clone();
        picture.scale = scale;
        picture
    }

    /// Submits a frame of `size` pixels. A finished picture of the same things costs nothing.
    pub fn draw(&mut self, editor: &Editor, size: UVec2) {
        let start = Instant::now();
        // Voxels arrive when they are built, so that no frame waits for them.
        let mut pace = with!(Pace { waits: false, ..Pace::default() });
        if let Some(earlier) = self.costs.busy_since.take() {
            pace.frame_time = start - earlier;
            self.costs.frames.push_back((start - earlier).as_secs_f64() * 1e3);
            self.costs.frames.drain(..self.costs.frames.len().saturating_sub(PLOTTED_FRAMES));
            // A picture at rest keeps its scale, since another would start its refinement again.
            let Document { window, picture, .. } = editor.document();
            if let Some(rate) = window.frame_rate.filter(|_| self.renderer.samples() == 1) {
                self.governor.observe((start - earlier).as_secs_f32(), rate as f32, picture.scale);
            }
        }
        // Delivers the timer's readings. A failure is kept by the device, and found after the frame.
        _ = self.gpu.poll(wgpu::PollType::Poll);
        let gpu = self.gpu.clone();
        if let Ok(Some(cost)) = gpu.guard(|| self.timer.collect()) {
            self.costs.gpu = cost;
        }
        if self.planned.is_none() {
            self.failure = gpu.guard(|| self.plan(editor, size, pace)).ok().and_then(Result::err);
        }
        if let Some(planned) = self.planned.take_if(|planned| planned.is_ready()) {
            let has_work = planned.draws();
            _ = gpu.guard(|| self.submit(planned));
            self.costs.cpu_ms =
                if has_work { start.elapsed().as_secs_f64() * 1e3 } else { self.costs.cpu_ms };
        }
        if platform::IS_BROWSER {
            // It cannot be waited for when a button needs it.
            self.exposure();
        }
        self.costs.busy_since = (self.is_busy() && self.planned.is_none()).then_some(start);
    }

    fn plan(&mut self, editor: &Editor, size: UVec2, pace: Pace) -> Result<(), RenderError> {
        let picture = self.picture_settings(editor.document());
        let Some(volume) = &mut self.volume else { return Ok(()) };
        let (scene, document, camera) = (editor.scene(), editor.document(), editor.camera());
        self.renderer.resize(size)?;
        volume.set_pace(pace);
        let octree = volume.octree_revision();
        let planned = self.renderer.plan(volume, scene, &document.cones, &camera, &picture);
        self.revision += u64::from(volume.octree_revision() != octree);
        self.planned = Some(planned?);
        Ok(())
    }

    fn submit(&mut self, frame: PlannedFrame) {
        let Some(volume) = &mut self.volume else { return };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.record(Recorder::timed(&mut encoder, &mut self.timer), volume, frame);
        self.timer.end_frame(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
    }
}
