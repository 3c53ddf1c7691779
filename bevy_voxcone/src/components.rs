//! How a mesh takes part in bounced light.

use bevy::prelude::*;

/// This mesh receives bounced light, but neither blocks nor reflects it. `NotShadowCaster` does the same.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Clone)]
pub struct NotVoxelized;

/// What bounced light sees of this mesh. A mesh with a custom material is left out until it has one.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default, Clone)]
pub struct VoxelMaterial(pub Handle<StandardMaterial>);
