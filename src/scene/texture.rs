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
    /// Empty, or each level again as BC7.
    blocks: Vec<Vec<[u8; 16]>>,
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
        Ok(Self { encoding, levels: levels.collect(), blocks: Vec::new() })
    }

    /// Adds each level as BC7 blocks, which GPUs that have the format get in place of the texels. They are left
    /// out unless every level has all of its blocks.
    #[cfg(any(feature = "io", test))]
    pub(crate) fn with_blocks(self, blocks: Vec<Vec<[u8; 16]>>) -> Self {
        let counts = self
            .levels
            .iter()
            .map(|level| level.size.map(|side| side.div_ceil(4)).element_product() as usize);
        if counts.eq(blocks.iter().map(Vec::len)) { Self { blocks, ..self } } else { self }
    }

    pub(crate) fn blocks(&self) -> &[Vec<[u8; 16]>] {
        &self.blocks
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
    let (width, last) = (level.size.x as usize, level.size - 1);
    let mut texels = vec![[0; 4]; size.x as usize * size.y as usize];
    let rows = texels.par_chunks_mut(size.x as usize).with_min_len(4096usize.div_ceil(size.x as usize));
    rows.enumerate().for_each(|(y, row)| {
        let [upper, lower] =
            [2 * y, (2 * y + 1).min(last.y as usize)].map(|y| &level.texels[y * width..][..width]);
        for (x, texel) in row.iter_mut().enumerate() {
            let (left, right) = (2 * x, (2 * x + 1).min(last.x as usize));
            *texel = mean([upper[left], upper[right], lower[left], lower[right]], encoding);
        }
    });
    MipLevel { size, texels }
}

fn mean([a, b, c, d]: [[u8; 4]; 4], encoding: Encoding) -> [u8; 4] {
    let of_bytes =
        |i: usize| ((u16::from(a[i]) + u16::from(b[i]) + u16::from(c[i]) + u16::from(d[i]) + 2) / 4) as u8;
    let of_light = |i: usize| color::mean_srgb([a[i], b[i], c[i], d[i]]);
    match encoding {
        Encoding::Linear => [of_bytes(0), of_bytes(1), of_bytes(2), of_bytes(3)],
        Encoding::Srgb => [of_light(0), of_light(1), of_light(2), of_bytes(3)],
    }
}
