//! What a view is given of a camera's picture.

/// The radiance of the solid surfaces on the screen, as RGBE in `R32Uint`. Sharp cones read it.
#[derive(Clone, Copy, Debug)]
pub enum ScreenLight<'a> {
    /// Of this view's own surfaces, as they were in its last frame.
    Previous(&'a wgpu::TextureView),
    /// Of this frame, with the guide of the view that traced them.
    Behind { radiance: &'a wgpu::TextureView, guide: &'a wgpu::TextureView },
}

/// Which frame a view's picture is of.
pub enum Age {
    None,
    Previous,
    Current,
}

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
    /// See [`Self::packed`].
    pub(crate) is_packed: bool,
    /// With it, mirrors show unlit materials in their own colour. See `shaders/gi/glossy.wgsl`.
    pub(crate) exposure: Option<&'a wgpu::Buffer>,
    pub(crate) screen_light: Option<ScreenLight<'a>>,
    /// `Rgba32Uint`: the ray that leaves each pixel's glass. The step to its start in three half floats,
    /// the normal there in two bytes, and a word that tells its kind: odd for a solid's direction, even for the
    /// bits of a sheet's roughness, and 0 if there is no ray. The last word is not read. There is one
    /// texture for white light, one each for red, green and blue, or none.
    pub(crate) refraction: &'a [wgpu::TextureView],
}

impl<'a> Surfaces<'a> {
    /// Each texture needs `TEXTURE_BINDING`.
    pub fn new(
        depth: &'a wgpu::TextureView,
        normal: &'a wgpu::TextureView,
        roughness: &'a wgpu::TextureView,
    ) -> Self {
        Self {
            depth,
            normal,
            roughness,
            motion: None,
            is_packed: false,
            exposure: None,
            screen_light: None,
            refraction: &[],
        }
    }

    /// `lobes` is `Rg32Uint`: the normal as `pack_direction` gives it, and then the roughness in the low byte.
    pub(crate) fn packed(depth: &'a wgpu::TextureView, lobes: &'a wgpu::TextureView) -> Self {
        Self { is_packed: true, ..Self::new(depth, lobes, lobes) }
    }

    /// Lets the light's history follow objects that move. The first two channels hold where each
    /// surface was in the previous frame, less where it is now: in pixels, with y down, with the
    /// camera's motion and without jitter.
    pub fn with_motion(self, motion: &'a wgpu::TextureView) -> Self {
        Self { motion: Some(motion), ..self }
    }
}
