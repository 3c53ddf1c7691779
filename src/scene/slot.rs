use glam::Affine2;

use super::{Filter, Id, Texture, Wrap};

/// One of a mesh's two sets of texture coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UvSet {
    /// glTF's `TEXCOORD_0`.
    #[default]
    First,
    /// glTF's `TEXCOORD_1`.
    Second,
}

/// A texture as one property of a material uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureSlot {
    /// The image.
    pub texture: Id<Texture>,
    /// The coordinates that address it.
    pub uv_set: UvSet,
    /// Applied to the coordinates first.
    pub transform: Affine2,
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// How it is magnified.
    pub filter: Filter,
}

impl From<Id<Texture>> for TextureSlot {
    fn from(texture: Id<Texture>) -> Self {
        Self {
            texture,
            uv_set: UvSet::First,
            transform: Affine2::IDENTITY,
            wrap: Default::default(),
            filter: Filter::Linear,
        }
    }
}
