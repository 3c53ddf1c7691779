//! One camera's cones, and their history.

mod eye;
mod passes;
mod screen;
mod targets;
#[cfg(test)]
mod tests;

use glam::{DAffine3, UVec2};

use eye::EyeTargets;
pub use eye::SMALLEST_BEAM;
use passes::Frame;
pub use passes::ViewPasses;
pub use screen::Eye;
use screen::Screen;
use targets::{TILE, Tally, Targets};

use super::{
    Cones, Tracer, Volume,
    dispatch::Dispatcher,
    volume::{Revisions, Upheaval},
};
use crate::{
    gpu::{Binder, Groups, Named, Recorder, resources},
    math::Random,
};

/// The frames that a pixel's history may count for while the camera moves, and at most.
const MOVING_HISTORY: f32 = 48.0;
const LONGEST_HISTORY: f32 = 1023.0;
/// The denoiser's widest step, as a share of the image's height.
const FILTER_STEP: f32 = 1.0 / 32.0;
/// The side of the largest square, as a share of the image's height.
const LARGEST_SQUARE: f32 = 1.0 / 48.0;

/// A G-buffer of the view's size, with one sample a pixel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Surfaces<'a> {
    /// The depth aspect of a depth texture, left at the far plane where nothing was drawn.
    pub depth: &'a wgpu::TextureView,
    /// World-space shading normals in xyz, signed, on the viewer's side.
    pub normal: &'a wgpu::TextureView,
    /// Perceptual roughness in the first channel. From 0.65 up a surface costs no glossy cone, so
    /// write 1 for one without a specular lobe.
    pub roughness: &'a wgpu::TextureView,
}

impl<'a> Surfaces<'a> {
    /// Each texture needs `TEXTURE_BINDING`.
    pub fn new(
        depth: &'a wgpu::TextureView,
        normal: &'a wgpu::TextureView,
        roughness: &'a wgpu::TextureView,
    ) -> Self {
        Self { depth, normal, roughness }
    }
}

/// What the last frame was traced with.
#[derive(Clone, Copy)]
struct Previous {
    eye: Eye,
    grid_from_world: DAffine3,
    revisions: Revisions,
}

/// The bounced light that one camera sees. For another size, make another view; the volume stays.
pub struct View {
    tracer: Tracer,
    size: UVec2,
    targets: Targets,
    screen: wgpu::Buffer,
    binder: Binder,
    frame: u32,
    previous: Option<Previous>,
    eye_targets: Option<EyeTargets>,
    inspection: Option<wgpu::TextureView>,
}

impl std::fmt::Debug for View {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "View({})", self.size)
    }
}

impl View {
    /// `size` is in pixels, and within the device's limit for textures.
    pub fn new(tracer: &Tracer, size: UVec2) -> Self {
        let (device, size) = (tracer.device(), size.max(UVec2::ONE));
        Self {
            tracer: tracer.clone(),
            size,
            targets: Targets::new(device, size),
            screen: resources::uniform::<Screen>(device, "screen"),
            binder: Binder::new(device),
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
        self.frame = self.frame.wrapping_add(1);
        volume.note_view(self.size);
        let queue = self.tracer.queue();
        queue.write_buffer(&self.screen, 0, bytemuck::bytes_of(&self.next_screen(volume, eye)));
        self.targets.fit_blocks(self.tracer.device(), self.size, volume.cones.subdivision);
        let [pixels, blocks] =
            [8, 8 * self.targets.block_side].map(|side| [0, self.size.y.div_ceil(side), 1]);
        let tally = Tally { trace: [0, 0, 1], pixels, blocks, ..Tally::default() };
        queue.write_buffer(&self.targets.tallies, 0, bytemuck::bytes_of(&[tally; 2]));
        self.previous = Some(Previous {
            eye: *eye,
            grid_from_world: volume.grid_from_world(),
            revisions: volume.revisions,
        });

        let (targets, parity) = (&self.targets, self.frame as usize % 2);
        let mut shared = volume.named();
        shared.extend(Self::named(targets, &self.screen, parity));
        let mut recorder = recorder.into();
        let mut dispatcher =
            Dispatcher { recorder: (&mut recorder).into(), binder: &mut self.binder, shared: &shared };
        let frame = Frame {
            device: self.tracer.device(),
            targets,
            surfaces,
            size: self.size,
            parity,
            mode: volume.cones.mode,
        };
        self.tracer.view.encode(&mut dispatcher, &frame);
        self.binder.end_frame();
    }

    fn named<'a>(targets: &'a Targets, screen: &'a wgpu::Buffer, parity: usize) -> [Named<'a>; 4] {
        [
            ("screen", screen),
            ("guide", &targets.guide[parity]),
            ("tile_squares", &targets.tile_squares),
            ("tallies", &targets.tallies),
        ]
    }

    fn next_screen(&self, volume: &Volume, eye: &Eye) -> Screen {
        let (cones, grid_from_world) = (&volume.cones, volume.grid_from_world());
        let previous = self.previous.filter(|previous| previous.grid_from_world == grid_from_world);
        let previous_eye = previous.map_or(*eye, |previous| previous.eye);
        let is_still = Eye { jitter: eye.jitter, ..previous_eye } == *eye;
        let history_limit: f32 = match previous.map(|previous| volume.revisions.since(&previous.revisions)) {
            None => 0.0,
            Some(Some(Upheaval::Reset)) => 1.0,
            Some(Some(Upheaval::Motion)) => 10.0,
            Some(Some(Upheaval::Drift)) => 16.0,
            Some(None) if is_still => LONGEST_HISTORY,
            Some(None) => MOVING_HISTORY,
        };
        let height = self.size.y as f32;
        // The squares' grid moves each frame, so that their edges leave no trace in the history.
        let turn = (self.frame ^ Random::new(cones.seed.into()).bits() as u32) % 64;
        let shift = (0..3)
            .map(|bit| UVec2::new(turn >> (2 * bit), turn >> (2 * bit + 1)) % 2 * (1 << bit))
            .sum::<UVec2>();
        let grid_shift = (shift + UVec2::new(2, 6) * (turn % 4)) % TILE;
        Screen {
            previous_rays: previous_eye.rays(self.size, grid_from_world),
            reproject: previous_eye.pixels_from_grid(self.size, grid_from_world),
            grid_shift,
            frame: self.frame.wrapping_sub(1),
            seed: cones.seed.wrapping_mul(0x9e37_79b9),
            cone_count: cones.count.clamp(1, Cones::MAX_COUNT),
            largest_level: if cones.subdivision {
                (height * LARGEST_SQUARE).log2().round().clamp(1.0, 3.0) as u32
            } else {
                0
            },
            history_limit,
            filter_step: height * FILTER_STEP,
            list_capacity: self.targets.tiles.element_product() * TILE * TILE,
            is_still: is_still.into(),
            ..eye.screen(self.size, grid_from_world)
        }
    }

    /// `Rgba32Float`: illuminance over π, from all but the lights themselves. Multiply it by the
    /// diffuse albedo.
    pub fn diffuse(&self) -> &wgpu::TextureView {
        &self.targets.diffuse
    }

    /// `Rgba32Float`: the mean radiance over the GGX lobe. Multiply it by the lobe's albedo, as
    /// with a prefiltered environment map.
    pub fn glossy(&self) -> &wgpu::TextureView {
        &self.targets.glossy
    }

    /// `R32Float`: 1 in the open and 0 when enclosed. [`Self::diffuse`] already accounts for it.
    pub fn occlusion(&self) -> &wgpu::TextureView {
        &self.targets.occlusion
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
        volume.note_view(self.size);
        let device = self.tracer.device();
        let targets = self.eye_targets.get_or_insert_with(|| EyeTargets::new(device, self.size));
        let mut screen = eye.screen(self.size, volume.grid_from_world());
        (screen.eye_spread, screen.eye_width) = match level {
            Some(level) => (0.0, (level.min(16) as f32).exp2()),
            None => (
                Cones::spread(volume.cones.eye_aperture).max(screen.rays.direction[1].length()),
                screen.rays.origin[1].length(),
            ),
        };
        self.tracer.queue().write_buffer(&targets.screen, 0, bytemuck::bytes_of(&screen));
        let (mut recorder, shared) = (recorder.into(), volume.named());
        let mut dispatcher =
            Dispatcher { recorder: (&mut recorder).into(), binder: &mut self.binder, shared: &shared };
        volume.complete_bricks(&mut dispatcher);
        self.tracer.view.eye(device).encode(&mut dispatcher, targets, self.size, volume.cones.subdivision);
        self.binder.end_frame();
        &targets.picture
    }

    /// `R32Uint`, after [`Self::trace`]. Bits 0 to 7 hold the side of the pixel's square, or 0 if it
    /// is empty; bit 8 marks its top and left edge; the upper half is its cones' steps a pixel × 16.
    pub(crate) fn inspect<'a>(&mut self, recorder: impl Into<Recorder<'a>>) -> &wgpu::TextureView {
        let device = self.tracer.device();
        let inspection = self.inspection.get_or_insert_with(|| {
            resources::image(device, "inspection", self.size, wgpu::TextureFormat::R32Uint)
        });
        let (mut recorder, shared) =
            (recorder.into(), Self::named(&self.targets, &self.screen, self.frame as usize % 2));
        let mut dispatcher =
            Dispatcher { recorder: (&mut recorder).into(), binder: &mut self.binder, shared: &shared };
        let own: [Named; 2] = [("samples", &self.targets.lobes[0].samples), ("inspection", inspection)];
        dispatcher.run("inspect", self.tracer.view.inspect(device), &own, Groups::Pixels(self.size));
        inspection
    }
}
