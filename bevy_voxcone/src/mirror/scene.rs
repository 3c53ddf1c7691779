//! The scene that the other parts write.

use bevy::prelude::*;

#[derive(Resource, Default)]
pub struct Mirror {
    pub scene: voxcone::scene::Scene,
    /// Counts the objects that have been added or removed.
    pub turnover: u64,
}
