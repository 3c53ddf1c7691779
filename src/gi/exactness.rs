//! Whether a volume's cones begin as rays through the triangles.

use crate::{gpu::graph::Kernel, raster::Traits};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Exactness {
    #[default]
    Voxels,
    /// The traits tell which features the masked and see-through materials use, which rays have to evaluate.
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
