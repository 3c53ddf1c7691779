use std::path::PathBuf;

use crate::scene::{Animation, Scene, Variants};

/// A scene as a file gave it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// In its rest pose, with only the lights and cameras that the file has.
    pub scene: Scene,
    /// What moves in it.
    pub animation: Animation,
    /// Other sets of materials for its objects.
    pub variants: Variants,
    /// Triangles as the file has them: every instance and degenerate one counts, and an n-gon is n − 2.
    pub triangles: u64,
    /// For a `.vox` file, the voxels of its visible instances.
    pub source_voxels: Option<u64>,
    /// One line for each thing that was skipped or approximated.
    pub warnings: Vec<String>,
    /// Every file that was found for it, the scene's own first.
    pub files: Vec<PathBuf>,
    /// Every image that it names, whether or not that was looked for.
    pub(crate) mentions: Vec<Mention>,
}

/// A file's name as a model has it, and the folder that it starts from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mention {
    pub folder: PathBuf,
    pub name: String,
}
