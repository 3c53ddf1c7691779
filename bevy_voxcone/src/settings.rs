//! What can be chosen.

use bevy::prelude::*;
use voxcone::gi::{Cones, Quality, VoxelSettings};

/// The octree and the cones, for all cameras. Make one from a [`Quality`], or change the default.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VoxconeSettings {
    /// A change builds a new octree in the background, while the old one goes on giving light.
    pub voxels: VoxelSettings,
    /// These can change in any frame.
    pub cones: Cones,
}

impl From<Quality> for VoxconeSettings {
    fn from(quality: Quality) -> Self {
        let mut voxels = VoxelSettings::default();
        voxels.quality = quality;
        Self { voxels, cones: quality.into() }
    }
}
