//! Writes GLB files.

mod container;
mod geometry;
mod looks;
mod puppet;
mod tree;
mod writer;

use std::path::Path;

pub(crate) use container::Glb;
pub(crate) use geometry::SetNumbers;
pub(crate) use looks::Looks;
pub(crate) use writer::Additions;
pub use writer::Export;

use super::{error::SaveError, model::Model, output::Output};
use crate::scene::Performance;

impl From<&Model> for Export {
    fn from(model: &Model) -> Self {
        let mut scene = model.scene.clone();
        // An index past the last clip gives the rest pose.
        model.animation.pose(&mut scene, Some(model.animation.clips().len()), 0.0);
        Self { scene, performances: vec![Performance::of(model.animation.clone())] }
    }
}

impl Export {
    /// Writes it as a GLB file.
    pub fn save(&self, output: &Output) -> Result<(), SaveError> {
        output.write(&self.glb(&Additions::default()).map_err(|cause| output.error(cause))?)
    }
}

/// Writes a model as one GLB file, with its materials, textures, names, lights, cameras and animation.
/// The file is replaced whole or not at all.
pub fn save_glb(model: &Model, path: impl AsRef<Path>) -> Result<(), SaveError> {
    Export::from(model).save(&Output::create(path)?)
}
