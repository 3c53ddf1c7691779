//! Reading scenes and writing pictures and GLB files. `docs/formats.md` lists what each format supports.

mod disk;
mod error;
pub(crate) mod export;
#[cfg(feature = "fbx")]
mod fbx;
mod fence;
pub mod files;
mod gltf;
mod import;
mod inputs;
pub(crate) mod json;
mod ktx2;
mod limits;
mod model;
mod obj;
mod output;
mod picture;
mod ply;
mod polygon;
mod resolver;
mod sculpture;
mod shape_name;
mod sides;
mod sky;
mod stl;
mod strokes;
mod svg;
#[cfg(test)]
mod tests;
mod texels;
pub(crate) mod text;
mod textures;
mod uv_sets;
mod vox;

use std::{path::Path, sync::Arc};

pub use disk::{FileSystem, mount};
pub(crate) use error::invalid;
pub use error::{Cause, LoadError, SaveError};
pub use export::{Export, save_glb};
pub use fence::AllowedFolders;
pub(crate) use gltf::split_glb;
pub use inputs::Inputs;
pub use model::Model;
pub use output::Output;
pub(crate) use output::save_together;
pub(crate) use picture::{encode_exr, encode_png};
pub use picture::{save_channels, save_exr, save_jpeg, save_png, save_webp};
pub use ply::ply_bytes;
pub use resolver::Resolver;
pub use sculpture::{load_sculpture, save_sculpture, sculpture_glb};
pub use sky::load_sky;
pub use strokes::{StrokeFile, load_strokes, load_strokes_allowing};
pub use svg::Svg;

use files::Finder;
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

/// Reads a scene in the format that its extension names, in any letter case. A file with no surface
/// at all is an error.
///
/// Of the files that it names, only those in or under its own folder are opened, and images in a
/// folder beside that with a usual name, such as `../textures`.
pub fn load(path: impl AsRef<Path>) -> Result<Model, LoadError> {
    load_allowing(path, &AllowedFolders::default())
}

/// Like [`load`], but the scene may also name files in the `allowed` folders.
pub fn load_allowing(path: impl AsRef<Path>, allowed: &AllowedFolders) -> Result<Model, LoadError> {
    let path = path.as_ref();
    read_model(path, Finder::around(path, "model", allowed)).map_err(|cause| LoadError::new(path, cause))
}

/// Like [`load`], but the scene and every file that it names come from `resolver`, which alone decides
/// what may be read.
///
/// ```
/// use std::{collections::HashMap, path::PathBuf};
///
/// let triangle = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".to_vec();
/// let files = HashMap::from([(PathBuf::from("sail.obj"), triangle)]);
/// assert_eq!(voxcone::io::load_from("sail.obj", files)?.triangles, 1);
/// # Ok::<(), voxcone::io::LoadError>(())
/// ```
pub fn load_from(path: impl AsRef<Path>, resolver: impl Resolver + 'static) -> Result<Model, LoadError> {
    let path = path.as_ref();
    read_model(path, Finder::new(Arc::new(resolver))).map_err(|cause| LoadError::new(path, cause))
}

fn read_model(path: &Path, finder: Finder) -> Result<Model, Cause> {
    files::size_in(&*finder.resolver, path)?;
    let read = match files::extension(path).as_str() {
        "gltf" | "glb" => gltf::read,
        #[cfg(feature = "fbx")]
        "fbx" => fbx::read,
        #[cfg(not(feature = "fbx"))]
        "fbx" => {
            return Err(Cause::Unsupported(
                "this build cannot read FBX, which needs the `fbx` feature; export the scene as glTF".into(),
            ));
        }
        "obj" => obj::read,
        "ply" => ply::read,
        "stl" => stl::read,
        "vox" => vox::read,
        _ => return Err(Cause::Unsupported(format!("only .{} files can be opened", EXTENSIONS.join(", .")))),
    };
    Import::run(path, finder, read)
}
