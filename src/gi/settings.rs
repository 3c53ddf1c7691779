//! What can be chosen about the octree and the cones.

use serde::{Deserialize, Serialize};

use crate::voxelize::Coverage;

/// Cones wider than this, in degrees, read the bricks of clutter too.
pub const CLUTTER_APERTURE: f32 = 20.0;
/// In place of a bounce's offset among the probes' light: faces reflect nothing.
pub const UNREFLECTED: u32 = u32::MAX;
/// A sensor's path looks at most this many surfaces further for one whose probe suits it. At the last, any probe will do.
pub const SPARE_SURFACES: u32 = 2;

/// A trade of speed against noise and detail. Every preset traces the octree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Quality {
    /// For integrated and software adapters.
    Low,
    /// The balance of speed and accuracy that the defaults are tuned for.
    #[default]
    Medium,
    /// More and narrower cones, and finer shadows.
    High,
    /// For stills.
    Reference,
}

impl Quality {
    /// The preset's value, from those of low, medium, high and reference.
    pub(super) fn pick<T: Copy>(self, values: [T; 4]) -> T {
        values[self as usize]
    }

    /// Noise follows the cones in a picture, whatever its size, and fewer than these would leave a GPU idle.
    pub(super) fn least_view_cones(self) -> u32 {
        self.pick([0, 24 << 10, 96 << 10, 0])
    }
}

/// How a scene is voxelized. Changing any of it takes a new [`Voxels`](super::Voxels).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VoxelSettings {
    /// Leaves along the octree's edge: a power of two in [`Self::RESOLUTIONS`].
    pub resolution: u32,
    /// What the octree covers.
    pub coverage: Coverage,
    /// This many levels from the top are subdivided even where they are empty.
    pub min_level: u32,
    /// Sets the size of shadow maps and how finely further bounces are kept.
    pub quality: Quality,
    /// The most bytes that the octree, its lighting and the views that are named to it may take on the GPU.
    pub memory_budget: Option<u64>,
}

impl VoxelSettings {
    /// The least and greatest resolution.
    pub const RESOLUTIONS: std::ops::RangeInclusive<u32> = 16..=4096;
}

impl Default for VoxelSettings {
    fn default() -> Self {
        Self {
            resolution: 256,
            coverage: Coverage::Auto,
            min_level: 0,
            quality: Quality::Medium,
            memory_budget: None,
        }
    }
}

/// How diffuse cones are aimed and ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum ConeMode {
    /// New directions each frame, walking cell by cell and keeping the sides of surfaces apart.
    #[default]
    Walked,
    /// The textbook's six fixed cones with blended opacity. It leaks, and is for comparison.
    Classic,
}

/// How cones are traced. Any of it can change from frame to frame. Angles are full angles in degrees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Cones {
    /// Of diffuse cones, from 0 to 90. Wide ones end sooner and are smoother, but less exact.
    pub aperture: f32,
    /// Of the cones of [`ConeMode::Classic`], from 10 to 90. The textbook's six fill the hemisphere at 60.
    pub classic_aperture: f32,
    /// Multiplies the aperture that glossy cones take from roughness.
    pub glossy_scale: f32,
    /// Of cones from the eye. They are never narrower than a pixel.
    pub eye_aperture: f32,
    /// Cones from each traced pixel in a frame, up to [`Self::MAX_COUNT`].
    pub count: u32,
    /// Indirect reflections, up to [`Self::MAX_BOUNCES`]. `None` follows light until it has faded.
    pub bounces: Option<u32>,
    /// In scene units. A cone that gets this far sees the sky.
    pub distance: Option<f32>,
    /// How diffuse cones are aimed and ended.
    pub mode: ConeMode,
    /// Whether squares of the screen that one smooth surface fills share their cones, and are denoised
    /// in blocks of 2 × 2. Without it, everything is done at full resolution.
    pub subdivision: bool,
    /// Chooses every sampling pattern.
    pub seed: u32,
}

impl Cones {
    /// The most cones from a pixel in one frame.
    pub const MAX_COUNT: u32 = 64;
    /// The most bounces that can be counted.
    pub const MAX_BOUNCES: u32 = 16;

    /// A classic cone's steps are half as long as it is wide, so a narrower one would take too many.
    pub const LEAST_CLASSIC_APERTURE: f32 = 10.0;

    pub(super) fn classic_spread(&self) -> f32 {
        Self::spread(self.classic_aperture.max(Self::LEAST_CLASSIC_APERTURE))
    }

    /// The bounces whose light is kept apart.
    pub(super) fn bounce_layers(&self) -> u32 {
        self.bounces.unwrap_or(1).clamp(1, Self::MAX_BOUNCES)
    }

    /// Whether the two find the same light on average, so that their results can be averaged.
    pub(super) fn gathers_alike(&self, other: &Self) -> bool {
        let aim = |cones: &Self| {
            (cones.aperture, cones.classic_aperture, cones.glossy_scale, cones.mode, cones.subdivision)
        };
        aim(self) == aim(other)
    }

    /// The width at unit distance of a cone with this aperture.
    pub(super) fn spread(aperture: f32) -> f32 {
        // `max` also turns NaN into 0.
        2.0 * (aperture.max(0.0).to_radians().min(std::f32::consts::FRAC_PI_2) * 0.5).tan()
    }
}

impl From<Quality> for Cones {
    fn from(quality: Quality) -> Self {
        Self {
            aperture: quality.pick([20.0, 15.0, 10.0, 4.0]),
            classic_aperture: 60.0,
            glossy_scale: 1.0,
            eye_aperture: 2.0,
            count: quality.pick([1, 1, 2, 4]),
            bounces: None,
            distance: None,
            mode: ConeMode::Walked,
            subdivision: quality != Quality::Reference,
            seed: 0,
        }
    }
}

impl Default for Cones {
    fn default() -> Self {
        Quality::default().into()
    }
}
