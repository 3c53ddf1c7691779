//! The picture's samples, and rectangles of them.

use glam::{IVec2, UVec2};

/// Polygons' corners are whole numbers of these steps to a sample. Whole numbers make every
/// inside test exact, which is why shared edges leave no cracks.
pub const STEPS: i32 = 1024;

/// A picture's size in pixels, and the samples along one pixel.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub size: UVec2,
    pub samples: u32,
}

impl Grid {
    /// Every sample.
    pub fn picture(self) -> Area {
        Area { min: UVec2::ZERO, max: self.size * self.samples }
    }

    /// The first square. It is a power of two of pixels wide, so that halving it leads to pixels.
    pub fn root(self) -> Area {
        let side = self.size.max_element().next_power_of_two() * self.samples;
        Area { min: UVec2::ZERO, max: UVec2::splat(side) }
    }
}

/// The samples from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub min: UVec2,
    pub max: UVec2,
}

impl Area {
    pub fn size(self) -> UVec2 {
        self.max - self.min
    }

    /// The samples in both, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmplt(max).all().then_some(Self { min, max })
    }

    /// The four quarters. Inside a pixel a side can be odd; they are then unequal, or even empty.
    pub fn quarters(self) -> [Self; 4] {
        let (min, mid, max) = (self.min, (self.min + self.max + 1) / 2, self.max);
        [
            Self { min, max: mid },
            Self { min: min.with_x(mid.x), max: mid.with_x(max.x) },
            Self { min: min.with_y(mid.y), max: mid.with_y(max.y) },
            Self { min: mid, max },
        ]
    }

    /// The top left and bottom right corners, in steps.
    pub fn in_steps(self) -> [IVec2; 2] {
        [self.min.as_ivec2() * STEPS, self.max.as_ivec2() * STEPS]
    }
}

/// The centre of a sample, in steps.
pub fn center(sample: UVec2) -> IVec2 {
    sample.as_ivec2() * STEPS + STEPS / 2
}
