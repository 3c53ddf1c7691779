//! KTX2 images in Basis Universal's ETC1S and UASTC, as `KHR_texture_basisu` has them.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::UVec2;
use image::RgbaImage;

use super::{Cause, error::invalid};

/// Both versions of the container start with this.
pub const SIGNATURE: &[u8] = b"\xabKTX";

/// The header and the first entry of the level index, as 32-bit words (KTX 2.0, section 3).
const WORDS: usize = 26;
const FORMAT: usize = 3;
const WIDTH: usize = 5;
const HEIGHT: usize = 6;
const LAYERS: usize = 8;
const FACES: usize = 9;
const LEVELS: usize = 10;
/// The byte at which the level index starts. Each level has an offset, a length and an unpacked length, of 64 bits each.
const LEVEL_INDEX: usize = 80;

/// The transcoder allocates what a header asks for, so the counts are checked here first.
pub fn size(bytes: &[u8]) -> Result<UVec2, Cause> {
    let words = bytes.as_chunks().0.first_chunk::<WORDS>().ok_or_else(damaged)?.map(u32::from_le_bytes);
    // Basis Universal's own encodings have no Vulkan format; ASTC, which it reads too, has these.
    let is_basis = matches!(words[FORMAT], 0 | 157..=184);
    if !bytes.starts_with(b"\xabKTX 20") || !is_basis || words[LAYERS] > 1 || words[FACES] != 1 {
        return Err(Cause::Unsupported("a KTX image must be one picture in KTX2, as ETC1S or UASTC".into()));
    }
    let size = UVec2::new(words[WIDTH], words[HEIGHT]);
    // No encoding spends over 16 bytes on a block of 4×4.
    let blocks = u64::from(size.x.div_ceil(4)) * u64::from(size.y.div_ceil(4));
    let index = bytes[LEVEL_INDEX..].as_chunks::<8>().0.iter().map(|&number| u64::from_le_bytes(number));
    let mut unpacked = index.skip(2).step_by(3).take(words[LEVELS] as usize);
    if unpacked.any(|length| length / 16 > blocks) { Err(damaged()) } else { Ok(size) }
}

/// The full-size level. The others are made again, like those of every image.
pub fn decode(bytes: &[u8]) -> Result<RgbaImage, Cause> {
    let transcoder = Transcoder::new(bytes).map_err(|_| damaged())?;
    let texels =
        transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(|error| match error {
            basisu::Error::InvalidData | basisu::Error::Truncated => damaged(),
            _ => Cause::Unsupported("KTX2 video and HDR images are not supported".into()),
        })?;
    let (width, height) = transcoder.base_dimensions();
    RgbaImage::from_raw(width, height, texels).ok_or_else(damaged)
}

/// Each level that the file has as BC7 blocks, to which both encodings convert with little loss.
pub fn blocks(bytes: &[u8]) -> Vec<Vec<[u8; 16]>> {
    let Ok(transcoder) = Transcoder::new(bytes) else { return Vec::new() };
    (0..transcoder.level_count())
        .map_while(|level| transcoder.transcode(level, TargetFormat::Bc7Rgba, DecodeFlags::NONE).ok())
        .map(|blocks| blocks.as_chunks().0.to_vec())
        .collect()
}

fn damaged() -> Cause {
    invalid!("the KTX2 image is damaged")
}
