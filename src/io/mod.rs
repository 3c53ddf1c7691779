//! Reading scenes and writing pictures. `docs/formats.md` lists what each format supports.

mod error;
pub(crate) mod files;
mod gltf;
mod import;
pub(crate) mod json;
mod limits;
mod obj;
mod output;
mod picture;
mod ply;
mod polygon;
mod sky;
mod stl;
#[cfg(test)]
mod tests;
mod texels;
mod textures;
mod vox;

use std::path::{Path, PathBuf};

pub(crate) use error::invalid;
pub use error::{Cause, LoadError, SaveError};
pub(crate) use gltf::split_glb;
pub(crate) use output::Output;
pub(crate) use picture::{save_exr, save_png};
pub use sky::load_sky;

// Only their public names are here. Nothing in this folder uses them.
pub use crate::exchange::{StrokeFile, Svg, load_sculpture, load_strokes, save_sculpture};

use crate::scene::{Animation, Scene};
use import::Import;

/// The extensions that [`load`] reads, in lower case.
pub const EXTENSIONS: &[&str] = &["gltf", "glb", "obj", "ply", "stl", "vox"];

/// A scene as a file gave it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// In its rest pose, with only the lights and cameras that the file has.
    pub scene: Scene,
    /// What moves in it.
    pub animation: Animation,
    /// Triangles as the file has them: every instance and degenerate one counts, and an n-gon is n − 2.
    pub triangles: u64,
    /// For a `.vox` file, the voxels of its visible instances.
    pub source_voxels: Option<u64>,
    /// One line for each thing that was skipped or approximated.
    pub warnings: Vec<String>,
    /// Every file that was read, the scene's own first.
    pub files: Vec<PathBuf>,
}

/// Reads a scene in the format that its extension names, in any letter case. Only local files are
/// ever opened. A file with no surface at all is an error.
pub fn load(path: impl AsRef<Path>) -> Result<Model, LoadError> {
    let path = path.as_ref();
    read_model(path).map_err(|cause| LoadError::new(path, cause))
}

fn read_model(path: &Path) -> Result<Model, Cause> {
    files::size(path)?;
    let read = match files::extension(path).as_str() {
        "gltf" | "glb" => gltf::read,
        "obj" => obj::read,
        "ply" => ply::read,
        "stl" => stl::read,
        "vox" => vox::read,
        _ => return Err(Cause::Unsupported(format!("only .{} files can be opened", EXTENSIONS.join(", .")))),
    };
    let mut import = Import::new(path);
    read(&files::read_content(path)?, &mut import)?;
    import.finish()
}
