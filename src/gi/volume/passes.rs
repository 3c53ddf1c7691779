//! The pipelines that light a volume.

use super::{bounce::BouncePass, filter::FilterPass, shadow_pass::ShadowPass};
use crate::gpu::{LazyKernel, Library, Program};

pub struct VolumePasses {
    pub(super) shadows: ShadowPass,
    pub(super) inject: LazyKernel,
    pub(super) bounce: BouncePass,
    pub(super) filter: FilterPass,
    /// Only its layout is used.
    pub host: Program,
}

impl VolumePasses {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let entries = ["every_resource", "every_resource_of_fragments"];
        Self {
            shadows: ShadowPass::new(device, library),
            inject: LazyKernel::new("gi/inject", "main", &[]),
            bounce: BouncePass::new(),
            filter: FilterPass::new(),
            host: Program::new(device, "gi/host_layout", &library.source("gi/host_layout"), &entries, &[]),
        }
    }
}
