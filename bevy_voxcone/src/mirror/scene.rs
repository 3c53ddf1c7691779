//! The scene that the other parts write.

use bevy::prelude::*;
use voxcone::{
    glam::DVec3,
    scene::{Bounds, Id, Object, Scene},
};

#[derive(Resource, Default)]
pub struct Mirror {
    pub scene: Scene,
    /// Around the objects that have been added or removed since it was last taken.
    pub turnover: Option<Bounds>,
}

impl Mirror {
    /// For an object that has just been added, or is about to be removed.
    pub fn note_turnover(&mut self, object: Id<Object>) {
        // A mesh that has no pose may be anywhere.
        let known =
            self.scene.drawable(object).map(|drawable| drawable.bounds()).filter(|own| !own.is_empty());
        let own = known.unwrap_or(Bounds::at(DVec3::ZERO).padded(f64::INFINITY));
        self.turnover = Some(self.turnover.map_or(own, |others| others.union(own)));
    }
}
