// The screen's subdivision. Each tile of 8 × 8 pixels is a quadtree, and each lobe has a list of
// the squares that trace cones.

#include lib/random
#include lib/screen

// 0 for diffuse light, 1 for glossy.
override LOBE: u32 = 0u;

// A tile's word has a bit for each square that is not split: 16 of side 2 in Morton order, then
// four of side 4, then the tile itself. Diffuse light has the first word and glossy the second.
@bound var tile_squares: texture_2d<u32>;

const TILE_LEVEL = 3u;

// The level of the square that holds a tile's pixel, given by its Morton index.
fn square_level(whole: u32, index: u32) -> u32 {
    return (whole >> (index >> 2u) & 1u) + (whole >> (16u + (index >> 4u)) & 1u) + (whole >> 20u & 1u);
}

struct Square {
    // It can lie off the screen.
    corner: vec2i,
    level: u32,
}

fn square_at(pixel: vec2u) -> Square {
    let shifted = pixel + screen.grid_shift;
    let words = textureLoad(tile_squares, shifted >> vec2u(TILE_LEVEL), 0);
    let level = square_level(select(words.x, words.y, LOBE == 1u), morton_index(shifted & vec2u(7u)));
    return Square(vec2i(shifted >> vec2u(level) << vec2u(level)) - vec2i(screen.grid_shift), level);
}

// Squares are listed by level, so that neighbouring threads trace equally many cones.
fn list_texel(level: u32, index: u32, width: u32) -> vec2u {
    let room = screen.list_capacity;
    let at = index + select(0u, room, level > 0u) + select(0u, room / 4u, level > 1u) + select(0u, room / 16u, level > 2u);
    return vec2u(at & (width - 1u), at >> firstTrailingBit(width));
}

// What a square's cones found, or what a pixel has gathered over time.
struct Estimate {
    radiance: vec3f,
    // The share by which the luminance grows as the normal tilts.
    gradient: vec3f,
    openness: f32,
}

// Gradients are stored within plus and minus this.
const GRADIENT_RANGE = 3.5;

fn pack_gradient(gradient: vec3f) -> u32 {
    let steps = vec3u(saturate(gradient / (2.0 * GRADIENT_RANGE) + 0.5) * 1022.0 + 0.5);
    return steps.x | steps.y << 10u | steps.z << 20u;
}

fn unpack_gradient(bits: u32) -> vec3f {
    let steps = vec3i(vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u));
    return vec3f(steps - 511) * (GRADIENT_RANGE / 511.0);
}

// A pixel on its way through the denoiser, with its surface, so that a tap is one read.
struct Noisy {
    estimate: Estimate,
    // The standard error of the luminance, as a share of it.
    noise: f32,
    depth: f32,
    normal: vec3f,
}

const MOST_NOISE = 4.0;

fn pack_noisy(pixel: Noisy) -> vec4u {
    return vec4u(
        pack_rgbe(pixel.estimate.radiance),
        bitcast<u32>(pixel.depth),
        pack4x8snorm(vec4f(pixel.normal, pixel.estimate.openness * 2.0 - 1.0)),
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
    return Noisy(estimate, detail.w * detail.w * MOST_NOISE, bitcast<f32>(bits.y), surface.xyz);
}
