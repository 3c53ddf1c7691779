// A surface in four words, so that shading reads one texel:
//   x  the square root of the base colour, and the roughness
//   y  the emission, or UNLIT
//   z  the shading normal in 24 bits, and the metalness
//   w  the face's normal in 24 bits, and the specular factor

#include render/surface

// No emission packs to this.
const UNLIT = 1u;

fn pack_surface(surface: Surface) -> vec4u {
    let finish = surface.finish;
    let factors = vec2u(saturate(vec2f(finish.metallic, finish.specular)) * 255.0 + 0.5) << vec2u(24u);
    return vec4u(
        pack4x8unorm(vec4f(sqrt(max(finish.base, vec3f(0.0))), finish.roughness)),
        select(pack_radiance(surface.emission), UNLIT, surface.is_unlit),
        pack_direction(surface.normal) | factors.x,
        pack_direction(surface.face_normal) | factors.y,
    );
}

fn unpack_surface(words: vec4u) -> Surface {
    let color = unpack4x8unorm(words.x);
    let factors = vec2f(words.zw >> vec2u(24u)) / 255.0;
    let finish = Finish(color.rgb * color.rgb, factors.x, color.a, factors.y);
    return Surface(finish, unpack_radiance(words.y), unpack_direction(words.z), unpack_direction(words.w), words.y == UNLIT);
}

// Ward's RGBE, which spans any light level.
fn pack_radiance(radiance: vec3f) -> u32 {
    let color = clamp(radiance, vec3f(0.0), vec3f(1e30));
    // The nudge keeps the largest mantissa from rounding up to 256.
    let exponent = bitcast<u32>(max(max(color.r, color.g), max(color.b, 1e-30)) * 1.002) >> 23u;
    let mantissa = vec3u(color * bitcast<f32>((261u - exponent) << 23u) + 0.5);
    return mantissa.r | (mantissa.g << 8u) | (mantissa.b << 16u) | (exponent << 24u);
}

fn unpack_radiance(bits: u32) -> vec3f {
    let mantissa = (vec3u(bits) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
    return vec3f(mantissa) * bitcast<f32>((max(bits >> 24u, 7u) - 7u) << 23u);
}

// The octahedral map (Meyer et al. 2010). An odd number of steps keeps the axes exact.
fn pack_direction(direction: vec3f) -> u32 {
    let n = direction / dot(abs(direction), vec3f(1.0));
    let folded = select(n.xy, (1.0 - abs(n.yx)) * select(vec2f(-1.0), vec2f(1.0), n.xy >= vec2f(0.0)), n.z < 0.0);
    let steps = vec2u(folded * 2047.0 + 2047.5);
    return steps.x | (steps.y << 12u);
}

fn unpack_direction(bits: u32) -> vec3f {
    let folded = (vec2f(vec2u(bits, bits >> 12u) & vec2u(4095u)) - 2047.0) / 2047.0;
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    return normalize(vec3f(folded + sign(folded) * min(z, 0.0), z));
}
