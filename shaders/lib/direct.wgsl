// What the lights' maps give a surfel, in two words.

#include lib/grid
#include lib/packing

// By surfel. See `pack_direct`.
@bound var direct: texture_2d<u32>;

// Illuminance on the front and the back.
struct Direct {
    front: vec3f,
    back: vec3f,
    // Where the brighter side's light mostly comes from.
    towards: vec3f,
}

fn is_back_brighter(light: Direct) -> bool {
    return max3(light.back) > max3(light.front);
}

// Mantissas of `bits` under an exponent that is biased as a float's is. `dither` keeps their mean exact.
fn pack_mantissas(color: vec3f, exponent: u32, bits: u32, dither: f32) -> u32 {
    let steps = vec3u(color * bitcast<f32>((253u + bits - exponent) << 23u) + dither);
    return steps.x | (steps.y << bits) | (steps.z << (2u * bits));
}

// The first word has the brighter side: mantissas of 7 bits, a bit if it is the back, 2 bits of the direction
// and the exponent. The second has the other: mantissas of 6 bits, 9 more bits of the direction, and 5 for the
// octaves by which its exponent is the lower.
fn pack_direct(light: Direct, dither: f32) -> vec2u {
    let is_back = is_back_brighter(light);
    let bright = finite(select(light.front, light.back, is_back));
    let dim = finite(select(light.back, light.front, is_back));
    let high = max(bitcast<u32>(max3(bright) * (128.0 / 126.9)) >> 23u, 40u);
    let low = clamp(bitcast<u32>(max3(dim) * (64.0 / 62.9)) >> 23u, high - 31u, high);
    let place = vec2u((to_octahedron(light.towards) + 1.0) * DIRECTION_STEPS + 0.5);
    let direction = place.x + place.y * (2u * u32(DIRECTION_STEPS) + 1u);
    let held = min(dim, vec3f(62.9 * bitcast<f32>((low - 5u) << 23u)));
    return vec2u(
        pack_mantissas(bright, high, 7u, dither) | (u32(is_back) << 21u) | ((direction & 3u) << 22u) | (high << 24u),
        pack_mantissas(held, low, 6u, dither) | ((direction >> 2u) << 18u) | ((high - low) << 27u),
    );
}

// From the middle of the octahedral map to its edge. The whole map has under 2¹¹ places, about 4° apart.
const DIRECTION_STEPS = 22.0;

fn is_brighter_side(words: vec2u, is_back: bool) -> bool {
    return is_back == ((words.x & (1u << 21u)) != 0u);
}

fn side_illuminance(words: vec2u, is_back: bool) -> vec3f {
    let is_brighter = is_brighter_side(words, is_back);
    let word = select(words.y, words.x, is_brighter);
    let steps = select(vec3u(word, word >> 6u, word >> 12u) & vec3u(63u), vec3u(word, word >> 7u, word >> 14u) & vec3u(127u), is_brighter);
    let exponent = max(words.x >> 24u, 40u) - select((words.y >> 27u) + 5u, 6u, is_brighter);
    return vec3f(vec3i(steps)) * bitcast<f32>(exponent << 23u);
}

fn main_direction(words: vec2u) -> vec3f {
    let row = 2.0 * DIRECTION_STEPS + 1.0;
    let number = f32(i32(((words.x >> 22u) & 3u) | ((words.y >> 16u) & 0x7fcu)));
    let y = floor((number + 0.5) / row);
    return from_octahedron(vec2f(number - y * row, y) / DIRECTION_STEPS - 1.0);
}

fn direct_at(surfel: u32) -> vec2u {
    return textureLoad(direct, array_texel(surfel), 0).xy;
}
