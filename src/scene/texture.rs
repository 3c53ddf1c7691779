use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::SceneError;
use crate::math::{color, lanes};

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
#[derive(Clone)]
pub struct Texture {
    encoding: Encoding,
    levels: Vec<MipLevel>,
    /// Empty, or each level again as BC7.
    blocks: Vec<Vec<[u8; 16]>>,
    #[cfg_attr(not(feature = "io"), allow(dead_code, reason = "only exports read it"))]
    file: Option<ImageFile>,
}

/// The PNG or JPEG file that a texture was decoded from. An export copies it, which loses nothing and stays small.
#[derive(Clone)]
#[cfg_attr(not(feature = "io"), allow(dead_code, reason = "only loaders make one"))]
pub(crate) struct ImageFile {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
}

/// The same image is the same texture, from whatever file.
impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        (self.encoding, &self.levels, &self.blocks) == (other.encoding, &other.levels, &other.blocks)
    }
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
        Ok(Self { encoding, levels: levels.collect(), blocks: Vec::new(), file: None })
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

    #[cfg(feature = "io")]
    pub(crate) fn with_file(self, file: ImageFile) -> Self {
        Self { file: Some(file), ..self }
    }

    #[cfg(feature = "io")]
    pub(crate) fn file(&self) -> Option<&ImageFile> {
        self.file.as_ref()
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

    /// That mip level, or the last one.
    #[inline]
    pub(crate) fn level(&self, level: usize) -> &MipLevel {
        &self.levels[level.min(self.levels.len() - 1)]
    }

    /// The linear value of the texel under `uv`, at mip `level` or the last one.
    pub(crate) fn texel(&self, uv: Vec2, wrap: [Wrap; 2], level: usize) -> Vec4 {
        self.encoding.decoder().decode(*self.level(level).at(uv, wrap))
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

impl MipLevel {
    /// The texel under `uv`.
    #[inline(always)]
    pub fn at(&self, uv: Vec2, wrap: [Wrap; 2]) -> &[u8; 4] {
        let wide = |pair: Vec2| Vec4::new(pair.x, pair.y, 0.0, 0.0);
        let unit = match wrap {
            [Wrap::Repeat, Wrap::Repeat] => wide(uv) - wide(uv).floor(),
            [across, down] => wide(Vec2::new(across.fold(uv.x), down.fold(uv.y))),
        };
        let [x, y, ..] = lanes::truncated(unit * wide(self.size.as_ivec2().as_vec2()));
        &self.texels[y.min(self.size.y - 1) as usize * self.size.x as usize + x.min(self.size.x - 1) as usize]
    }
}

impl Wrap {
    /// Brings a coordinate between 0 and 1.
    fn fold(self, coordinate: f32) -> f32 {
        match self {
            Self::Repeat => coordinate - coordinate.floor(),
            Self::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
            Self::Clamp => coordinate.clamp(0.0, 1.0),
        }
    }
}

/// Gives the linear values of an [`Encoding`]'s bytes.
#[derive(Clone, Copy)]
pub(crate) struct Decoder(&'static [f32; 256]);

static UNORM: [f32; 256] = {
    let (mut table, mut byte) = ([0.0; _], 0);
    while byte < table.len() {
        table[byte] = byte as f32 / 255.0;
        byte += 1;
    }
    table
};

impl Encoding {
    pub(crate) fn decoder(self) -> Decoder {
        Decoder(if self == Self::Srgb { &color::SRGB_TO_LINEAR } else { &UNORM })
    }
}

impl Decoder {
    #[inline]
    pub fn decode(self, [r, g, b, a]: [u8; 4]) -> Vec4 {
        let color = |byte: u8| self.0[usize::from(byte)];
        Vec4::new(color(r), color(g), color(b), UNORM[usize::from(a)])
    }
}

/// The next mip level, by a box filter in linear light.
fn halve(level: &MipLevel, encoding: Encoding) -> MipLevel {
    let size = (level.size / 2).max(UVec2::ONE);
    let (width, last) = (level.size.x as usize, level.size - 1);
    let mut texels = vec![[0; 4]; size.x as usize * size.y as usize];
    let rows = texels.par_chunks_mut(size.x as usize).with_min_len(4096usize.div_ceil(size.x as usize));
    let has_odd_side = level.size.to_array().iter().any(|&side| side > 1 && side % 2 == 1);
    rows.enumerate().for_each(|(y, row)| {
        if has_odd_side {
            for (x, texel) in row.iter_mut().enumerate() {
                *texel = weighted_mean(level, [x, y], encoding);
            }
            return;
        }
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

/// A texel of the level after one with an odd side. Blocks of 2×2 would leave out its last row or column.
fn weighted_mean(level: &MipLevel, [x, y]: [usize; 2], encoding: Encoding) -> [u8; 4] {
    let (width, decoder, mut sum) = (level.size.x as usize, encoding.decoder(), Vec4::ZERO);
    for (row, row_weight) in footprint(y, level.size.y as usize) {
        for (column, column_weight) in footprint(x, width) {
            sum += decoder.decode(level.texels[row * width + column]) * (row_weight * column_weight);
        }
    }
    let [r, g, b] = match encoding {
        Encoding::Linear => sum.truncate().to_array().map(color::encode_unorm),
        Encoding::Srgb => sum.truncate().to_array().map(color::encode_srgb),
    };
    [r, g, b, color::encode_unorm(sum.w)]
}

/// The texels along a `side` that texel `at` of the next level covers, with weights that add up to 1.
fn footprint(at: usize, side: usize) -> [(usize, f32); 3] {
    let half = side / 2;
    let overlaps = if side % 2 == 1 { [half - at, half, at + 1] } else { [half, half, 0] };
    std::array::from_fn(|i| ((2 * at + i).min(side - 1), overlaps[i] as f32 / side as f32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_mip_level_is_the_mean_of_an_image_of_any_size() {
        for size in [UVec2::new(3, 3), UVec2::new(15, 6), UVec2::new(1, 120), UVec2::new(24, 8)] {
            for encoding in [Encoding::Linear, Encoding::Srgb] {
                // The last third of the texels are white.
                let count = size.element_product();
                let texels = (0..count).map(|at| if 3 * at < 2 * count { [0; 4] } else { [255; 4] });
                let texture = Texture::new(size, texels.collect(), encoding).unwrap();
                let found = texture.texel(Vec2::ZERO, Default::default(), usize::MAX);
                assert!(found.abs_diff_eq(Vec4::splat(1.0 / 3.0), 0.02), "{size}, {encoding:?}: {found}");
            }
        }
    }
}
