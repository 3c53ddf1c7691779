//! Reading scenes and writing pictures. `docs/formats.md` lists what each format supports.

mod error;
#[cfg(feature = "fbx")]
mod fbx;
pub(crate) mod files;
mod gltf;
mod import;
pub(crate) mod json;
mod ktx2;
mod limits;
mod model;
mod obj;
mod output;
mod picture;
mod ply;
mod polygon;
mod sides;
mod sky;
mod stl;
#[cfg(test)]
mod tests;
mod texels;
pub(crate) mod text;
mod textures;
mod vox;

use std::path::Path;

pub(crate) use error::invalid;
pub use error::{Cause, LoadError, SaveError};
pub(crate) use gltf::split_glb;
pub use model::Model;
pub(crate) use output::Output;
#[cfg(feature = "app")]
pub(crate) use picture::save_channels;
pub(crate) use picture::{save_exr, save_png};
pub use sky::load_sky;

// Only their public names are here. Nothing in this folder uses them.
pub use crate::exchange::{StrokeFile, Svg, load_sculpture, load_strokes, save_sculpture};

use import::Import;

/// The extensions that [`load`] reads, in lower case.
pub const EXTENSIONS: &[&str] = &[
    "gltf",
    "glb",
    #[cfg(feature = "fbx")]
    "fbx",
    "obj",
    "ply",
    "stl",
    "vox",
];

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
        #[cfg(feature = "fbx")]
        "fbx" => fbx::read,
        #[cfg(not(feature = "fbx"))]
        "fbx" => return Err(Cause::Unsupported("FBX needs a build with the `fbx` feature".into())),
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
