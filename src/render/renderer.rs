//! One camera's frames.

use glam::{UVec2, Vec2};

use super::{
    Layer, RenderError, RenderSettings,
    bindings::Bindings,
    display::{DisplayInputs, DisplayPass},
    frame::Frame,
    gbuffer::{GBuffer, GBufferInputs, GBufferPass},
    history::{History, Subject, Work},
    illuminance::{IlluminanceInputs, IlluminancePass},
    inspect::{InspectInputs, InspectPass},
    lens::Lens,
    mean::{Mean, MeanInputs, MeanPass},
    meter::MeterPass,
    shade::{ShadeInputs, ShadePass},
    shaders,
    staging::Stage,
    transparency::{Transparency, TransparencyInputs, TransparencyPass},
};
use crate::{
    gi::{Cones, Recorder, ScreenLight, Surfaces, Tracer, View, ViewRequest, Volume},
    gpu::{
        Groups,
        geometry::{Appearances, GeometryLayout},
        resources,
    },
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

struct Passes {
    gbuffer: GBufferPass,
    transparency: TransparencyPass,
    shade: ShadePass,
    inspect: InspectPass,
    illuminance: IlluminancePass,
    meter: MeterPass,
    mean: MeanPass,
    display: DisplayPass,
}

/// Everything that has the size of one frame's samples.
pub(super) struct Images {
    size: UVec2,
    view: View,
    pub gbuffer: GBuffer,
    /// Made when the scene first has a see-through surface.
    transparency: Option<Transparency>,
    /// The solid surfaces' light, and whether it is that of the view's last frame.
    screen_light: wgpu::TextureView,
    has_screen_light: bool,
}

impl Images {
    fn new(tracer: &Tracer, size: UVec2) -> Self {
        let (device, view) = (tracer.device(), View::packed(tracer, size));
        Self {
            size,
            gbuffer: GBuffer::new(device, size, view.narrow_spare().clone()),
            view,
            transparency: None,
            screen_light: resources::image(device, "screen light", size, wgpu::TextureFormat::R32Uint),
            has_screen_light: false,
        }
    }

    fn bytes(&self) -> u64 {
        let transparency = self.transparency.as_ref().map_or(0, Transparency::bytes);
        self.view.bytes() + self.gbuffer.bytes() + transparency + resources::bytes_of([&self.screen_light])
    }
}

/// Everything that has the picture's size.
struct Output {
    size: UVec2,
    mean: Mean,
    display: wgpu::TextureView,
}

impl Output {
    fn new(device: &wgpu::Device, size: UVec2) -> Result<Self, RenderError> {
        Renderer::check_size(size, &device.limits())?;
        let display = resources::image(device, "display", size, wgpu::TextureFormat::Rgba8Unorm);
        Ok(Self { size, mean: Mean::new(device, size), display })
    }
}

/// Draws a scene, lit by a [`Volume`], into textures of its own. It records commands, and never
/// submits or waits.
pub struct Renderer {
    tracer: Tracer,
    appearances: Appearances,
    passes: Passes,
    pub(super) bindings: Bindings,
    /// Sized by the frame that first needs them, since its settings give the scale.
    pub(super) images: Images,
    output: Output,
    pub(super) history: History,
    /// Whether the G-buffer is read after its frame, and so cannot be lent to the mean.
    keeps_gbuffer: bool,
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
        let (library, layout) = (shaders::library(), GeometryLayout::new(device));
        Ok(Self {
            output: Output::new(device, size)?,
            images: Images::new(tracer, UVec2::ONE),
            tracer: tracer.clone(),
            appearances: Appearances::new(device, queue, &layout),
            passes: Passes {
                gbuffer: GBufferPass::new(device, queue, &library, &layout),
                transparency: TransparencyPass::new(device, &library),
                shade: ShadePass::new(device, &library),
                inspect: InspectPass::new(&library),
                illuminance: IlluminancePass::new(&library),
                meter: MeterPass::new(device, &library),
                mean: MeanPass::new(device, &library),
                display: DisplayPass::new(device, &library),
            },
            bindings: Bindings::new(device, queue),
            history: History::default(),
            keeps_gbuffer: false,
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
            self.output = Output::new(self.tracer.device(), size)?;
            self.reset();
        }
        Ok(())
    }

    /// Makes the next frame the picture's first, sampled at the pixels' centres and exposed
    /// afresh. Call it when the volume has been replaced by another.
    pub fn restart(&mut self) {
        self.history = History::default();
    }

    /// Forgets every earlier frame, so that nothing drawn before affects what follows.
    pub(super) fn reset(&mut self) {
        self.images = Images::new(&self.tracer, UVec2::ONE);
        self.restart();
    }

    /// Records one frame; call it at most once for each submit. While nothing changes, frames are
    /// averaged, and once the picture [has settled](Self::is_settled) nothing is recorded.
    pub fn render<'a>(&mut self, recorder: impl Into<Recorder<'a>>, shot: Shot) {
        let (recorder, Shot { volume, cones, camera, settings, .. }) = (&mut recorder.into(), shot);
        let (size, layer, grid_from_world) = (self.size(), settings.layer, volume.grid_from_world());
        let geometry = volume.geometry();
        let sampled = settings.sampled_size(size);
        if self.images.size != sampled {
            self.images = Images::new(&self.tracer, sampled);
        }
        let subject = Subject {
            camera: camera.clone(),
            revisions: [volume.revision(), geometry.revision()],
            settings: settings.clone(),
            staging: shot.scene.staging,
            scale: sampled.x as f32 / size.x as f32,
        };
        if volume.is_fading() {
            self.history.keep_moving();
        }
        let work = self.history.advance(subject, volume.is_settled(), volume.frame_seconds());
        if work == Work::Nothing {
            return;
        }

        let bounds = geometry.bounds().transformed(&grid_from_world.inverse());
        let jitter = if settings.antialiasing && layer != Layer::Depth {
            self.history.jitter(cones.seed)
        } else {
            Vec2::ZERO
        };
        let lens = Lens::new(camera, [sampled, size], jitter, bounds, grid_from_world);
        let frame = Frame::new(&lens, &self.history, settings, cones.seed);
        self.tracer.queue().write_buffer(&self.bindings.frame, 0, bytemuck::bytes_of(&frame));
        let stage = Stage::new(shot.scene.staging, settings, grid_from_world, lens.position());
        self.tracer.queue().write_buffer(&self.bindings.stage, 0, bytemuck::bytes_of(&stage));
        if work == Work::Everything {
            self.sample(recorder, (&lens, &frame), shot);
            (self.history.lens, self.history.geometry) = (Some(lens), Some(geometry.snapshot()));
            let lent = Some(&self.images.gbuffer.packed).filter(|_| self.lends_gbuffer(sampled));
            self.output.mean.begin_frame(self.tracer.device(), size, lent);
        }

        let (Self { passes, bindings, images, output, history, .. }, pixels) = (self, Groups::Pixels(size));
        let shows_squares = settings.squares && layer.traces_cones();
        let squares = shows_squares.then(|| images.view.inspect(&mut *recorder).clone());
        let (samples, gbuffer, Output { mean, display, .. }) =
            (images.view.wide_spare(), &images.gbuffer, output);
        passes.meter.encode(recorder, bindings, [samples, &gbuffer.depth], layer);
        if work == Work::Everything {
            passes.mean.encode(
                recorder,
                bindings,
                MeanInputs { samples, gbuffer, reuse: history.reuse(), mean },
            );
        }
        let squares = squares.as_ref();
        passes.display.encode(recorder, bindings, DisplayInputs { layer, mean, squares, display, pixels });
        bindings.binder.end_frame();
    }

    fn lends_gbuffer(&self, sampled: UVec2) -> bool {
        sampled == self.size() && !self.keeps_gbuffer
    }

    /// Makes this frame's samples.
    fn sample(
        &mut self,
        recorder: &mut Recorder,
        (lens, frame): (&Lens, &Frame),
        Shot { scene, volume, settings, .. }: Shot,
    ) {
        let Self { tracer, appearances, passes, bindings, images, history, .. } = self;
        let Images { size, view, gbuffer, transparency, screen_light, has_screen_light } = images;
        let (layer, geometry, pixels) = (settings.layer, volume.geometry(), Groups::Pixels(*size));
        let frustum = &lens.frustum();
        let draws = &mut geometry.draw_list(appearances, settings.texture_filter, frustum);
        let moves = &history
            .geometry
            .as_ref()
            .map(|earlier| geometry.moves_since(earlier, frustum))
            .unwrap_or_default();
        gbuffer.lobes = view.narrow_spare().clone();
        passes.gbuffer.encode(
            recorder,
            bindings,
            GBufferInputs { draws, frame, moves, all_solid: layer.needs_no_light(), gbuffer },
        );
        // Both are of another picture until this one has had a frame.
        let exposure = (!history.is_first()).then(|| bindings.exposure.clone());
        let had_screen_light = std::mem::replace(has_screen_light, layer.is_shaded()) && !history.is_first();
        let mut steps = None;
        if layer.traces_cones() {
            let screen_light = had_screen_light.then_some(ScreenLight::Previous(screen_light));
            let surfaces = Surfaces { exposure: exposure.as_ref(), screen_light, ..gbuffer.surfaces() };
            view.trace(&mut *recorder, volume, &lens.eye(), surfaces);
            steps = (layer == Layer::Steps).then(|| view.inspect(&mut *recorder).clone());
            view.resolve_packed(recorder);
        }
        let samples = &view.wide_spare().clone();
        if layer == Layer::Illuminance {
            let inputs = IlluminanceInputs { gbuffer, view, volume };
            return passes.illuminance.encode(recorder, bindings, inputs, samples, pixels);
        }
        if !layer.is_shaded() {
            let (entry, traced) = match layer {
                Layer::Albedo => ("albedo", None),
                Layer::Normal => ("normal", None),
                Layer::Depth => ("depth", None),
                Layer::Occlusion => ("occlusion", Some(view.resolve_occlusion(recorder))),
                Layer::Voxels => (
                    "voxels",
                    Some(view.trace_voxels(&mut *recorder, volume, &lens.eye(), settings.voxel_level)),
                ),
                _ => ("steps", steps.as_ref()),
            };
            return passes.inspect.encode(
                recorder,
                bindings,
                InspectInputs { entry, gbuffer, traced, samples, pixels },
            );
        }

        let has_unlit = scene.materials.iter().any(|(_, material)| material.unlit);
        let inputs = ShadeInputs { gbuffer, view, volume, has_unlit, samples, screen_light, pixels };
        if history.is_first() && has_unlit {
            // Unlit surfaces undo the exposure, so it has to be known before they are shaded.
            passes.shade.encode(recorder, bindings, inputs);
            passes.meter.encode(recorder, bindings, [samples, &gbuffer.depth], layer);
        }
        if !draws.any_transparent(|_| true) {
            return passes.shade.encode(recorder, bindings, inputs);
        }
        let transparency = transparency.get_or_insert_with(|| Transparency::new(tracer, *size));
        passes.shade.encode(
            recorder,
            bindings,
            ShadeInputs { samples: &transparency.solid_samples, ..inputs },
        );
        let inputs = TransparencyInputs {
            draws,
            volume,
            eye: lens.eye(),
            exposure: exposure.as_ref(),
            solid_depth: &gbuffer.depth,
            screen_light: ScreenLight::Behind { radiance: screen_light, guide: view.guide() },
            transparency,
            samples,
        };
        passes.transparency.encode(recorder, bindings, &mut passes.gbuffer, inputs);
    }

    /// What a shot from `camera` needs of the volume, for [`Volume::set_views`].
    pub fn request(&self, camera: &Camera, settings: &RenderSettings) -> ViewRequest {
        /// Of [`Images`] and of a mean that borrows nothing, before they are made.
        const USUAL_BYTES_A_SAMPLE: u64 = 106;
        const MEAN_BYTES_A_PIXEL: u64 = 16;
        let sampled = settings.sampled_size(self.size());
        let mut request = ViewRequest::new(camera.position, sampled);
        request.shows_voxels = settings.layer == Layer::Voxels;
        request.bytes = if self.images.size == sampled {
            self.bytes()
        } else {
            let [samples, pixels] = [sampled, self.size()].map(|size| u64::from(size.element_product()));
            let unlent = if self.lends_gbuffer(sampled) { 0 } else { MEAN_BYTES_A_PIXEL * pixels };
            let output = resources::bytes_of([&self.output.mean.image, &self.output.display]);
            USUAL_BYTES_A_SAMPLE * samples + unlent + output
        };
        request
    }

    /// All that it has allocated for the picture's size.
    pub(crate) fn bytes(&self) -> u64 {
        self.images.bytes() + self.output.mean.bytes() + resources::bytes_of([&self.output.display])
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
        place: Vec2,
    ) -> Option<impl Future<Output = Option<(Option<f32>, f32)>> + use<>> {
        if !layer.traces_cones() || self.history.lens.is_none() {
            return None;
        }
        self.keeps_gbuffer = true;
        if self.output.mean.next == self.images.gbuffer.packed {
            self.history.prolong();
            return None;
        }
        let Self { passes, bindings, images: Images { gbuffer, view, .. }, output, .. } = self;
        let inputs = IlluminanceInputs { gbuffer, view, volume };
        let reading =
            passes.illuminance.submit_meter(gpu, bindings, inputs, &output.mean.image, place).ok()?;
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
        self.history.is_settled()
    }

    /// How many frames the picture is the mean of.
    pub fn samples(&self) -> u32 {
        self.history.samples
    }

    /// The picture's width and height.
    pub fn size(&self) -> UVec2 {
        self.output.size
    }

    /// The picture for a screen: `Rgba8Unorm` that holds sRGB values. Only a resize replaces it.
    pub fn display(&self) -> &wgpu::TextureView {
        &self.output.display
    }

    /// The layer's own values, with no exposure, in the colour of an `Rgba32Float` texture. Ask
    /// again after each frame. Unlit materials hold their base colour over the exposure.
    pub fn linear(&self) -> &wgpu::TextureView {
        &self.output.mean.image
    }
}
