// Colours and directions in few bits.

#include lib/math

// Three 8-bit mantissas under one exponent. The twin of `color::pack_rgbe`.
fn pack_rgbe(color: vec3f) -> u32 {
    let held = finite(color);
    let exponent = bitcast<u32>(max3(held) * 1.002) >> 23u;
    let mantissa = vec3u(held * bitcast<f32>((261u - max(exponent, 8u)) << 23u) + 0.5);
    return select(0u, mantissa.x | (mantissa.y << 8u) | (mantissa.z << 16u) | (exponent << 24u), max3(held) >= TINY);
}

fn unpack_bytes(bits: u32) -> vec3f {
    return vec3f(vec3i(vec3u(bits, bits >> 8u, bits >> 16u) & vec3u(255u)));
}

fn unpack_rgbe(bits: u32) -> vec3f {
    return unpack_bytes(bits) * bitcast<f32>((max(bits >> 24u, 8u) - 7u) << 23u);
}

// Three 16-bit mantissas under a 16-bit scale: fine enough to average a thousand frames in.
fn pack_wide_color(color: vec3f) -> vec2u {
    let held = finite(color);
    let scale = (bitcast<u32>(max(max3(held), TINY)) >> 16u) + 1u;
    let unit = held / bitcast<f32>(scale << 16u);
    return vec2u(pack2x16unorm(unit.xy), pack2x16unorm(vec2f(unit.z, 0.0)) | (scale << 16u));
}

fn unpack_wide_color(bits: vec2u) -> vec3f {
    return vec3f(unpack2x16unorm(bits.x), unpack2x16unorm(bits.y).x) * bitcast<f32>(bits.y & 0xffff0000u);
}

// The octahedral map of a direction of any length (Meyer et al. 2010), from −1 to 1.
fn to_octahedron(direction: vec3f) -> vec2f {
    let n = direction / (dot(abs(direction), vec3f(1.0)) + TINY);
    return select(n.xy, (1.0 - abs(n.yx)) * select(vec2f(-1.0), vec2f(1.0), n.xy >= vec2f(0.0)), n.z < 0.0);
}

fn from_octahedron(place: vec2f) -> vec3f {
    let z = 1.0 - abs(place.x) - abs(place.y);
    let fold = max(-z, 0.0);
    return normalize(vec3f(place + select(vec2f(fold), vec2f(-fold), place >= vec2f(0.0)), z));
}

fn pack_direction(direction: vec3f) -> u32 {
    return pack2x16snorm(to_octahedron(direction));
}

fn unpack_direction(bits: u32) -> vec3f {
    return from_octahedron(unpack2x16snorm(bits));
}
