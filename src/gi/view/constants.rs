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

/// What the GPU sizes for each list. None has any workgroup if the list is empty.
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

/// Which frame the picture's own light is of.
#[derive(Clone, Copy, Debug)]
pub enum Age {
    None,
    Previous,
    Current,
}
