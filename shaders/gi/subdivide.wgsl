// Warnock's subdivision of the screen, one thread a tile. An empty square traces nothing; one that
// a single smooth surface fills shares its cones; any other is split in four, down to the pixel.

#include lib/squares

// For each lobe: the workgroups for its squares, its pixels and its blocks, then its squares.
struct Tally {
    trace: array<atomic<u32>, 3>,
    pixels: array<atomic<u32>, 3>,
    blocks: array<atomic<u32>, 3>,
    total: atomic<u32>,
    unused: vec2u,
    by_level: array<atomic<u32>, 4>,
}

@bound var<storage, read_write> tallies: array<Tally, 2>;
@bound var next_tile_squares: texture_storage_2d<rg32uint, write>;
@bound var diffuse_list: texture_storage_2d<r32uint, write>;
@bound var glossy_list: texture_storage_2d<r32uint, write>;

// Parts of one smooth surface are turned less than about 30° from each other…
const SMOOTH_COSINE = 0.87;
// …and lie less than this share of the square's side from each other's plane.
const SMOOTH_STEP = 0.4;
// Glossy cones are shared by 2 × 2 pixels from the first roughness, and by more from the second.
const SHARING_ROUGHNESS = vec2f(0.2, 0.4);

// What is known of a square. The point and normal are those of its first pixel.
struct Summary {
    is_smooth: bool,
    depth: f32,
    point: vec3f,
    normal: vec3f,
    least_roughness: f32,
}

// Adds the child in `slot` to its parent, which is of `level`.
fn joined(parent: Summary, child: Summary, slot: u32, level: u32) -> Summary {
    var all = parent;
    if slot == 0u {
        all = child;
    }
    let step = abs(dot(all.normal, child.point - all.point));
    let is_alike = dot(all.normal, child.normal) > SMOOTH_COSINE && step < SMOOTH_STEP * f32(1u << level) * pixel_width(all.depth);
    all.is_smooth = all.is_smooth && child.is_smooth && is_alike && level <= screen.largest_level;
    all.least_roughness = min(all.least_roughness, child.least_roughness);
    return all;
}

// For each lobe, whether a square is not split.
fn stays_whole(square: Summary, level: u32) -> vec2u {
    let is_blurred = square.least_roughness >= select(SHARING_ROUGHNESS.y, SHARING_ROUGHNESS.x, level == 1u);
    return vec2u(u32(square.is_smooth), u32(square.is_smooth && is_blurred));
}

fn pixel_in_tile(index: u32) -> vec2u {
    let bits = vec2u(index, index >> 1u);
    return (bits & vec2u(1u)) | (bits >> vec2u(1u) & vec2u(2u)) | (bits >> vec2u(2u) & vec2u(4u));
}

// Whether any pixel of a square has its bit in `present`.
fn is_present(present: vec2u, index: u32, level: u32) -> bool {
    let half = select(present.x, present.y, index >= 32u) >> (index & 31u);
    return select(half & ((1u << (1u << 2u * min(level, 2u))) - 1u), present.x | present.y, level == TILE_LEVEL) != 0u;
}

// Appends a tile's squares to a lobe's list.
fn list_squares(lobe: u32, tile: vec2u, whole: u32, present: vec2u) {
    if (present.x | present.y) == 0u {
        return;
    }
    var counts = vec4u(0u);
    for (var index = 0u; index < 64u; index += 1u << 2u * square_level(whole, index)) {
        let level = square_level(whole, index);
        counts += vec4u(vec4u(level) == vec4u(0u, 1u, 2u, 3u)) * u32(is_present(present, index, level));
    }
    let tally = &tallies[lobe];
    var next = vec4u(
        atomicAdd(&(*tally).by_level[0], counts.x), atomicAdd(&(*tally).by_level[1], counts.y),
        atomicAdd(&(*tally).by_level[2], counts.z), atomicAdd(&(*tally).by_level[3], counts.w),
    );
    let added = dot(counts, vec4u(1u));
    let total = atomicAdd(&(*tally).total, added) + added;
    atomicMax(&(*tally).trace[0], (min(total, ROW_THREADS) + 63u) / 64u);
    atomicMax(&(*tally).trace[1], (total + ROW_THREADS - 1u) / ROW_THREADS);
    atomicStore(&(*tally).pixels[0], (screen.size.x + 7u) / 8u);
    atomicStore(&(*tally).blocks[0], (screen.size.x - 1u) / (8u * u32(block_side())) + 1u);

    let width = textureDimensions(diffuse_list).x;
    for (var index = 0u; index < 64u; index += 1u << 2u * square_level(whole, index)) {
        let level = square_level(whole, index);
        if is_present(present, index, level) {
            let is_level = vec4u(vec4u(level) == vec4u(0u, 1u, 2u, 3u));
            let corner = tile * 8u + pixel_in_tile(index);
            let texel = list_texel(level, dot(next, is_level), width);
            if lobe == 0u {
                textureStore(diffuse_list, texel, vec4u(corner.x | corner.y << 16u));
            } else {
                textureStore(glossy_list, texel, vec4u(corner.x | corner.y << 16u));
            }
            next += is_level;
        }
    }
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(next_tile_squares)) {
        return;
    }
    // Warnock's test of a square needs all of its pixels, so the tests are made from the bottom up.
    var whole = vec2u(0u);
    var diffuse = vec2u(0u);
    var glossy = vec2u(0u);
    var tile = Summary();
    for (var i = 0u; i < 4u; i++) {
        var quarter = Summary();
        for (var j = 0u; j < 4u; j++) {
            var block = Summary();
            for (var k = 0u; k < 4u; k++) {
                let index = i * 16u + j * 4u + k;
                let wanted = vec2i(id.xy * 8u + pixel_in_tile(index)) - vec2i(screen.grid_shift);
                let pixel = on_screen(wanted);
                let surface = guide_at(pixel);
                let point = point_on(screen.rays, pixel, surface.depth);
                block = joined(block, Summary(surface.depth > 0.0, surface.depth, point, surface.geometric_normal, surface.roughness), k, 1u);
                let bit = select(0u, 1u << (index & 31u), surface.depth > 0.0 && all(pixel == wanted));
                let bits = select(vec2u(bit, 0u), vec2u(0u, bit), index >= 32u);
                diffuse |= bits;
                glossy |= select(vec2u(0u), bits, surface.roughness < GLOSSY_ROUGHNESS.y);
            }
            whole |= stays_whole(block, 1u) << vec2u(i * 4u + j);
            quarter = joined(quarter, block, j, 2u);
        }
        whole |= stays_whole(quarter, 2u) << vec2u(16u + i);
        tile = joined(tile, quarter, i, 3u);
    }
    whole |= stays_whole(tile, 3u) << vec2u(20u);
    textureStore(next_tile_squares, id.xy, vec4u(whole, 0u, 0u));
    list_squares(0u, id.xy, whole.x, diffuse);
    list_squares(1u, id.xy, whole.y, glossy);
}
