//! What one stratum of a camera's picture carries from frame to frame, apart from its images.

use bytemuck::Zeroable;
use glam::{UVec2, Vec2, Vec4};

use super::screen::{Eye, MAX_LAGS, Screen};
use crate::{
    gi::{
        exactness::Exactness,
        schedule::MAX_DISTURBANCES,
        settings::{ConeMode, Cones, Quality},
        stages::Stages,
    },
    math::Random,
    scene::Revision,
    voxelize::Lag,
};

/// The side of the tiles that the screen is subdivided from, in pixels.
pub const TILE: u32 = 8;
/// A late copy's box is widened by this share of its radius, since cones start a little off their surface.
const LAG_MARGIN: f64 = 0.02;
/// The seconds that a pixel's history may span while the camera moves.
const MOVING_HISTORY: f32 = 1.6;
/// The same for lamps' light, while some of it passes between maps and cones.
const FADING_HISTORY: f32 = 0.2;
/// However slow the frames are, fewer than these would be too noisy.
const SHORTEST_HISTORY: f32 = 24.0;
/// The most frames that a history can count.
const LONGEST_HISTORY: f32 = 1023.0;
/// The denoiser's widest step, as a share of the image's height.
const FILTER_STEP: f32 = 1.0 / 11.0;
/// The side of the largest square, as a share of the image's height.
const LARGEST_SQUARE: f32 = 1.0 / 48.0;
/// The pixels that share a cone in squares of each level. See `SQUARE_CONES` in WGSL.
const PIXELS_A_CONE: [u64; 4] = [1, 4, 8, 8];

/// Which of a pixel's surfaces cones start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stratum {
    Solid,
    /// The nearest see-through surface.
    Clear,
}

/// What decides which kernels trace a view's cones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConeVariant {
    pub has_emitters: bool,
    /// Whether there are lamps without shadow maps.
    pub has_lamps: bool,
    pub is_classic: bool,
    pub exactness: Exactness,
    /// How often each square's cones are traced.
    pub repeats: u32,
    pub subdivides: bool,
    /// Squares stay small enough for a flat picture to have this many cones.
    pub least_cones: u32,
}

impl Default for ConeVariant {
    fn default() -> Self {
        Self {
            has_emitters: false,
            has_lamps: false,
            is_classic: false,
            exactness: Exactness::Voxels,
            repeats: 1,
            subdivides: true,
            least_cones: Quality::default().least_view_cones(),
        }
    }
}

impl ConeVariant {
    pub fn of(stages: &Stages) -> Self {
        Self {
            has_emitters: stages.has_emitters(),
            has_lamps: stages.has_unmapped_lamps(),
            is_classic: stages.cones.mode == ConeMode::Classic,
            exactness: stages.exactness(),
            repeats: stages.cones.count.clamp(1, Cones::MAX_COUNT),
            subdivides: stages.cones.subdivision,
            least_cones: stages.voxels.settings().quality.least_view_cones(),
        }
    }

    /// Of the squares in a picture of `size`.
    fn largest_level(self, size: UVec2) -> u32 {
        let wanted = (size.y as f32 * LARGEST_SQUARE).log2().round().clamp(1.0, 3.0) as u32;
        let cones = |level: u32| {
            u64::from(size.x) * u64::from(size.y) * u64::from(self.repeats) / PIXELS_A_CONE[level as usize]
        };
        (1..=wanted)
            .rev()
            .find(|&level| self.subdivides && cones(level) >= self.least_cones.into())
            .unwrap_or(0)
    }
}

/// One frame of one stratum, as plain data.
#[derive(Clone, Copy, Debug)]
pub struct ConeFrame {
    pub(super) stratum: Stratum,
    pub(super) variant: ConeVariant,
    pub(super) screen: Screen,
    /// The history of the lamps' light is shorter while some of it passes between maps and cones.
    pub(super) lamp_history_limit: f32,
}

impl ConeFrame {
    /// One with no camera, which is enough to tell what a frame needs.
    pub fn blank(stratum: Stratum, variant: ConeVariant, size: UVec2) -> Self {
        let screen = Screen { size, largest_level: variant.largest_level(size), ..Screen::default() };
        Self { stratum, variant, screen, lamp_history_limit: 0.0 }
    }

    pub(super) fn is_subdivided(&self) -> bool {
        self.screen.largest_level > 0
    }
}

/// What the last frame was traced with.
#[derive(Debug)]
struct Previous {
    eye: Eye,
    voxel_size: f64,
    cones: Cones,
    revision: Revision,
}

#[derive(Debug, Default)]
pub struct Tracing {
    frame: u32,
    previous: Option<Previous>,
}

impl Tracing {
    pub fn advance(&mut self, stratum: Stratum, stages: &Stages, eye: &Eye, size: UVec2) -> ConeFrame {
        self.frame = self.frame.wrapping_add(1);
        let screen = self.screen(stages, eye, size);
        let (voxel_size, cones) = (stages.octree().lattice.voxel, stages.cones.clone());
        self.previous = Some(Previous { eye: *eye, voxel_size, cones, revision: stages.revisions[1] });
        let fading =
            if stages.lights.is_fading() { FADING_HISTORY / stages.pace.seconds() } else { f32::MAX };
        let lamp_history_limit = screen.history_limit.min(fading);
        ConeFrame { stratum, variant: ConeVariant::of(stages), screen, lamp_history_limit }
    }

    /// Makes the next frame one with no history.
    pub fn interrupt(&mut self) {
        self.previous = None;
    }

    fn screen(&self, stages: &Stages, eye: &Eye, size: UVec2) -> Screen {
        let (cones, grid_from_world, octree) = (&stages.cones, stages.grid_from_world(), stages.octree());
        let previous = self.previous.as_ref().filter(|previous| previous.voxel_size == octree.lattice.voxel);
        let previous_eye = previous.map_or(*eye, |previous| previous.eye);
        let is_still = Eye { jitter: eye.jitter, ..previous_eye } == *eye;
        let history_limit = match previous {
            None => 0.0,
            // It has missed a change, or has other cones.
            Some(previous)
                if !stages.revisions.contains(&previous.revision) || !previous.cones.gathers_alike(cones) =>
            {
                1.0
            }
            Some(_) if is_still => LONGEST_HISTORY,
            Some(_) => {
                (MOVING_HISTORY / stages.pace.seconds()).round().clamp(SHORTEST_HISTORY, LONGEST_HISTORY)
            }
        };
        // The squares' grid moves each frame, so that their edges leave no trace in the history.
        let phase = (self.frame ^ Random::new(cones.seed.into()).bits() as u32) % 64;
        let shift = (0..3)
            .map(|bit| UVec2::new(phase >> (2 * bit), phase >> (2 * bit + 1)) % 2 * (1 << bit))
            .sum::<UVec2>();

        let changing = &stages.schedule.disturbances;
        let mut disturbances = <[[Vec4; 2]; MAX_DISTURBANCES]>::zeroed();
        for (record, placed) in disturbances.iter_mut().zip(&changing.placed) {
            let sphere = (placed.center - octree.pages.origin()).extend(placed.radius);
            *record = [sphere.as_vec4(), Vec4::X * placed.amount];
        }
        Screen {
            previous_rays: previous_eye.rays(size, grid_from_world),
            reproject: previous_eye.pixels_from_grid(size, grid_from_world),
            grid_shift: (shift + UVec2::new(2, 6) * (phase % 4)) % TILE,
            frame: self.frame.wrapping_sub(1),
            seed: cones.seed.wrapping_mul(0x9e37_79b9),
            largest_level: ConeVariant::of(stages).largest_level(size),
            history_limit,
            filter_step: size.y as f32 * FILTER_STEP,
            is_still: is_still.into(),
            disturbance_count: changing.placed.len() as u32,
            disturbance: changing.everywhere,
            jitter_step: (previous_eye.jitter - eye.jitter) * size.as_vec2() * Vec2::new(0.5, -0.5),
            disturbances,
            lags: most_visible_lags(stages, eye),
            ..eye.screen(size, grid_from_world)
        }
    }
}

/// Of the copies whose voxels are behind, those that would show it most, as `Screen` has them.
fn most_visible_lags(stages: &Stages, eye: &Eye) -> [[Vec4; 3]; MAX_LAGS] {
    let (octree, forward) = (stages.octree(), -eye.world_from_view.matrix3.z_axis);
    let position = octree.lattice.to_lattice(eye.world_from_view.translation);
    // Voxels that are a whole diameter away hold no part of the surface.
    let shows = |lag: &&Lag| {
        lag.shift.length() < 2.0 * lag.radius() && forward.dot(lag.bounds.center() - position) > -lag.radius()
    };
    let size = |lag: &Lag| lag.solid_angle(lag.length(), position.distance(lag.bounds.center()));
    let mut lags = Vec::from_iter(stages.lags.iter().filter(shows).map(|lag| (size(lag), lag)));
    lags.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut records = [[Vec4::ZERO; 3]; MAX_LAGS];
    for (record, (_, lag)) in records.iter_mut().zip(lags) {
        let around = lag.bounds.padded(LAG_MARGIN * lag.radius());
        let [min, max] = [around.min, around.max].map(|corner| corner - octree.pages.origin());
        *record =
            [min.extend(1.0), max.extend(0.0), lag.shift.extend(lag.scatter)].map(|part| part.as_vec4());
    }
    records
}
