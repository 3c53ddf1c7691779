//! Takes one picture after another, each with all the layers that its file will hold.

use glam::UVec2;

use super::{
    error::FilmError,
    layered::{Format, Layered},
};
use crate::{
    document::Document,
    gi::{Cones, VoxelSettings},
    gpu::Gpu,
    render::{Exposure, Headless, Layer, Picture, RenderError, RenderSettings},
    scene::{Camera, Scene},
    trace::{PathTracer, Shot},
};

/// How pictures are to be made.
#[derive(Clone, Debug)]
pub struct Order {
    pub size: UVec2,
    pub voxels: VoxelSettings,
    pub cones: Cones,
    pub settings: RenderSettings,
    pub layers: Vec<Layer>,
    /// From a cold start; for the path tracer, samples a pixel.
    pub frames: u32,
    pub path_trace: bool,
}

impl Order {
    /// It leaves out what a file of this format cannot hold.
    pub fn new(document: &Document, format: Format, size: UVec2, frames: u32) -> Self {
        let mut settings = document.picture.clone();
        settings.still_frames = settings.still_frames.max(frames).max(document.film.carry_frames);
        settings.transparent &= format != Format::Video;
        if format == Format::Exr {
            // Unlit materials undo the exposure, so this leaves them in their base colour.
            (settings.exposure, settings.compensation) = (Exposure::Fixed(1.0), 0.0);
        }
        let layers = Layer::ALL
            .iter()
            .copied()
            .filter(|layer| format == Format::Exr && document.output.layers.contains(layer));
        Self {
            size,
            voxels: document.voxels.clone(),
            cones: document.cones.clone(),
            settings,
            layers: layers.collect(),
            frames,
            path_trace: false,
        }
    }

    /// The frames of a picture from a cold start, or the path tracer's rows.
    pub fn steps(&self) -> usize {
        let pictures = 1 + usize::from(self.settings.transparent) + self.layers.len();
        pictures * if self.path_trace { self.size.y } else { self.frames } as usize
    }
}

pub struct Stills {
    pub order: Order,
    /// The path tracer needs none.
    pub headless: Option<Headless>,
}

impl Stills {
    pub fn new(order: Order) -> Self {
        Self { order, headless: None }
    }

    /// Forgets all light, and voxelizes `scene` for a first picture by `camera`.
    pub async fn start(&mut self, scene: &Scene, camera: &Camera) -> Result<(), RenderError> {
        match &mut self.headless {
            _ if self.order.path_trace => {}
            Some(headless) => headless.start_over_at(scene, Some(camera))?,
            None => {
                let gpu = Gpu::headless_async().await?;
                let headless = Headless::on(gpu, scene, self.order.size, &self.order.voxels, Some(camera))?;
                self.headless.insert(headless).cones = self.order.cones.clone();
            }
        }
        Ok(())
    }

    /// Runs frames for the light that they leave behind.
    pub fn run(&mut self, scene: &Scene, camera: &Camera, frames: u32) -> Result<(), RenderError> {
        let Some(headless) = &mut self.headless else { return Ok(()) };
        headless.settings.clone_from(&self.order.settings);
        (0..frames).try_for_each(|_| headless.frame(scene, camera))
    }

    /// Runs `frames` for each layer, and calls `on_step` for each of them.
    pub async fn take(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        frames: u32,
        on_step: impl Fn() + Sync,
    ) -> Result<Layered, FilmError> {
        let Self { order, headless } = self;
        let mut tracer = None;
        let mut expose = async |layer: Layer| -> Result<Picture, FilmError> {
            let settings = RenderSettings { layer, ..order.settings.clone() };
            let Some(headless) = headless else {
                let shot = Shot {
                    camera,
                    size: order.size,
                    samples: frames,
                    seed: order.cones.seed,
                    settings: &settings,
                };
                return Ok(shot.expose(tracer.get_or_insert_with(|| PathTracer::new(scene)), &on_step)?);
            };
            headless.settings = settings;
            for _ in 0..frames {
                headless.frame_async(scene, camera).await?;
                on_step();
            }
            Ok(headless.picture_async().await?)
        };
        let mut layered = Layered::plain(expose(order.settings.layer).await?, order.settings.clone());
        if order.settings.transparent {
            layered.alpha = Some(
                expose(Layer::Alpha)
                    .await?
                    .linear
                    .iter()
                    .map(|alpha| (alpha.element_sum() / 3.0).clamp(0.0, 1.0))
                    .collect(),
            );
        }
        for &layer in &order.layers {
            layered.layers.push((layer, expose(layer).await?.linear));
        }
        Ok(layered)
    }
}
