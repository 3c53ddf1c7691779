//! glTF 2.0, as text or binary.
//!
//! The `gltf` crate has the types for most of the JSON. Its validation and its readers are not
//! used: they refuse valid compressed files and trust every offset. Each index and range is
//! checked here instead, where it is followed.

mod accessor;
mod animation;
mod buffers;
mod container;
mod document;
mod draco;
mod extensions;
mod hierarchy;
mod lenient;
mod looks;
mod material;
mod nodes;
mod objects;
mod primitive;
mod tree;

use super::{Cause, import::Import};
use crate::scene::Animation;
use buffers::Buffers;
pub use container::split as split_glb;
use document::Document;
pub use extensions::{MAPS, pane_extras};
pub use material::thickness_scales;

pub fn read(bytes: &[u8], import: &mut Import) -> Result<(), Cause> {
    let (document, binary_chunk) = Document::parse(bytes, import)?;
    document.check_extensions(import)?;
    buffers::mention_images(&document.root, import);
    let buffers = Buffers::load(&document.root, binary_chunk, import)?;
    let tree = nodes::read(&document, &buffers, import)?;
    material::scale_thicknesses(&mut import.model.scene);
    let clips = animation::read(&document, &buffers, &tree, import)?;
    import.model.animation = Animation::new(tree.rig, clips);
    Ok(())
}
