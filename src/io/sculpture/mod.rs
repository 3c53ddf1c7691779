//! Sculptures as GLB files that any glTF reader can show, and from which sculpting goes on.

mod extras;
mod read;
mod write;

use std::path::Path;

use crate::{
    io::{LoadError, Output, SaveError, files},
    sculpt::Sculpture,
};

/// Writes a sculpture as it will be at rest, replacing the file whole or not at all. The undo
/// history is not saved.
pub fn save_sculpture(path: impl AsRef<Path>, sculpture: &Sculpture) -> Result<(), SaveError> {
    let output = Output::create(path)?;
    output.write(&sculpture_glb(sculpture).map_err(|cause| output.error(cause))?)
}

/// What [`save_sculpture`] writes.
pub fn sculpture_glb(sculpture: &Sculpture) -> std::io::Result<Vec<u8>> {
    write::glb(&sculpture.at_rest())
}

/// Reads a file that [`save_sculpture`] wrote. Strokes then give exactly what they would have
/// given had the sculpture never been saved.
pub fn load_sculpture(path: impl AsRef<Path>) -> Result<Sculpture, LoadError> {
    let path = path.as_ref();
    files::read_content(path)
        .and_then(|bytes| read::sculpture(&bytes))
        .map_err(|cause| LoadError::new(path, cause))
}
