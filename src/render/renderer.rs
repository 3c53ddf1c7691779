//! One camera's frames.

use glam::UVec2;

use super::{
    Layer, RenderError, RenderSettings,
    director::{Director, Take},
    history::History,
    passes::{self, Setup, Variant},
    resident::Resident,
};
use crate::{
    gi::{Cones, Recorder, Tracer, ViewRequest, Volume},
    gpu::{
        Padding,
        graph::{Executor, Graph},
    },
    raster::AtlasLimits,
    scene::{Camera, Scene},
};

/// What one frame shows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shot<'a> {
    /// What is drawn.
    pub scene: &'a Scene,
    /// Its light, which [`Volume::update`] has brought up to date in this frame.
    pub volume: &'a Volume,
    /// What the volume was updated with. Its seed also chooses where pixels are sampled.
    pub cones: &'a Cones,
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
        cones: &'a Cones,
        camera: &'a Camera,
        settings: &'a RenderSettings,
    ) -> Self {
        Self { scene, volume, cones, camera, settings }
    }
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

    pub(crate) fn check_size(size: UVec2, limits: &wgpu::Limits) -> Result<(), RenderError> {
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
    pub(crate) fn reset(&mut self) {
        self.executor = self.tracer.executor();
        self.director.forget_light();
        self.restart();
    }

    /// Records one frame; call it at most once for each submit. While nothing changes, frames are
    /// averaged, and once the picture [has settled](Self::is_settled) nothing is recorded.
    pub fn render<'a>(&mut self, recorder: impl Into<Recorder<'a>>, shot: Shot) {
        let graph = self.plan(shot);
        self.record(&mut recorder.into(), shot.volume, &graph);
    }

    /// The first half of [`Self::render`], which uses no device. The graph must be recorded before the next is
    /// planned, or else the renderer be [reset](Self::reset).
    pub(crate) fn plan(&mut self, Shot { scene, volume, cones, camera, settings }: Shot) -> Graph {
        let (stages, staging, seed, size) = (volume.stages(), scene.staging, cones.seed, self.size);
        self.director.plan(Take { stages, staging, camera, settings, seed, size })
    }

    /// The second half.
    pub(crate) fn record(&mut self, recorder: &mut Recorder, volume: &Volume, graph: &Graph) {
        self.resident.appearances.sync(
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

    /// All that it has allocated for the picture's size.
    pub(crate) fn bytes(&self, padding: Padding) -> u64 {
        self.executor.bytes(padding)
            + passes::output_shapes(self.size).iter().map(|shape| shape.bytes(padding)).sum::<u64>()
    }

    /// The lux that arrive at the surface which a place in the last frame shows, and its cd/m², if that
    /// frame was lit. `place` runs from 0 to 1, from the top left. The first call may give nothing until
    /// another frame has been rendered.
    #[cfg(feature = "app")]
    pub(crate) fn spot_reading(
        &mut self,
        gpu: &crate::gpu::Gpu,
        volume: &Volume,
        layer: Layer,
        place: glam::Vec2,
    ) -> Option<impl Future<Output = Option<(Option<f32>, f32)>> + use<>> {
        let Director { history, last, keeps_surfaces, .. } = &mut self.director;
        let last =
            last.as_ref().filter(|last| last.variant.layer.traces_cones() && history.lens.is_some())?;
        *keeps_surfaces = true;
        if !last.keeps_surfaces {
            history.prolong();
            return None;
        }
        let submit = || {
            let reading =
                crate::gpu::resources::storage(&gpu.device, "reading", size_of::<[f32; 4]>() as u64);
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
            let [lux, solid, shown, is_drawn] =
                crate::gpu::readback::buffer::<[f32; 4]>(&gpu, &reading).await.ok()?[0];
            // Only these layers know of the glass before the surface.
            let luminance = if matches!(layer, Layer::Final | Layer::Luminance) { shown } else { solid };
            Some(((is_drawn > 0.0).then_some(lux), luminance))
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

    /// The layer's own values, with no exposure, in the colour of an `Rgba32Float` texture. Ask
    /// again after each frame. Unlit materials hold their base colour over the exposure.
    pub fn linear(&self) -> &wgpu::TextureView {
        &self.resident.mean
    }
}
