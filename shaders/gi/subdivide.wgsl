// Warnock's subdivision of the screen. An empty square traces nothing; one that a single smooth
// surface fills shares its cones; any other is split in four, down to the pixel. A thread tests a
// block of 2 × 2 pixels, and its workgroup joins the tests of four tiles.

#include lib/squares

// The words of `tallies`.
@bound var<storage, read_write> next_tallies: array<atomic<u32>, 16>;
@bound var next_tile_squares: texture_storage_2d<rg32uint, write>;
@bound var diffuse_list: texture_storage_2d<r32uint, write>;
@bound var glossy_list: texture_storage_2d<r32uint, write>;

// Parts of one smooth surface are turned less than about 30° from each other…
const SMOOTH_COSINE = 0.87;
// …and lie less than this share of the square's side from each other's plane.
const SMOOTH_STEP = 0.4;
// Glossy cones are shared by 2 × 2 pixels from the first roughness, and by more from the second.
const SHARING_ROUGHNESS = vec2f(0.2, 0.4);
// The rectangle around a list reaches this far beyond its squares, for the passes that read their neighbours.
const BOUND_MARGIN = 4;
const ALL_SQUARES = (1u << 21u) - 1u;

// By tile and lobe: the squares that are split, as in `tile_squares`.
var<workgroup> split: array<atomic<u32>, 8>;
// By tile: the blocks that have something to trace, 16 bits a lobe.
var<workgroup> present: array<atomic<u32>, 4>;
// By lobe and level: the workgroup's squares, and where they start in the list.
var<workgroup> counts: array<atomic<u32>, 8>;
var<workgroup> starts: array<u32, 8>;

struct Sampled {
    depth: f32,
    point: vec3f,
    normal: vec3f,
    roughness: f32,
    age: u32,
    refracts: bool,
}

fn sampled(shifted: vec2u) -> Sampled {
    let pixel = on_screen(vec2i(shifted) - vec2i(screen.grid_shift));
    let surface = guide_at(pixel);
    return Sampled(surface.depth, point_on(screen.rays, pixel, surface.depth), surface.geometric_normal, surface.roughness, surface.age, surface.refracts);
}

// Whether a pixel continues the surface of the `first` pixel of a square of `level`.
fn continues(first: Sampled, other: Sampled, level: u32) -> bool {
    let step = abs(dot(first.normal, other.point - first.point));
    let is_flush = step < SMOOTH_STEP * f32(1u << level) * pixel_width(first.depth);
    return other.depth > 0.0 && dot(first.normal, other.normal) > SMOOTH_COSINE && is_flush && other.refracts == first.refracts && level <= screen.largest_level;
}

// Whether a block lists itself, or the larger square that it is the first block of. `blocks` has a bit for each that traces.
fn is_listed(block: u32, level: u32, blocks: u32) -> bool {
    let span = 1u << (2u * (max(level, 1u) - 1u));
    return block % span == 0u && ((blocks >> block) & ((1u << span) - 1u)) != 0u;
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let own = thread / 16u;
    let block = thread % 16u;
    let tile = 2u * group.xy + corner_offset(own).xy;
    let quarter = 8u * tile + 4u * corner_offset(block / 4u).xy;
    let corner = quarter + 2u * corner_offset(block % 4u).xy;

    if thread < 8u {
        atomicStore(&split[thread], 0u);
        atomicStore(&present[thread / 2u], 0u);
        atomicStore(&counts[thread], 0u);
    }
    workgroupBarrier();

    let first = sampled(corner);
    var is_smooth = true;
    var least_roughness = 1.0;
    var least_age = 255u;
    var pixels = vec2u(0u);
    for (var slot = 0u; slot < 4u; slot++) {
        let shifted = corner + corner_offset(slot).xy;
        let surface = sampled(shifted);
        is_smooth = is_smooth && continues(first, surface, 1u);
        least_roughness = min(least_roughness, surface.roughness);
        least_age = min(least_age, surface.age);
        let is_drawn = surface.depth > 0.0 && all(shifted - screen.grid_shift < screen.size);
        pixels |= vec2u(u32(is_drawn), u32(is_drawn && surface.roughness < GLOSSY_ROUGHNESS.y)) << vec2u(slot);
    }
    let squares = vec3u(1u << block, 1u << (16u + block / 4u), 1u << 20u);
    let fills_quarter = is_smooth && continues(sampled(quarter), first, 2u);
    let fills_tile = fills_quarter && continues(sampled(8u * tile), first, 3u);
    let fills = vec3(is_smooth, fills_quarter, fills_tile) & (vec3u(least_age) >= SHARING_AGES);
    let is_blurred = vec3f(least_roughness) >= SHARING_ROUGHNESS.xyy;
    atomicOr(&split[2u * own], dot(squares, vec3u(!(fills & (is_blurred | vec3(!first.refracts))))));
    atomicOr(&split[2u * own + 1u], dot(squares, vec3u(!(fills & is_blurred))));
    atomicOr(&present[own], (u32(pixels.x != 0u) | (u32(pixels.y != 0u) << 16u)) << block);
    workgroupBarrier();

    let whole = vec2u(atomicLoad(&split[2u * own]), atomicLoad(&split[2u * own + 1u])) ^ vec2u(ALL_SQUARES);
    let blocks = atomicLoad(&present[own]);
    let levels = vec2u(square_level(whole.x, 4u * block), square_level(whole.y, 4u * block));
    let lists = vec2(is_listed(block, levels.x, blocks & 0xffffu), is_listed(block, levels.y, blocks >> 16u));
    var next = vec2u(0u);
    if lists.x {
        next.x = atomicAdd(&counts[levels.x], 1u);
    }
    if lists.y {
        next.y = atomicAdd(&counts[4u + levels.y], 1u);
    }
    if block == 0u && all(tile < textureDimensions(next_tile_squares)) {
        textureStore(next_tile_squares, tile, vec4u(whole, 0u, 0u));
    }
    workgroupBarrier();
    if thread < 8u && atomicLoad(&counts[thread % 8u]) > 0u {
        starts[thread] = atomicAdd(&next_tallies[thread], atomicLoad(&counts[thread]));
        let start = vec2i(16u * group.xy) - vec2i(screen.grid_shift);
        let bounds = vec4u(vec4i(on_screen(start - BOUND_MARGIN), on_screen(start + 15 + BOUND_MARGIN))) / BOUND_PIXELS;
        let words = 8u + (thread & 4u);
        atomicMax(&next_tallies[words], ~bounds.x);
        atomicMax(&next_tallies[words + 1u], ~bounds.y);
        atomicMax(&next_tallies[words + 2u], bounds.z);
        atomicMax(&next_tallies[words + 3u], bounds.w);
    }
    workgroupBarrier();

    next += vec2u(starts[levels.x], starts[4u + levels.y]);
    if lists.x {
        textureStore(diffuse_list, list_texel(levels.x, next.x), vec4u(pack_square(corner, pixels.x)));
    }
    if lists.y {
        textureStore(glossy_list, list_texel(levels.y, next.y), vec4u(pack_square(corner, pixels.y)));
    }
}
