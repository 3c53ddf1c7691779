//! The picture that follows the editor, frame after frame, and what it costs.

use std::collections::VecDeque;

use glam::UVec2;
use web_time::Instant;

use super::{gauge::Gauge, governor::Governor};
use crate::{
    document::Document,
    gi::{Pace, Recorder, Tracer, Volume, VoxelSettings, Voxels},
    gpu::{Gpu, Timer},
    platform,
    render::{RenderError, RenderSettings, Renderer, Shot},
    scene::Scene,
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
    /// GPU milliseconds in a recent frame.
    pub passes: Vec<(&'static str, f64)>,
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
    timer: Timer,
    governor: Governor,
    exposure: Gauge<Option<f32>>,
    spot: Gauge<Option<(Option<f32>, f32)>>,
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
        self.renderer.restart();
    }

    /// Differs whenever the octree may.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether another frame would change the picture.
    pub fn is_busy(&self) -> bool {
        self.volume.is_some() && self.failure.is_none() && !self.renderer.is_settled()
    }

    /// 1 over the luminance that the picture shows as white.
    pub fn exposure(&self) -> f32 {
        let reading = || {
            let exposure = self.renderer.read_exposure(&self.gpu);
            async { exposure.await.ok().filter(|exposure| exposure.is_normal()) }
        };
        self.exposure.read(reading, || ()).unwrap_or(1.0)
    }

    /// The lux, if there is a surface, and the cd/m² at a share of the picture's size.
    pub fn spot_reading(
        &mut self,
        context: &egui::Context,
        layer: crate::render::Layer,
        place: glam::Vec2,
    ) -> Option<(Option<f32>, f32)> {
        let volume = self.volume.as_ref().filter(|_| self.failure.is_none())?;
        let reading = || {
            let reading = self.renderer.spot_reading(&self.gpu, volume, layer, place);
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
        RenderSettings { scale, ..picture.clone() }
    }

    /// Submits a frame of `size` pixels. A finished picture of the same things costs nothing.
    pub fn draw(&mut self, editor: &Editor, size: UVec2) {
        let start = Instant::now();
        // Voxels arrive when they are built, so that no frame waits for them.
        let mut pace = Pace { waits: false, ..Pace::default() };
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
        if let Ok(Some(passes)) = gpu.guard(|| self.timer.collect()) {
            self.costs.passes = passes;
        }
        self.failure = gpu.guard(|| self.record(editor, size, pace)).ok().and_then(Result::err);
        if platform::IS_BROWSER {
            // It cannot be waited for when a button needs it.
            self.exposure();
        }
        self.costs.busy_since = self.is_busy().then_some(start);
    }

    fn record(&mut self, editor: &Editor, size: UVec2, pace: Pace) -> Result<(), RenderError> {
        let picture = self.picture_settings(editor.document());
        let Some(volume) = &mut self.volume else { return Ok(()) };
        let (scene, document, camera) = (editor.scene(), editor.document(), editor.camera());
        self.renderer.resize(size)?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut recorder = Recorder::timed(&mut encoder, &mut self.timer);
        volume.set_views(&[self.renderer.request(&camera, &picture)]);
        volume.set_pace(pace);
        let octree = volume.octree_revision();
        let updated = volume.update(&mut recorder, scene, &document.cones);
        self.revision += u64::from(volume.octree_revision() != octree);
        if updated.is_ok() {
            self.renderer.render(&mut recorder, Shot::new(scene, volume, &document.cones, &camera, &picture));
        }
        self.timer.end_frame(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
        Ok(updated?)
    }
}
