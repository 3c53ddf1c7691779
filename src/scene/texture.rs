use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::SceneError;
use crate::math::color;

/// How a texture's colour bytes map to linear values. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// For base colour and emission.
    Srgb,
    /// For normals, roughness and metalness.
    Linear,
}

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// It tiles.
    #[default]
    Repeat,
    /// It tiles, every other copy flipped.
    Mirror,
    /// Its edge continues.
    Clamp,
}

/// How a texture is magnified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Smoothly.
    #[default]
    Linear,
    /// As squares.
    Nearest,
}

/// One image of a mip chain, top row first.
#[derive(Clone, PartialEq)]
pub(crate) struct MipLevel {
    pub size: UVec2,
    pub texels: Vec<[u8; 4]>,
}

/// An RGBA image with its mip chain.
#[derive(Clone, PartialEq)]
pub struct Texture {
    encoding: Encoding,
    levels: Vec<MipLevel>,
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({}, {:?})", self.size(), self.encoding)
    }
}

impl Texture {
    /// Builds the mip chain over `texels`, which run row by row from the top left.
    pub fn new(size: UVec2, texels: Vec<[u8; 4]>, encoding: Encoding) -> Result<Self, SceneError> {
        let expected = size.x as usize * size.y as usize;
        if expected == 0 {
            return Err(SceneError::EmptyImage);
        }
        if texels.len() != expected {
            return Err(SceneError::WrongLength { what: "texels", expected, found: texels.len() });
        }
        let levels = std::iter::successors(Some(MipLevel { size, texels }), |level| {
            (level.size != UVec2::ONE).then(|| halve(level, encoding))
        });
        Ok(Self { encoding, levels: levels.collect() })
    }

    /// Width and height of the full image.
    pub fn size(&self) -> UVec2 {
        self.levels[0].size
    }

    /// How the colour bytes are encoded.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub(crate) fn levels(&self) -> &[MipLevel] {
        &self.levels
    }

    /// The linear value of the texel under `uv`, at mip `level` or the last one.
    pub(crate) fn texel(&self, uv: Vec2, wrap: [Wrap; 2], level: usize) -> Vec4 {
        let level = &self.levels[level.min(self.levels.len() - 1)];
        let (x, y) = (wrap[0].texel(uv.x, level.size.x), wrap[1].texel(uv.y, level.size.y));
        decode(level.texels[y * level.size.x as usize + x], self.encoding)
    }

    /// The linear value at `uv` in the full image, magnified as a GPU would.
    pub(crate) fn sample(&self, uv: Vec2, wrap: [Wrap; 2], filter: Filter) -> Vec4 {
        if filter == Filter::Nearest {
            return self.texel(uv, wrap, 0);
        }
        let size = self.size().as_vec2();
        let position = uv * size - 0.5;
        let (corner, weight) = (position.floor(), position - position.floor());
        let at = |x: f32, y: f32| self.texel((corner + Vec2::new(x, y) + 0.5) / size, wrap, 0);
        let row = |y: f32| at(0.0, y).lerp(at(1.0, y), weight.x);
        row(0.0).lerp(row(1.0), weight.y)
    }
}

impl Wrap {
    fn texel(self, coordinate: f32, size: u32) -> usize {
        let unit = match self {
            Self::Repeat => coordinate - coordinate.floor(),
            Self::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
            Self::Clamp => coordinate,
        };
        ((unit * size as f32) as u32).min(size - 1) as usize
    }
}

fn decode(texel: [u8; 4], encoding: Encoding) -> Vec4 {
    let linear = Vec4::from(texel.map(f32::from)) / 255.0;
    let [r, g, b, _] = texel;
    match encoding {
        Encoding::Linear => linear,
        Encoding::Srgb => {
            Vec4::new(color::decode_srgb(r), color::decode_srgb(g), color::decode_srgb(b), linear.w)
        }
    }
}

/// The next mip level: the mean of each 2×2 block, in linear light.
fn halve(level: &MipLevel, encoding: Encoding) -> MipLevel {
    let size = (level.size / 2).max(UVec2::ONE);
    let encode = match encoding {
        Encoding::Srgb => color::encode_srgb,
        Encoding::Linear => color::encode_unorm,
    };
    let texels = (0..size.x * size.y).into_par_iter().with_min_len(4096).map(|index| {
        let corner = UVec2::new(index % size.x, index / size.x) * 2;
        let block = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|offset| {
            let at = (corner + offset).min(level.size - 1);
            decode(level.texels[at.y as usize * level.size.x as usize + at.x as usize], encoding)
        });
        let mean = block.iter().sum::<Vec4>() / 4.0;
        [encode(mean.x), encode(mean.y), encode(mean.z), color::encode_unorm(mean.w)]
    });
    MipLevel { size, texels: texels.collect() }
}
