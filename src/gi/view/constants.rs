//! What the view's passes and their shaders both have to know.

/// The maps of `shaders/lib/importance.wgsl`, and the bins on each one's side.
pub const IMPORTANCE_CELLS: u32 = 2048;
pub const IMPORTANCE_SIDE: u32 = 8;
/// The side of the cells of `shaders/lib/drift.wgsl`, in pixels: where each pixel has its own cones, and where squares
/// share them.
pub const DRIFT_CELL: u32 = 16;
pub const SHARED_DRIFT_CELL: u32 = 48;
/// The side of the smallest square that has a beam, in pixels.
pub const SMALLEST_BEAM: u32 = 8;

/// The indirect dispatches that the GPU sizes for each list of squares. An empty list gets no workgroups.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    /// Of the rectangle around its squares.
    Pixels,
    Blocks,
    Cones,
}

impl Extent {
    pub const ALL: [Self; 3] = [Self::Pixels, Self::Blocks, Self::Cones];
}

/// Which frame the screen light comes from.
#[derive(Clone, Copy, Debug)]
pub enum LightAge {
    None,
    Previous,
    Current,
}

/// Why the subdivision of the screen ended at a square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SquareRule {
    /// No surface touches it, so it traces nothing.
    Empty,
    /// One smooth surface fills it, so it shares its cones.
    Surrounded,
    /// It is as large as a surface that is newly seen or newly lit may share cones in.
    Young,
    /// It is one pixel, and cannot be split.
    Pixel,
}

impl SquareRule {
    /// Every rule.
    pub const ALL: [Self; 4] = [Self::Empty, Self::Surrounded, Self::Young, Self::Pixel];

    /// The sRGB that it is drawn in.
    pub fn color(self) -> [u8; 3] {
        match self {
            Self::Empty => [70, 110, 245],
            Self::Surrounded => [0, 190, 150],
            Self::Young => [255, 190, 0],
            Self::Pixel => [255, 60, 130],
        }
    }
}
