//! A backdrop and a ground.

use glam::Vec3;

/// What stands behind and under a subject in a photograph. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Staging {
    /// The radiance that the eye sees in the sky's place. It lights nothing.
    pub backdrop: Option<Vec3>,
    /// The radiance of white paper on open ground.
    pub white: Vec3,
    /// The ground that has been put under the subject.
    pub ground: Option<Ground>,
}

impl Staging {
    pub(crate) fn has_lit_paper(&self) -> bool {
        self.backdrop.is_some() && self.white.max_element().is_normal()
    }
}

/// A level matte sheet. On a transparent background, only the shadows on it are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// Its index among the scene's objects.
    pub object: usize,
    /// Its y in the world.
    pub height: f64,
    /// Where nothing shades it.
    pub radiance: Vec3,
}
