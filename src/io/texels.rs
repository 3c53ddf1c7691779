//! Turning other material models' images into metallic-roughness textures.

use glam::{UVec2, Vec3, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use crate::{
    math::color::{self, decode_srgb, encode_srgb, encode_unorm},
    scene::{Encoding, Texture},
};

/// How a texture is made from one or two images. An absent image counts as white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipe {
    /// The image as it is.
    Plain(Encoding),
    /// The base colour, from a diffuse and a specular-glossiness image.
    GlossyBaseColor(SpecularGlossiness),
    /// Roughness and metalness, from the same two.
    GlossyMetalRoughness(SpecularGlossiness),
}

impl Recipe {
    pub fn make(&self, images: [Option<RgbaImage>; 2]) -> Option<Texture> {
        match *self {
            Self::Plain(encoding) => {
                let [image, _] = images;
                let image = image?;
                Texture::new(image.dimensions().into(), image.as_chunks().0.to_vec(), encoding).ok()
            }
            Self::GlossyBaseColor(factors) => combine(&images, Encoding::Srgb, |diffuse, specular| {
                let base = factors.times(diffuse, specular).to_metal().0;
                [encode_srgb(base.x), encode_srgb(base.y), encode_srgb(base.z), encode_unorm(base.w)]
            }),
            Self::GlossyMetalRoughness(factors) => combine(&images, Encoding::Linear, |diffuse, specular| {
                let texel = factors.times(diffuse, specular);
                [255, encode_unorm(1.0 - texel.glossiness), encode_unorm(texel.to_metal().1), 255]
            }),
        }
    }
}

/// A texture as large as either image, from the nearest texel of each.
fn combine(
    images: &[Option<RgbaImage>; 2],
    encoding: Encoding,
    texel: impl Fn([u8; 4], [u8; 4]) -> [u8; 4] + Sync,
) -> Option<Texture> {
    let size =
        images.iter().flatten().map(|image| UVec2::from(image.dimensions())).fold(UVec2::ONE, UVec2::max);
    let texels = (0..size.x * size.y).into_par_iter().map(|index| {
        let [first, second] = images.each_ref().map(|image| {
            image.as_ref().map_or([255; 4], |image| {
                let at = UVec2::new(index % size.x, index / size.x) * UVec2::from(image.dimensions()) / size;
                image.get_pixel(at.x, at.y).0
            })
        });
        texel(first, second)
    });
    Texture::new(size, texels.collect(), encoding).ok()
}

/// A surface as `KHR_materials_pbrSpecularGlossiness` describes it, in linear colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpecularGlossiness {
    pub diffuse: Vec4,
    pub specular: Vec3,
    pub glossiness: f32,
}

impl SpecularGlossiness {
    /// A dielectric's reflectance seen head on.
    pub const DIELECTRIC: f32 = 0.04;

    fn times(self, diffuse: [u8; 4], specular: [u8; 4]) -> Self {
        let linear =
            |[r, g, b, a]: [u8; 4]| Vec3::from([r, g, b].map(decode_srgb)).extend(f32::from(a) / 255.0);
        let specular = linear(specular);
        Self {
            diffuse: self.diffuse * linear(diffuse),
            specular: self.specular * specular.truncate(),
            glossiness: self.glossiness * specular.w,
        }
    }

    /// The base colour and metalness that reflect as much, diffusely and specularly.
    ///
    /// With F the dielectric reflectance, base b and metalness m give diffuse (1 − F)(1 − m)b and
    /// specular F(1 − m) + bm. Eliminating b leaves a quadratic in m.
    pub fn to_metal(self) -> (Vec4, f32) {
        const F: f32 = SpecularGlossiness::DIELECTRIC;
        let diffuse = self.diffuse.truncate() * (1.0 - self.specular.max_element()) / (1.0 - F);
        let (d, s) = (color::luminance(diffuse), color::luminance(self.specular).max(F));
        let (linear, constant) = (d + s - 2.0 * F, F - s);
        let metallic = (((linear * linear - 4.0 * F * constant).sqrt() - linear) / (2.0 * F)).clamp(0.0, 1.0);
        // The two parts are (1 − m)b and mb, so their sum is b.
        let base = diffuse + (self.specular - F * (1.0 - metallic)).max(Vec3::ZERO);
        (base.min(Vec3::ONE).extend(self.diffuse.w), metallic)
    }
}
