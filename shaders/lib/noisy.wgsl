// Light on its way from the cones through the history and the denoiser.

#include lib/squares

// What a square's cones found, or what a pixel has gathered over time.
struct Estimate {
    radiance: vec3f,
    // The share by which the luminance grows as the normal tilts.
    gradient: vec3f,
    visibility: f32,
}

// Gradients are stored within plus and minus this.
const GRADIENT_RANGE = 3.5;

fn pack_gradient(gradient: vec3f) -> u32 {
    let steps = vec3u(saturate(gradient / (2.0 * GRADIENT_RANGE) + 0.5) * 1022.0 + 0.5);
    return steps.x | (steps.y << 10u) | (steps.z << 20u);
}

fn unpack_gradient(bits: u32) -> vec3f {
    let steps = vec3i(vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u));
    return vec3f(steps - 511) * (GRADIENT_RANGE / 511.0);
}

// A square's cones in two words: RGBE radiance; then a byte for the logarithm of their steps, and above it six
// bits each for the gradient's axes and the visibility. Glossy light has there the top of a float, the mean of
// 1 over the distance to what its cones met.
fn pack_sample(found: Estimate, nearness: f32, steps: u32) -> vec2u {
    let fields = vec4u(saturate(vec4f(found.gradient / (2.0 * GRADIENT_RANGE) + 0.5, found.visibility)) * 62.0 + 0.5) << vec4u(8u, 14u, 20u, 26u);
    let rest = select(fields.x | fields.y | fields.z | fields.w, bitcast<u32>(nearness) & ~255u, IS_GLOSSY);
    return vec2u(pack_rgbe(found.radiance), rest | min(u32(16.0 * log2(f32(steps + 1u)) + 0.5), 255u));
}

fn unpack_sample(bits: vec2u) -> Estimate {
    let fields = vec4f(vec4i((vec4u(bits.y) >> vec4u(8u, 14u, 20u, 26u)) & vec4u(63u))) / 62.0;
    return Estimate(unpack_rgbe(bits.x), select((fields.xyz - 0.5) * (2.0 * GRADIENT_RANGE), vec3f(0.0), IS_GLOSSY), select(fields.w, 0.0, IS_GLOSSY));
}

fn sample_nearness(bits: vec2u) -> f32 {
    return bitcast<f32>(bits.y & ~255u);
}

fn sample_steps(bits: vec2u) -> f32 {
    return exp2(f32(bits.y & 255u) / 16.0) - 1.0;
}

// A pixel on its way through the denoiser, with its surface, so that a tap is one read.
struct Noisy {
    estimate: Estimate,
    // The standard error of the luminance, as a share of it.
    noise: f32,
    depth: f32,
    normal: vec3f,
    // Only for glossy light, which has no use for the visibility and is stored in its place.
    roughness: f32,
}

const MOST_NOISE = 4.0;

fn pack_noisy(pixel: Noisy) -> vec4u {
    return vec4u(
        pack_rgbe(pixel.estimate.radiance),
        bitcast<u32>(pixel.depth),
        pack4x8snorm(vec4f(pixel.normal, select(pixel.estimate.visibility, pixel.roughness, IS_GLOSSY) * 2.0 - 1.0)),
        pack4x8snorm(vec4f(pixel.estimate.gradient / GRADIENT_RANGE, sqrt(pixel.noise / MOST_NOISE))),
    );
}

fn signed_bytes(bits: u32) -> vec4f {
    return vec4f(vec4i(vec4u(bits << 24u, bits << 16u, bits << 8u, bits)) >> vec4u(24u)) * (1.0 / 127.0);
}

fn unpack_noisy(bits: vec4u) -> Noisy {
    let surface = signed_bytes(bits.z);
    let detail = signed_bytes(bits.w);
    let estimate = Estimate(unpack_rgbe(bits.x), detail.xyz * GRADIENT_RANGE, surface.w * 0.5 + 0.5);
    return Noisy(estimate, detail.w * detail.w * MOST_NOISE, bitcast<f32>(bits.y), surface.xyz, estimate.visibility);
}

// The pixel whose surface stands for a block. Any four blocks of 2 × 2 use all four places, so
// that a line one pixel wide is found nearby, and they take turns, so that no pattern stays.
fn block_pixel(block: vec2i) -> vec2i {
    return on_screen(block_side() * block + ((block.yx ^ vec2i(corner_offset(screen.frame).xy)) & vec2i(block_side() - 1)));
}

fn last_block() -> vec2i {
    return (vec2i(screen.size) - 1) >> vec2u(u32(block_side() - 1));
}

// What it takes for another pixel to show the same surface as one.
struct Likeness {
    normal: vec3f,
    // The height over its plane, in tolerances, is dot(by_place + by_depth × depth, pixel) − level.
    by_place: vec3f,
    by_depth: vec3f,
    level: f32,
    sharpness: f32,
}

// A pixel is off the surface when it rises from it by this share of the distance to it.
const PLANE_SLOPE = 0.5;

// For pixels about `reach` away. Normals may differ by about 35°, or for a reflection by the width
// of its lobe.
fn likeness_to(pixel: vec2i, center: Noisy, reach: f32, is_glossy: bool) -> Likeness {
    let scaled = center.normal / (PLANE_SLOPE * reach * pixel_width(center.depth));
    let level = dot(scaled, point_on(screen.rays, pixel, center.depth));
    let roughness = center.roughness;
    let sharpness = select(5.0, 1.0 / (0.02 + 0.5 * roughness * roughness), is_glossy);
    return Likeness(center.normal, scaled * screen.rays.origin, scaled * screen.rays.direction, level, sharpness);
}

// From 0 to 1.
fn resemblance(likeness: Likeness, pixel: vec2i, other: Noisy) -> f32 {
    let rise = abs(dot(likeness.by_place + likeness.by_depth * other.depth, pixel_center(pixel)) - likeness.level);
    let turn = other.normal - likeness.normal;
    return select(0.0, saturate(1.0 - rise) * saturate(1.0 - 0.5 * likeness.sharpness * dot(turn, turn)), other.depth > 0.0);
}

// A weighted sum of pixels.
struct Pool {
    radiance: vec3f,
    // Times the luminance.
    gradient: vec3f,
    visibility: f32,
    error: f32,
    weight: f32,
}

fn pooled(pool: Pool, pixel: Noisy, weight: f32) -> Pool {
    let light = pixel.estimate;
    let brightness = luminance(light.radiance) * weight;
    return Pool(
        pool.radiance + light.radiance * weight, pool.gradient + light.gradient * brightness,
        pool.visibility + light.visibility * weight, pool.error + pixel.noise * brightness, pool.weight + weight,
    );
}

// The mean, on the surface of `center`. Neighbours share their cones, so it is as noisy as they are.
fn pool_mean(pool: Pool, center: Noisy) -> Noisy {
    let per_brightness = 1.0 / max(luminance(pool.radiance), TINY);
    let light = Estimate(pool.radiance / pool.weight, pool.gradient * per_brightness, pool.visibility / pool.weight);
    return Noisy(light, pool.error * per_brightness, center.depth, center.normal, center.roughness);
}
