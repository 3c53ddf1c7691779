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
    /// A colour image, with alpha from the second: its own if it has any, or else its grey.
    ColorAndOpacity,
    /// Two grey images in one.
    RoughnessAndMetalness,
    /// The same, with the first image white where it is smooth.
    #[cfg(feature = "fbx")]
    GlossinessAndMetalness,
    /// The base colour of a surface that is partly glass, from an image of its colour and a grey one of its share
    /// of glass. `base` and `share` multiply them.
    #[cfg(feature = "fbx")]
    ColorAndGlass { base: Vec3, glass: Vec3, share: f32 },
    /// Normals, from an image of normals or a grey one of heights.
    Bump,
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
            Self::ColorAndOpacity => {
                let has_alpha = images[1].iter().flat_map(RgbaImage::pixels).any(|pixel| pixel[3] < 255);
                combine(&images, Encoding::Srgb, |[r, g, b, _], opacity| {
                    [r, g, b, opacity[if has_alpha { 3 } else { 1 }]]
                })
            }
            Self::RoughnessAndMetalness => {
                combine(&images, Encoding::Linear, |rough, metal| [255, rough[1], metal[2], 255])
            }
            #[cfg(feature = "fbx")]
            Self::GlossinessAndMetalness => {
                combine(&images, Encoding::Linear, |glossy, metal| [255, 255 - glossy[1], metal[2], 255])
            }
            #[cfg(feature = "fbx")]
            Self::ColorAndGlass { base, glass, share } => {
                combine(&images, Encoding::Srgb, |[r, g, b, a], clear| {
                    let own = base * Vec3::from([r, g, b].map(decode_srgb));
                    let [r, g, b] =
                        own.lerp(glass, share * f32::from(clear[0]) / 255.0).to_array().map(encode_srgb);
                    [r, g, b, a]
                })
            }
            Self::Bump if is_normal_map(images[0].as_ref()?) => Self::Plain(Encoding::Linear).make(images),
            Self::Bump => normals_of_heights(images[0].as_ref()?),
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

/// Normals point mostly along +Z, which makes their image far bluer than it is red or green.
fn is_normal_map(image: &RgbaImage) -> bool {
    let excess: i64 = image.pixels().map(|p| i64::from(p[2]) - i64::from(p[0].midpoint(p[1]))).sum();
    excess > 32 * image.pixels().len() as i64
}

fn normals_of_heights(image: &RgbaImage) -> Option<Texture> {
    /// From black to white, as a share of the image's width. MTL gives heights no unit.
    const RELIEF: f32 = 0.01;
    let size = UVec2::from(image.dimensions());
    let height = |x: u32, y: u32| {
        f32::from(image.get_pixel(x % size.x, y % size.y)[1]) / 255.0 * RELIEF * size.x as f32
    };
    let texels = (0..size.x * size.y).into_par_iter().map(|index| {
        let (x, y) = (index % size.x + size.x, index / size.x + size.y);
        let normal = Vec3::new(height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1), 2.0);
        (normal.normalize() * 0.5 + 0.5).extend(1.0).to_array().map(encode_unorm)
    });
    Texture::new(size, texels.collect(), Encoding::Linear).ok()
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
