//! One camera's frames.

use glam::{UVec2, Vec2};

use super::{
    Layer, RenderError, RenderSettings,
    director::{Director, Take},
    history::History,
    passes::{self, Setup, Variant},
    resident::Resident,
};
use crate::{
    gi::{Cones, Eye, Recorder, Tracer, Update, ViewRequest, Volume, VolumeError},
    gpu::{
        Gpu, Padding,
        graph::{Compilation, Executor, Graph},
        readback, resources,
    },
    raster::AtlasLimits,
    scene::{Camera, Scene},
};

/// What one frame shows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shot<'a> {
    /// The scene that the volume was last updated with.
    pub scene: &'a Scene,
    /// Its light, which [`Volume::update`] has brought up to date in this frame.
    pub volume: &'a Volume,
    /// The view.
    pub camera: &'a Camera,
    /// What to show of it.
    pub settings: &'a RenderSettings,
}

impl<'a> Shot<'a> {
    /// Gathers the parts.
    pub fn new(
        scene: &'a Scene,
        volume: &'a Volume,
        camera: &'a Camera,
        settings: &'a RenderSettings,
    ) -> Self {
        Self { scene, volume, camera, settings }
    }
}

/// A frame that has been [planned](Renderer::plan), and not yet recorded.
#[derive(Debug)]
pub struct PlannedFrame {
    update: Option<Update>,
    picture: Graph,
    compilation: Option<Compilation>,
}

impl PlannedFrame {
    /// Whether all its pipelines have been compiled.
    pub fn is_ready(&self) -> bool {
        self.compilation.as_ref().is_none_or(Compilation::is_finished)
    }

    /// Whether it changes the picture.
    pub fn draws(&self) -> bool {
        !self.picture.is_empty()
    }
}

/// The light at one place in a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpotReading {
    /// The lux that arrive at the surface there, if there is one.
    pub illuminance: Option<f32>,
    /// In cd/m².
    pub luminance: f32,
}

/// Draws a scene, lit by a [`Volume`], into textures of its own. It records commands, and never
/// submits or waits.
pub struct Renderer {
    tracer: Tracer,
    size: UVec2,
    pub(super) director: Director,
    pub(super) executor: Executor,
    pub(super) resident: Resident,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Renderer({})", self.size())
    }
}

impl Renderer {
    /// The most pixels in a picture: those of 8K cinema.
    pub const MAX_PIXELS: u64 = super::error::MAX_PIXELS;

    /// A renderer for pictures of `size` pixels.
    pub fn new(tracer: &Tracer, size: UVec2) -> Result<Self, RenderError> {
        let (device, queue) = (tracer.device(), tracer.queue());
        Self::check_size(size, &device.limits())?;
        Ok(Self {
            tracer: tracer.clone(),
            size,
            director: Director::new(AtlasLimits::new(&device.limits(), device.features())),
            executor: tracer.executor(),
            resident: Resident::new(device, queue, size),
        })
    }

    /// Refuses a size that is too large for a picture, or for a device with these `limits`.
    pub fn check_size(size: UVec2, limits: &wgpu::Limits) -> Result<(), RenderError> {
        let max_side = limits.max_texture_dimension_2d;
        let fits = (1..=Self::MAX_PIXELS).contains(&(u64::from(size.x) * u64::from(size.y)))
            && size.max_element() <= max_side;
        if fits { Ok(()) } else { Err(RenderError::Size { size, max_side }) }
    }

    /// Changes the picture's size, which replaces its textures. The old size is kept on failure.
    pub fn resize(&mut self, size: UVec2) -> Result<(), RenderError> {
        if size != self.size() {
            Self::check_size(size, &self.tracer.device().limits())?;
            self.resident.resize(self.tracer.device(), size);
            self.size = size;
            self.reset();
        }
        Ok(())
    }

    /// Makes the next frame the picture's first, sampled at the pixels' centres and exposed
    /// afresh. Call it when the volume has been replaced by another.
    pub fn restart(&mut self) {
        self.director.history = History::default();
    }

    /// Forgets every earlier frame, so that nothing drawn before affects what follows.
    pub fn reset(&mut self) {
        self.executor = self.tracer.executor();
        self.director.forget_light();
        self.restart();
    }

    /// Records one frame; call it at most once for each submit. While nothing changes, frames are
    /// averaged, and once the picture [has settled](Self::is_settled) nothing is recorded.
    pub fn render<'a>(&mut self, recorder: impl Into<Recorder<'a>>, shot: Shot) {
        let graph = self.plan_picture(shot);
        self.record_picture(&mut recorder.into(), shot.volume, &graph);
    }

    /// Plans the update of a `volume` that serves this renderer alone, and then its picture. Unless the volume's
    /// [pace](crate::gi::Pace) waits, their pipelines are compiled in the background, and a host can go on showing its last
    /// picture. [Record](Self::record) the frame before the next is planned, or else [reset](Self::reset) the
    /// renderer and replace the volume.
    pub fn plan(
        &mut self,
        volume: &mut Volume,
        scene: &Scene,
        cones: &Cones,
        camera: &Camera,
        settings: &RenderSettings,
    ) -> Result<PlannedFrame, VolumeError> {
        volume.set_views(&[self.request(camera, settings)]);
        let update = volume.plan(scene, cones)?;
        let picture = self.plan_picture(Shot::new(scene, volume, camera, settings));
        let (pipelines, graphs) =
            (self.tracer.pipelines(), update.iter().map(|update| &update.graph).chain([&picture]));
        let compilation = if volume.stages().pace.waits {
            pipelines.compile(graphs);
            None
        } else {
            Some(pipelines.compile_in_background(graphs))
        };
        Ok(PlannedFrame { update, picture, compilation })
    }

    /// Records a frame that was planned for `volume`. It waits for the compiler unless the frame is ready.
    pub fn record<'a>(
        &mut self,
        recorder: impl Into<Recorder<'a>>,
        volume: &mut Volume,
        frame: PlannedFrame,
    ) {
        let recorder = &mut recorder.into();
        volume.record(recorder, frame.update);
        self.record_picture(recorder, volume, &frame.picture);
    }

    fn plan_picture(&mut self, Shot { scene, volume, camera, settings }: Shot) -> Graph {
        let (stages, staging, size) = (volume.stages(), scene.staging, self.size);
        self.director.plan(Take { stages, staging, camera, settings, seed: stages.cones.seed, size })
    }

    fn record_picture(&mut self, recorder: &mut Recorder, volume: &Volume, graph: &Graph) {
        self.resident.shading.appearances.sync(
            self.tracer.device(),
            self.tracer.queue(),
            &mut self.director.appearances,
        );
        self.executor.record(recorder, graph, &self.resident.named(volume));
    }

    /// What a shot from `camera` needs of the volume, for [`Volume::set_views`].
    pub fn request(&self, camera: &Camera, settings: &RenderSettings) -> ViewRequest {
        let sampled = settings.sampled_size(self.size);
        let is_sized = self.director.last.as_ref().is_some_and(|last| last.frame.size == sampled);
        let usual = || passes::plan_frame(&Setup::blank(Variant::default(), [sampled, self.size])).bytes();
        let bytes = if is_sized { self.bytes(Padding::Included) } else { usual() };
        ViewRequest {
            position: camera.position,
            size: sampled,
            shows_voxels: settings.layer == Layer::Voxels,
            bytes,
        }
    }

    /// All that it has allocated for the picture's size, without what a driver pads that with.
    pub fn view_bytes(&self) -> u64 {
        self.bytes(Padding::Excluded)
    }

    pub(crate) fn bytes(&self, padding: Padding) -> u64 {
        self.executor.bytes(padding)
            + passes::output_shapes(self.size).iter().map(|shape| shape.bytes(padding)).sum::<u64>()
    }

    /// Reads the light at a `place` in the last frame, if that was lit. `place` runs from 0 to 1, from the top left.
    /// It submits a pass of its own. The first call may give nothing until another frame has been rendered.
    pub fn spot_reading(
        &mut self,
        gpu: &Gpu,
        volume: &Volume,
        place: Vec2,
    ) -> Option<impl Future<Output = Option<SpotReading>> + use<>> {
        let Director { history, last, keeps_surfaces, .. } = &mut self.director;
        let last =
            last.as_ref().filter(|last| last.variant.layer.traces_cones() && history.lens.is_some())?;
        let layer = last.variant.layer;
        *keeps_surfaces = true;
        if !last.keeps_surfaces {
            history.prolong();
            return None;
        }
        let submit = || {
            let reading = resources::storage(&gpu.device, "reading", size_of::<[f32; 4]>() as u64);
            gpu.queue.write_buffer(&reading, 0, bytemuck::bytes_of(&place));
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let given = [&[("reading", &reading as _)], &self.resident.named(volume)[..]].concat();
            self.executor.record(&mut (&mut encoder).into(), &passes::plan_spot_meter(last), &given);
            gpu.queue.submit([encoder.finish()]);
            reading
        };
        let reading = gpu.guard(submit).ok()?;
        let gpu = gpu.clone();
        Some(async move {
            let [lux, solid, shown, is_drawn] = readback::buffer::<[f32; 4]>(&gpu, &reading).await.ok()?[0];
            // Only these layers know of the glass before the surface.
            let luminance = if matches!(layer, Layer::Final | Layer::Luminance) { shown } else { solid };
            Some(SpotReading { illuminance: (is_drawn > 0.0).then_some(lux), luminance })
        })
    }

    /// Whether the picture is finished, so that rendering the same shot again does nothing.
    pub fn is_settled(&self) -> bool {
        self.director.history.is_settled()
    }

    /// How many frames the picture is the mean of.
    pub fn samples(&self) -> u32 {
        self.director.history.samples
    }

    /// The picture's width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The picture for a screen: `Rgba8Unorm` that holds sRGB values. Only a resize replaces it.
    pub fn display(&self) -> &wgpu::TextureView {
        &self.resident.display
    }

    /// The last frame's reversed depth, and the camera that it was drawn with, for drawing over the picture.
    pub fn depth(&self) -> Option<(&wgpu::TextureView, Eye)> {
        Some((self.executor.kept(passes::DEPTH_IMAGE)?, self.director.history.lens?.eye()))
    }

    /// The layer's own values, with no exposure, in the colour of an `Rgba32Float` texture. Ask
    /// again after each frame. Unlit materials hold their base colour over the exposure.
    pub fn linear(&self) -> &wgpu::TextureView {
        &self.resident.mean
    }
}
