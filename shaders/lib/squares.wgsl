// The screen's subdivision. Each tile of 8 × 8 pixels is a quadtree, and diffuse and glossy light each have
// a list of the squares that trace cones.

#include lib/random
#include lib/screen

// Whether the light is kept as glossy light is.
override IS_GLOSSY: bool = false;
// Whether it is a see-through surface's body light, which has the squares of diffuse light.
override IS_BODY: bool = false;

// 0 for diffuse and body light, and 1 for glossy.
fn own_list() -> u32 {
    return u32(IS_GLOSSY && !IS_BODY);
}

// A tile's word has a bit for each square that is not split: 16 of side 2 in Morton order, then
// four of side 4, then the tile itself. Diffuse light has the first word and glossy the second.
@bound var tile_squares: texture_2d<u32>;

// For each list, its squares of each level. Then for each, the rectangle around them in units of BOUND_PIXELS: the
// complement of its first corner's bits, and its last corner.
@bound var<storage> tallies: array<vec4u, 4>;

const BOUND_PIXELS = 16u;

// The first pixel of that rectangle, and the one past its last. Passes over pixels and blocks write no others.
fn listed_bounds(list: u32) -> vec4u {
    return vec4u(~tallies[2u + list].xy, tallies[2u + list].zw + 1u) * BOUND_PIXELS;
}

// Body light that is not refracted is diffuse. It is filtered as glossy light of this roughness would be.
const BODY_ROUGHNESS = 0.6;

// A surface as its body light takes it.
fn as_body(surface: Guide) -> Guide {
    var body = surface;
    if !surface.refracts {
        body.normal = surface.geometric_normal;
        body.roughness = BODY_ROUGHNESS;
        body.was_glossy = surface.age > 0u;
    }
    return body;
}

const TILE_LEVEL = 3u;
// A surface that is newly seen or newly lit has little history, and gets more cones: it shares them in
// squares of side 2, 4 and 8 only from these ages, in frames.
const SHARING_AGES = vec3u(4u, 8u, 8u);

// The level of the square that holds a tile's pixel, given by its Morton index.
fn square_level(whole: u32, index: u32) -> u32 {
    return ((whole >> (index >> 2u)) & 1u) + ((whole >> (16u + (index >> 4u))) & 1u) + ((whole >> 20u) & 1u);
}

// The denoiser's blocks along a square's side.
fn blocks_across(level: u32) -> f32 {
    return f32(1u << level) / f32(block_side());
}

struct Square {
    // It can lie off the screen.
    corner: vec2i,
    level: u32,
}

fn square_at(pixel: vec2u) -> Square {
    let shifted = pixel + screen.grid_shift;
    let words = textureLoad(tile_squares, shifted >> vec2u(TILE_LEVEL), 0);
    let level = square_level(select(words.x, words.y, own_list() == 1u), morton_index(shifted & vec2u(7u)));
    return Square(vec2i((shifted >> vec2u(level)) << vec2u(level)) - vec2i(screen.grid_shift), level);
}

// Squares of side 2, 4 and 8 trace this many cones: small squares are many, and the denoiser joins them
// anyway. Single pixels are listed by their block, and trace one each.
const SQUARE_CONES = vec4u(4u, 1u, 2u, 8u);

// Squares are listed by level, so that a thread can tell its square from its number. A block is of level 0
// or of level 1, so those two fill the same room, from either end. A row is a power of two, about as long as the picture's.
fn list_texel(level: u32, index: u32) -> vec2u {
    let tiles = (screen.size + 14u) >> vec2u(TILE_LEVEL);
    let room = 16u * tiles.x * tiles.y;
    let at = select(index + select(0u, room, level > 1u) + select(0u, room / 4u, level > 2u), room - 1u - index, level == 1u);
    let shift = firstLeadingBit(screen.size.x + 14u);
    return vec2u(at & ((1u << shift) - 1u), at >> shift);
}

// The bits that a column of blocks takes in a list's entry.
fn column_bits() -> u32 {
    return firstLeadingBit(screen.size.x + (2u << TILE_LEVEL));
}

// An entry has the square's first block, and at the top a bit for each of that block's pixels that traces.
fn pack_square(shifted: vec2u, pixels: u32) -> u32 {
    return (shifted.x >> 1u) | ((shifted.y >> 1u) << column_bits()) | (pixels << 28u);
}

fn square_corner(entry: u32) -> vec2u {
    return 2u * vec2u(entry & ((1u << column_bits()) - 1u), (entry & 0xfffffffu) >> column_bits());
}
