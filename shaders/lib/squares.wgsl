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
    return ((whole >> (index >> 2u)) & 1u) + ((whole >> (16u + (index >> 4u))) & 1u) + ((whole >> 20u) & 1u);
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
    return Square(vec2i((shifted >> vec2u(level)) << vec2u(level)) - vec2i(screen.grid_shift), level);
}

// Squares of side 1, 2, 4 and 8 trace this many cones: small squares are many, and the denoiser
// joins them anyway.
const SQUARE_CONES = vec4u(1u, 1u, 2u, 8u);

// Squares are listed by level, so that a thread can tell its square from its number.
fn list_texel(level: u32, index: u32, width: u32) -> vec2u {
    let room = screen.list_capacity;
    let at = index + select(0u, room, level > 0u) + select(0u, room / 4u, level > 1u) + select(0u, room / 16u, level > 2u);
    return vec2u(at & (width - 1u), at >> firstTrailingBit(width));
}
