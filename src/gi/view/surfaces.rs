//! What a view is given of a camera's picture.

use super::tracing::Stratum;
use crate::gpu::Named;

/// A G-buffer of the view's size, with one sample a pixel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Surfaces<'a> {
    /// The depth aspect of a depth texture, left at the far plane where nothing was drawn.
    pub depth: &'a wgpu::TextureView,
    /// World-space shading normals in xyz, signed, on the viewer's side.
    pub normal: &'a wgpu::TextureView,
    /// Perceptual roughness in the first channel. From 0.65 up a surface costs no glossy cone, so
    /// write 1 for one without a specular lobe.
    pub roughness: &'a wgpu::TextureView,
    /// See [`Self::with_motion`].
    pub motion: Option<&'a wgpu::TextureView>,
}

impl<'a> Surfaces<'a> {
    /// Each texture needs `TEXTURE_BINDING`.
    pub fn new(
        depth: &'a wgpu::TextureView,
        normal: &'a wgpu::TextureView,
        roughness: &'a wgpu::TextureView,
    ) -> Self {
        Self { depth, normal, roughness, motion: None }
    }

    /// Lets the light's history follow objects that move. The first two channels hold where each
    /// surface was in the previous frame, less where it is now: in pixels, with y down, with the
    /// camera's motion and without jitter.
    pub fn with_motion(self, motion: &'a wgpu::TextureView) -> Self {
        Self { motion: Some(motion), ..self }
    }

    pub(super) fn named(self, stratum: Stratum) -> impl Iterator<Item = Named<'a>> {
        let textures = [Some(self.depth), Some(self.normal), Some(self.roughness), self.motion];
        stratum
            .host_names()
            .into_iter()
            .zip(textures)
            .filter_map(|(name, texture)| Some((name, texture? as _)))
    }
}
