//! The sRGB transfer function (IEC 61966-2-1) and luminance.

use std::sync::LazyLock;

use glam::Vec3;

pub(crate) static SRGB_TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// The linear value of an sRGB byte.
pub fn decode_srgb(byte: u8) -> f32 {
    SRGB_TO_LINEAR[usize::from(byte)]
}

/// The sRGB byte of a linear value from 0 to 1.
pub fn encode_srgb(value: f32) -> u8 {
    encode_unorm(linear_to_srgb(value))
}

/// The mean of four bytes in linear light. Its table's steps are a twentieth of a byte's at most.
pub(crate) fn mean_srgb([a, b, c, d]: [u8; 4]) -> u8 {
    static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
        (0..=u16::MAX).map(|step| encode_srgb(f32::from(step) / f32::from(u16::MAX))).collect()
    });
    let linear = |byte: u8| SRGB_TO_LINEAR[usize::from(byte)];
    let mean = (linear(a) + linear(b) + linear(c) + linear(d)) / 4.0;
    ENCODED[usize::from((mean * f32::from(u16::MAX) + 0.5) as u16)]
}

/// The byte of a value from 0 to 1, with no curve.
pub fn encode_unorm(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// Rec. 709 luminance of a linear colour.
pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// Three 8-bit mantissas under one 8-bit exponent (Ward's RGBE), which spans any light level.
/// Black is 0. The twin of `pack_rgbe` in `shaders/lib/packing.wgsl`.
pub(crate) fn pack_rgbe(color: Vec3) -> u32 {
    let color = color.clamp(Vec3::ZERO, Vec3::splat(1e30));
    if color.max_element() < 1e-30 {
        return 0;
    }
    // The nudge keeps the largest mantissa from rounding up to 256.
    let exponent = (color.max_element() * 1.002).to_bits() >> 23;
    let mantissa = (color * f32::from_bits((261 - exponent) << 23) + 0.5).as_uvec3();
    mantissa.x | mantissa.y << 8 | mantissa.z << 16 | exponent << 24
}

pub(crate) fn unpack_rgbe(bits: u32) -> Vec3 {
    let [r, g, b, exponent] = bits.to_le_bytes();
    Vec3::from([r, g, b].map(f32::from)) * f32::from_bits(u32::from(exponent.max(8) - 7) << 23)
}
