// What a pixel has gathered over time.

#include lib/noisy

struct History {
    estimate: Estimate,
    // The standard error of the luminance, as a share of it. Where blocks share their cones, it is what independent
    // blocks would need to have for a wide mean of them to be as noisy.
    noise: f32,
    frames: f32,
}

// `dither`, from 0 to 1, rounds the coarse fields, so that small updates still add up.
fn pack_diffuse_history(kept: History, dither: f32) -> vec4u {
    let gradient = pack_gradient(kept.estimate.gradient + (dither - 0.5) * (GRADIENT_RANGE / 511.0));
    let rest = vec3u(vec3f(saturate(vec2f(kept.estimate.visibility, sqrt(kept.noise / MOST_NOISE))) * 2046.0 + dither, kept.frames));
    return vec4u(pack_wide_color(kept.estimate.radiance), gradient, rest.x | (rest.y << 11u) | (rest.z << 22u));
}

// Glossy light has no gradient and no visibility. It takes two words: three mantissas of 13 bits under one
// exponent, 7 bits of noise and 10 of frames.
fn pack_glossy_history(kept: History, dither: f32) -> vec4u {
    let color = finite(kept.estimate.radiance);
    let exponent = max(bitcast<u32>(max3(color) * 1.001) >> 23u, 13u);
    let steps = vec3u(color * bitcast<f32>((266u - exponent) << 23u) + dither);
    let noise = u32(saturate(sqrt(kept.noise / MOST_NOISE)) * 126.0 + dither);
    return vec4u(steps.x | (steps.y << 13u) | (noise << 26u), steps.z | (exponent << 13u) | ((noise >> 6u) << 21u) | (u32(kept.frames) << 22u), 0u, 0u);
}

fn unpack_history(bits: vec4u, is_glossy: bool) -> History {
    if is_glossy {
        let steps = vec3i(vec3u(bits.x, bits.x >> 13u, bits.y) & vec3u(8191u));
        let color = vec3f(steps) * bitcast<f32>((max((bits.y >> 13u) & 255u, 13u) - 12u) << 23u);
        let root = f32(i32((bits.x >> 26u) | ((bits.y >> 15u) & 64u))) / 126.0;
        return History(Estimate(color, vec3f(0.0), 0.0), root * root * MOST_NOISE, f32(i32(bits.y >> 22u)));
    }
    let rest = vec2f(vec2i(vec2u(bits.w, bits.w >> 11u) & vec2u(2047u))) / 2046.0;
    let estimate = Estimate(unpack_wide_color(bits.xy), unpack_gradient(bits.z), rest.x);
    return History(estimate, rest.y * rest.y * MOST_NOISE, f32(i32(bits.w >> 22u)));
}

// A pixel as the denoiser takes it.
fn noisy_pixel(kept: History, surface: Guide, is_glossy: bool) -> Noisy {
    return Noisy(kept.estimate, min(kept.noise, MOST_NOISE), surface.depth, select(surface.geometric_normal, surface.normal, is_glossy), surface.roughness);
}
