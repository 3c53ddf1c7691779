//! Uncompressed KTX2 images in the formats that every GPU filters, WebGL 2's included.

use glam::{UVec3, Vec3};

const IDENTIFIER: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
const HEADER_BYTES: usize = 80;

#[derive(Clone, Copy)]
pub enum Format {
    /// Four bytes a texel, from [`pack`].
    Rgb9e5,
    Rgba16Float,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Flat,
    Volume,
    Cube,
}

/// Nine bits for each channel under one exponent (`EXT_texture_shared_exponent`).
pub fn pack(color: Vec3) -> u32 {
    let color = color.max(Vec3::ZERO).min(Vec3::splat(65408.0));
    // The half step that rounding adds may take the next exponent.
    let exponent = ((color.max_element() * (512.0 / 511.5)).to_bits() >> 23).saturating_sub(127 - 16).min(31);
    let steps = (color * f32::from_bits((127 + 24 - exponent) << 23) + 0.5).as_uvec3().min(UVec3::splat(511));
    steps.x | steps.y << 9 | steps.z << 18 | exponent << 27
}

/// The data format descriptor (Khronos Data Format 1.3, section 5): linear RGB in the primaries of Rec. 709.
fn descriptor(format: Format) -> Vec<u32> {
    let sample = |offset: u32, bits: u32, channel: u32, low, high| {
        [offset | (bits - 1) << 16 | channel << 24, 0, low, high]
    };
    let (bytes, samples): (_, Vec<_>) = match format {
        Format::Rgb9e5 => (
            4,
            (0..3).flat_map(|c| [sample(9 * c, 9, c, 0, 8448), sample(27, 5, c | 0x20, 15, 31)]).collect(),
        ),
        Format::Rgba16Float => {
            let float = |(place, channel): (u32, u32)| {
                sample(16 * place, 16, channel | 0xc0, (-1f32).to_bits(), 1f32.to_bits())
            };
            (8, (0..).zip([0, 1, 2, 15]).map(float).collect())
        }
    };
    let block = 24 + 16 * samples.len() as u32;
    [&[4 + block, 0, 2 | block << 16, 0x01_01_01, 0, bytes, 0], samples.as_flattened()].concat()
}

/// `levels` start with the largest.
pub fn encode(format: Format, shape: Shape, size: UVec3, levels: &[&[u8]]) -> Vec<u8> {
    let (vulkan, unit, alignment) = match format {
        Format::Rgb9e5 => (123, 4, 4),
        Format::Rgba16Float => (97, 2, 8),
    };
    let (descriptor, index_end) = (descriptor(format), HEADER_BYTES + 24 * levels.len());
    let (depth, faces) =
        (if shape == Shape::Volume { size.z } else { 0 }, if shape == Shape::Cube { 6 } else { 1 });
    let header = [
        vulkan,
        unit,
        size.x,
        size.y,
        depth,
        0,
        faces,
        levels.len() as u32,
        0,
        index_end as u32,
        descriptor[0],
    ];
    let mut file =
        Vec::from_iter(IDENTIFIER.iter().copied().chain(header.into_iter().flat_map(u32::to_le_bytes)));
    file.resize(index_end, 0);
    file.extend(descriptor.into_iter().flat_map(u32::to_le_bytes));
    for (number, level) in levels.iter().enumerate().rev() {
        file.resize(file.len().next_multiple_of(alignment), 0);
        let entry = [file.len(), level.len(), level.len()].map(|bytes| (bytes as u64).to_le_bytes());
        file[HEADER_BYTES + 24 * number..][..24].copy_from_slice(entry.as_flattened());
        file.extend_from_slice(level);
    }
    file
}

#[test]
fn a_packed_colour_keeps_eight_bits_of_its_brightest_channel() {
    for level in [0.0, 1e-4, 0.3, 0.9995, 1.0, 511.9, 40_000.0] {
        let color = Vec3::new(0.25, 1.0, 0.6) * level;
        let bits = pack(color);
        let read = Vec3::from([0, 9, 18].map(|shift| (bits >> shift & 511) as f32))
            * 2f32.powi((bits >> 27) as i32 - 24);
        assert!(read.abs_diff_eq(color, level / 500.0), "{read} for {color}");
    }
}
