//! What stands behind and under a subject in a photograph.

use glam::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Staging {
    /// The radiance that the eye sees in the sky's place. It lights nothing.
    pub backdrop: Option<Vec3>,
    /// The radiance of white paper on open ground.
    pub white: Vec3,
    pub ground: Option<Ground>,
}

impl Staging {
    pub fn has_lit_paper(&self) -> bool {
        self.backdrop.is_some() && self.white.max_element().is_normal()
    }
}

/// A level matte sheet. On a transparent background, only the shadows on it are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ground {
    /// Its index among the scene's objects.
    pub object: usize,
    pub height: f64,
    /// Where nothing shades it.
    pub radiance: Vec3,
}
