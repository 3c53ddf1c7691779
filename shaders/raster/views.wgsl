// The views that are culled and drawn together. An offset is a point of grid space less a view's origin.

struct CullView {
    // The view's own part of the target runs from −1 to 1. Depth is reversed.
    clip_from_offset: mat4x4f,
    // See `Viewport::eye`. It is zero for a light.
    eye: vec4f,
    origin: vec3f,
    // Nothing beyond this depth has to be drawn.
    least_depth: f32,
    // From the view's normalized coordinates to those of the whole target.
    scale: vec2f,
    shift: vec2f,
    // Its part of the target, in pixels.
    corner: vec2u,
    size: vec2u,
    // Of its depth pyramid. A view with no tiles in a row has none.
    first_tile: u32,
    tiles_in_row: u32,
    unused: vec2u,
}

@bound var<storage> views: array<CullView>;

// A tile of a pyramid has four levels, of 8 × 8 texels down to one, and its finest texels are this many pixels wide.
const PYRAMID_TEXEL = PYRAMID_TILE_PIXELS / 8u;
const PYRAMID_TOP = 3u;

// Where a texel of a view's pyramid lies among the floats of all pyramids.
fn pyramid_address(first_tile: u32, tiles_in_row: u32, level: u32, texel: vec2u) -> u32 {
    let shift = PYRAMID_TOP - level;
    let tile = texel >> vec2u(shift);
    let within = texel - (tile << vec2u(shift));
    // The coarser levels come first, and have 1 + 4 + … texels.
    let before = ((1u << (2u * shift)) - 1u) / 3u;
    return (first_tile + tile.y * tiles_in_row + tile.x) * PYRAMID_TILE_FLOATS + before + (within.y << shift) + within.x;
}
