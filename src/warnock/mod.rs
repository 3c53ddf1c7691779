//! Hidden surfaces by area subdivision, on the CPU (Warnock, 1969).
//!
//! The picture is split into four squares, and those again, until a [`Rule`] tells what each one
//! shows. Nothing is shared with the GPU's rasterizer, so either can check the other.
//!
//! ```
//! use voxcone::{glam::UVec2, scene::builtin, warnock::{Layer, Subdivision}};
//!
//! let scene = builtin::cornell_box();
//! let subdivision = Subdivision::new(&scene, &scene.cameras[0], UVec2::new(64, 48), 1)?;
//! let depth = subdivision.image(Layer::Depth);
//! assert!((depth[16 * 64 + 36].x - 4.8).abs() < 1e-4, "the back wall is 4.8 m away");
//! # Ok::<(), voxcone::warnock::WarnockError>(())
//! ```

mod borders;
mod grid;
#[cfg(feature = "io")]
mod lines;
mod picture;
mod polygon;
mod project;
mod regions;
mod rule;
mod subdivide;
mod surface;
#[cfg(test)]
mod tests;

use glam::{UVec2, Vec2};

use crate::scene::{Camera, Scene};
use grid::Area;
use project::View;
use subdivide::Node;

pub use picture::Layer;
pub use regions::Region;
pub use rule::Rule;

/// Why a picture cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WarnockError {
    /// A side of the picture is 0 or above [`Subdivision::MAX_SIDE`].
    #[error("each side of the picture must be from 1 to {} pixels", Subdivision::MAX_SIDE)]
    Size,
    /// The samples along a pixel's side are 0 or above [`Subdivision::MAX_SAMPLES`].
    #[error("the samples along a pixel must be from 1 to {}", Subdivision::MAX_SAMPLES)]
    Samples,
    /// The whole picture would have this many samples, above [`Subdivision::MAX_TOTAL_SAMPLES`].
    #[error("the picture would have {0} samples, and the limit is {max}", max = Subdivision::MAX_TOTAL_SAMPLES)]
    TooManySamples(u64),
}

/// A finished square, cut off at the picture's edge. Coordinates are pixels from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Square {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
    /// What finished it.
    pub rule: Rule,
}

/// What a camera sees of a scene, as a tree of squares.
pub struct Subdivision<'a> {
    view: View<'a>,
    root: Node,
}

impl std::fmt::Debug for Subdivision<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Subdivision({}, {} polygons)", self.size(), self.polygon_count())
    }
}

impl<'a> Subdivision<'a> {
    /// The longest side of a picture, in pixels.
    pub const MAX_SIDE: u32 = 16384;
    /// The most samples along a pixel's side.
    pub const MAX_SAMPLES: u32 = 16;
    /// The most samples in a whole picture.
    pub const MAX_TOTAL_SAMPLES: u64 = 1 << 30;

    /// Subdivides a picture of `size` pixels, down to `samples` × `samples` parts of a pixel.
    /// With 1, the samples are the pixels' centres.
    pub fn new(scene: &'a Scene, camera: &Camera, size: UVec2, samples: u32) -> Result<Self, WarnockError> {
        Self::check_limits(size, samples)?;
        let view = View::new(scene, camera, grid::Grid { size, samples });
        Ok(Self { root: subdivide::subdivide(&view), view })
    }

    /// Refuses a picture that would be too large, before any work.
    pub fn check_limits(size: UVec2, samples: u32) -> Result<(), WarnockError> {
        if size.min_element() == 0 || size.max_element() > Self::MAX_SIDE {
            return Err(WarnockError::Size);
        }
        if !(1..=Self::MAX_SAMPLES).contains(&samples) {
            return Err(WarnockError::Samples);
        }
        let total = u64::from(size.x * samples) * u64::from(size.y * samples);
        if total > Self::MAX_TOTAL_SAMPLES { Err(WarnockError::TooManySamples(total)) } else { Ok(()) }
    }

    /// The picture's width and height, in pixels.
    pub fn size(&self) -> UVec2 {
        self.view.grid.size
    }

    /// How many polygons were left after clipping and culling.
    pub fn polygon_count(&self) -> usize {
        self.view.polygons.len()
    }

    /// Every finished square. Together they cover the picture exactly once.
    pub fn squares(&self) -> impl Iterator<Item = Square> {
        let grid = self.view.grid;
        let pixels = move |corner: UVec2| corner.as_vec2() / grid.samples as f32;
        self.root.leaves(grid.root(), grid.picture()).map(move |(Area { min, max }, rule, _)| Square {
            min: pixels(min),
            max: pixels(max),
            rule,
        })
    }

    /// How many squares each rule finished, in the order of [`Rule::ALL`].
    pub fn rule_counts(&self) -> [u64; 5] {
        let mut counts = [0; 5];
        self.squares().for_each(|square| counts[square.rule as usize] += 1);
        counts
    }

    /// What was subdivided.
    #[cfg(feature = "io")]
    pub fn scene(&self) -> &'a Scene {
        self.view.scene
    }
}
