//! Whether a volume's cones begin as rays through the triangles.

use crate::{gpu::graph::Kernel, raster::Traits};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Exactness {
    #[default]
    Voxels,
    /// Rays have to know what the masks and the glass may have.
    Triangles(Traits),
}

impl Exactness {
    /// For a kernel on `shaders/lib/exact.wgsl`.
    pub fn specialize(self, kernel: Kernel) -> Kernel {
        match self {
            Self::Voxels => kernel,
            Self::Triangles(traits) => traits.for_maps(kernel).with("IS_EXACT", true),
        }
    }
}
