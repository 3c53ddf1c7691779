//! A view, as hosts see it.

use bytemuck::Zeroable;
use glam::{UVec2, Vec2, Vec4};

use super::{
    eye::EyeTargets,
    passes::{Frame, ViewPasses, resolve},
    screen::{Eye, Screen},
    surfaces::{Age, ScreenLight, Surfaces},
    targets::{Results, TILE, Targets},
    trace::Source,
};
use crate::{
    gi::{
        dispatch::{Bindings, Dispatcher},
        schedule::MAX_DISTURBANCES,
        settings::{ConeMode, Cones},
        tracer::Tracer,
        volume::Volume,
    },
    gpu::{Groups, LazyKernel, Named, Recorder, resources},
    math::Random,
};

/// The seconds that a pixel's history may span while the camera moves.
const MOVING_HISTORY: f32 = 1.6;
/// The same for lamps' light, while some of it passes between maps and cones.
const FADING_HISTORY: f32 = 0.2;
/// However slow the frames are, fewer than these would be too noisy.
const SHORTEST_HISTORY: f32 = 24.0;
/// The most frames that a history can count.
const LONGEST_HISTORY: f32 = 1023.0;
/// The denoiser's widest step, as a share of the image's height.
const FILTER_STEP: f32 = 1.0 / 32.0;
/// The side of the largest square, as a share of the image's height.
const LARGEST_SQUARE: f32 = 1.0 / 48.0;

/// What the last frame was traced with.
struct Previous {
    eye: Eye,
    voxel_size: f32,
    cones: Cones,
    revision: u64,
}

/// The bounced light that one camera sees. For another size, make another view; the volume stays.
pub struct View {
    tracer: Tracer,
    targets: Targets,
    screen: wgpu::Buffer,
    lamp_screen: wgpu::Buffer,
    no_exposure: wgpu::Buffer,
    bindings: Bindings,
    frame: u32,
    previous: Option<Previous>,
    eye_targets: Option<EyeTargets>,
    inspection: Option<wgpu::TextureView>,
}

impl std::fmt::Debug for View {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "View({})", self.targets.size)
    }
}

impl View {
    /// `size` is in pixels, and within the device's limit for textures.
    pub fn new(tracer: &Tracer, size: UVec2) -> Self {
        Self::with_results(tracer, size, Results::Separate)
    }

    /// A view that gives its light only by [`Self::resolve_packed`].
    pub(crate) fn packed(tracer: &Tracer, size: UVec2) -> Self {
        Self::with_results(tracer, size, Results::Packed)
    }

    fn with_results(tracer: &Tracer, size: UVec2, results: Results) -> Self {
        let (device, queue) = (tracer.device(), tracer.queue());
        Self {
            tracer: tracer.clone(),
            targets: Targets::new(device, queue, size.max(UVec2::ONE), results),
            screen: resources::uniform::<Screen>(device, "screen"),
            lamp_screen: resources::uniform::<Screen>(device, "screen"),
            no_exposure: resources::uniform::<Vec4>(device, "no exposure"),
            bindings: Bindings::new(device, queue),
            frame: 0,
            previous: None,
            eye_targets: None,
            inspection: None,
        }
    }

    /// Traces one frame's cones from `surfaces`, with the settings that the volume was last updated
    /// with. Submit the commands before the next call.
    pub fn trace<'a>(
        &mut self,
        recorder: impl Into<Recorder<'a>>,
        volume: &Volume,
        eye: &Eye,
        surfaces: Surfaces,
    ) {
        let (cones, grid, queue) = (&volume.stages.cones, volume.grid(), self.tracer.queue());
        self.frame = self.frame.wrapping_add(1);
        self.targets.begin_frame(
            self.tracer.device(),
            cones.subdivision,
            grid.lamp_slots > 0,
            !surfaces.refraction.is_empty(),
        );
        let targets = &self.targets;
        // What is not given is not read, and the guide is bound in its place.
        let guide = &targets.guide.latest;
        let (age, screen_light, screen_light_guide) = match surfaces.screen_light {
            None => (Age::None, guide, guide),
            Some(ScreenLight::Previous(radiance)) => (Age::Previous, radiance, guide),
            Some(ScreenLight::Behind { radiance, guide }) => (Age::Current, radiance, guide),
        };
        let has_motion = surfaces.motion.is_some().into();
        let mut screen = Screen { has_motion, light_age: age as u32, ..self.next_screen(volume, eye) };
        queue.write_buffer(&self.screen, 0, bytemuck::bytes_of(&screen));
        if self.targets.lamps.is_some() {
            if volume.stages.lights.is_fading() {
                screen.history_limit = screen.history_limit.min(FADING_HISTORY / volume.frame_seconds());
            }
            queue.write_buffer(&self.lamp_screen, 0, bytemuck::bytes_of(&screen));
        }
        self.previous = Some(Previous {
            eye: *eye,
            voxel_size: grid.voxel_size,
            cones: cones.clone(),
            revision: volume.revision(),
        });

        let surroundings = Source::Surroundings { has_emitters: grid.emitter_count > 0 };
        let frame = Frame {
            targets,
            surfaces,
            sources: [
                if cones.mode == ConeMode::Classic { Source::Classic } else { surroundings },
                surroundings,
            ],
            cone_count: cones.count.clamp(1, Cones::MAX_COUNT),
            lamp_screen: &self.lamp_screen,
        };
        let given: [Named; _] = [
            ("exposure", surfaces.exposure.unwrap_or(&self.no_exposure)),
            ("screen_light", screen_light),
            ("screen_light_guide", screen_light_guide),
            ("refraction", guide),
        ];
        let shared = [&volume.named()[..], &Self::named(targets, &self.screen), &given].concat();
        let mut recorder = recorder.into();
        let (library, bindings) = (&self.tracer.library, &mut self.bindings);
        self.tracer
            .view
            .encode(&mut Dispatcher::new((&mut recorder).into(), library, bindings, &shared), &frame);
        self.bindings.end_frame();
    }

    fn named<'a>(targets: &'a Targets, screen: &'a wgpu::Buffer) -> [Named<'a>; 8] {
        [
            ("screen", screen),
            ("guide", &targets.guide.latest),
            ("tile_squares", &targets.tile_squares),
            ("tallies", &targets.tallies),
            ("paths", &targets.paths),
            ("ends", &targets.ends),
            ("findings", &targets.findings),
            ("importance", &targets.importance),
        ]
    }

    fn next_screen(&self, volume: &Volume, eye: &Eye) -> Screen {
        let (cones, grid_from_world, size) =
            (&volume.stages.cones, volume.grid_from_world(), self.targets.size);
        let previous =
            self.previous.as_ref().filter(|previous| previous.voxel_size == volume.grid().voxel_size);
        let previous_eye = previous.map_or(*eye, |previous| previous.eye);
        let is_still = Eye { jitter: eye.jitter, ..previous_eye } == *eye;
        let history_limit = match previous {
            None => 0.0,
            // It has missed a change, or has other cones.
            Some(previous)
                if !volume.revisions.contains(&previous.revision) || !previous.cones.gathers_alike(cones) =>
            {
                1.0
            }
            Some(_) if is_still => LONGEST_HISTORY,
            Some(_) => {
                (MOVING_HISTORY / volume.frame_seconds()).round().clamp(SHORTEST_HISTORY, LONGEST_HISTORY)
            }
        };
        let height = size.y as f32;
        // The squares' grid moves each frame, so that their edges leave no trace in the history.
        let turn = (self.frame ^ Random::new(cones.seed.into()).bits() as u32) % 64;
        let shift = (0..3)
            .map(|bit| UVec2::new(turn >> (2 * bit), turn >> (2 * bit + 1)) % 2 * (1 << bit))
            .sum::<UVec2>();

        let changing = &volume.stages.schedule.disturbances;
        let mut disturbances = <[[Vec4; 2]; MAX_DISTURBANCES]>::zeroed();
        for (record, placed) in disturbances.iter_mut().zip(&changing.placed) {
            let sphere = (placed.center - volume.stages.octree().pages.origin()).extend(placed.radius);
            *record = [sphere.as_vec4(), Vec4::X * placed.amount];
        }
        Screen {
            previous_rays: previous_eye.rays(size, grid_from_world),
            reproject: previous_eye.pixels_from_grid(size, grid_from_world),
            grid_shift: (shift + UVec2::new(2, 6) * (turn % 4)) % TILE,
            frame: self.frame.wrapping_sub(1),
            seed: cones.seed.wrapping_mul(0x9e37_79b9),
            largest_level: if cones.subdivision {
                (height * LARGEST_SQUARE).log2().round().clamp(1.0, 3.0) as u32
            } else {
                0
            },
            history_limit,
            filter_step: height * FILTER_STEP,
            list_capacity: self.targets.tiles.element_product() * TILE * TILE / 4,
            is_still: is_still.into(),
            batch_cones: self.targets.batch_cones,
            disturbance_count: changing.placed.len() as u32,
            disturbance: changing.everywhere,
            jitter_step: (previous_eye.jitter - eye.jitter) * size.as_vec2() * Vec2::new(0.5, -0.5),
            disturbances,
            ..eye.screen(size, grid_from_world)
        }
    }

    /// `Rgba32Float`: illuminance over π, from all but the lights themselves. Multiply it by the
    /// diffuse albedo.
    pub fn diffuse(&self) -> &wgpu::TextureView {
        &self.targets.diffuse.result
    }

    /// `Rgba32Float`: the mean radiance over the GGX lobe. Multiply it by the lobe's albedo, as
    /// with a prefiltered environment map.
    pub fn glossy(&self) -> &wgpu::TextureView {
        &self.targets.glossy.result
    }

    /// `R32Float`: 1 in the open and 0 when enclosed. [`Self::diffuse`] already accounts for it.
    pub fn occlusion(&self) -> &wgpu::TextureView {
        &self.targets.occlusion
    }

    /// With more than 256 lights on, `Rgba32Float`: the direct illuminance over π from lamps that
    /// `voxcone_direct` does not give, with their shadows. Ask again after each [`Self::trace`].
    pub fn lamps(&self) -> Option<&wgpu::TextureView> {
        self.targets.lamps.as_ref().map(|lamps| &lamps.result)
    }

    /// After [`Self::trace`], puts the diffuse and the glossy light in [`Self::narrow_spare`], as RGBE.
    pub(crate) fn resolve_packed(&mut self, recorder: &mut Recorder) {
        self.resolve(recorder, |passes| &passes.resolve_packed);
    }

    /// [`Self::occlusion`] for a packed view, after [`Self::trace`].
    pub(crate) fn resolve_occlusion(&mut self, recorder: &mut Recorder) -> &wgpu::TextureView {
        let size = self.targets.size;
        if self.targets.occlusion.texture().size() != self.targets.wide_spare.texture().size() {
            self.targets.occlusion =
                resources::image(self.tracer.device(), "occlusion", size, wgpu::TextureFormat::R32Float);
        }
        self.resolve(recorder, |passes| &passes.resolve_occlusion);
        &self.targets.occlusion
    }

    fn resolve(&mut self, recorder: &mut Recorder, kernel: fn(&ViewPasses) -> &LazyKernel) {
        let shared = Self::named(&self.targets, &self.screen);
        let (library, bindings) = (&self.tracer.library, &mut self.bindings);
        let mut dispatcher = Dispatcher::new(recorder.into(), library, bindings, &shared);
        resolve(&mut dispatcher, kernel(&self.tracer.view), &self.targets);
    }

    /// `Rgba32Uint`, free for others to use from when the light has been resolved until the next [`Self::trace`].
    pub(crate) fn wide_spare(&self) -> &wgpu::TextureView {
        &self.targets.wide_spare
    }

    /// `Rg32Uint`. It may be drawn into and given to [`Self::trace`] as [packed](Surfaces::packed) lobes.
    pub(crate) fn narrow_spare(&self) -> &wgpu::TextureView {
        &self.targets.narrow_spare
    }

    /// All that it has allocated for its size.
    pub(crate) fn bytes(&self) -> u64 {
        let optional = self.eye_targets.iter().map(|targets| &targets.picture).chain(&self.inspection);
        self.targets.bytes() + resources::bytes_of(optional)
    }

    /// `Rgba32Float`: the radiance along the rays of `Surfaces::refraction`.
    pub(crate) fn refracted(&self) -> Option<&wgpu::TextureView> {
        self.targets.refracted.as_ref().map(|refracted| &refracted.result)
    }

    /// What the last frame's passes knew of its surfaces.
    pub(crate) fn guide(&self) -> &wgpu::TextureView {
        &self.targets.guide.latest
    }

    /// Traces cones from the eye, which show the octree itself. They end at nodes as wide as they
    /// are, or at `level` if one is given. In the `Rgba32Float` result, alpha is the steps taken.
    pub fn trace_voxels<'a>(
        &mut self,
        recorder: impl Into<Recorder<'a>>,
        volume: &Volume,
        eye: &Eye,
        level: Option<u32>,
    ) -> &wgpu::TextureView {
        let (cones, size) = (&volume.stages.cones, self.targets.size);
        let targets = self.eye_targets.get_or_insert_with(|| EyeTargets::new(self.tracer.device(), size));
        let mut screen = eye.screen(size, volume.grid_from_world());
        (screen.eye_spread, screen.eye_width) = match level {
            Some(level) => (0.0, (level.min(16) as f32).exp2()),
            None => (
                Cones::spread(cones.eye_aperture).max(screen.rays.direction[1].length()),
                screen.rays.origin[1].length(),
            ),
        };
        self.tracer.queue().write_buffer(&targets.screen, 0, bytemuck::bytes_of(&screen));
        let (mut recorder, shared) = (recorder.into(), volume.named());
        let (library, bindings) = (&self.tracer.library, &mut self.bindings);
        let mut dispatcher = Dispatcher::new((&mut recorder).into(), library, bindings, &shared);
        self.tracer.view.eye.encode(&mut dispatcher, targets, size, cones.subdivision);
        drop(dispatcher);
        self.bindings.binder.end_frame();
        &targets.picture
    }

    /// `R32Uint`, after [`Self::trace`]. Bits 0 to 7 hold the side of the pixel's square, or 0 if it
    /// is empty; bit 8 marks its top and left edge; the upper half is its cones' steps a pixel × 16,
    /// until [`Self::resolve_packed`].
    pub(crate) fn inspect<'a>(&mut self, recorder: impl Into<Recorder<'a>>) -> &wgpu::TextureView {
        let (device, size) = (self.tracer.device(), self.targets.size);
        let inspection = self.inspection.get_or_insert_with(|| {
            resources::image(device, "inspection", size, wgpu::TextureFormat::R32Uint)
        });
        let (mut recorder, shared) = (recorder.into(), Self::named(&self.targets, &self.screen));
        let (library, bindings) = (&self.tracer.library, &mut self.bindings);
        let own: [Named; 2] = [("samples", &self.targets.diffuse.samples), ("inspection", inspection)];
        let mut dispatcher = Dispatcher::new((&mut recorder).into(), library, bindings, &shared);
        dispatcher.run("inspect", &self.tracer.view.inspect, &own, Groups::Pixels(size));
        inspection
    }
}
