// Reads textures from the atlases of `raster::Atlas`. The hardware filters within one level of one texture.
// Wrapping, and the choice and blending of levels, are done here.

// Whether any texture is block-compressed.
override HAS_BLOCKS: bool = false;

struct TextureMap {
    // The transform of the coordinates.
    u_row: vec3f,
    // One of MAP_*.
    role: u32,
    v_row: vec3f,
    // Two bits each for the atlas and for the wrap along u and v; one each for whether it is magnified as squares
    // and for whether it reads the second coordinates; and then the number of its last level.
    flags: u32,
    // The width of its first level, and in the high half the height.
    size: u32,
    // Of each level, twelve bits each for its column and row of ATLAS_CELL texels, and then its layer.
    levels: array<u32, MAX_MIP_LEVELS>,
}

@bound var<storage> maps: array<TextureMap>;
@bound var srgb_atlas: texture_2d_array<f32>;
@bound var linear_atlas: texture_2d_array<f32>;
@bound var srgb_block_atlas: texture_2d_array<f32>;
@bound var linear_block_atlas: texture_2d_array<f32>;
@bound var atlas_sampler: sampler;

const MOST_ANISOTROPY = 8.0;

// A map, with all but its levels at hand.
struct OpenMap {
    number: u32,
    flags: u32,
    size: vec2u,
    // Coordinates, with a 1 after them for a point or a 0 for a step, times this are the map's own.
    transform: mat2x3f,
}

fn open_map(number: u32) -> OpenMap {
    let map = &maps[number];
    return OpenMap(number, (*map).flags, vec2u((*map).size & 0xffffu, (*map).size >> 16u), mat2x3f((*map).u_row, (*map).v_row));
}

// `uvs` holds both sets of coordinates.
fn map_coordinates(map: OpenMap, uvs: vec4f, w: f32) -> vec2f {
    return vec3f(select(uvs.xy, uvs.zw, (map.flags & 128u) != 0u), w) * map.transform;
}

fn read_layer(atlas: texture_2d_array<f32>, texel: vec2f, layer: u32) -> vec4f {
    return textureSampleLevel(atlas, atlas_sampler, texel / vec2f(textureDimensions(atlas)), layer, 0.0);
}

fn read_atlas(atlas: u32, texel: vec2f, layer: u32) -> vec4f {
    if HAS_BLOCKS && atlas == ATLAS_SRGBBLOCKS {
        return read_layer(srgb_block_atlas, texel, layer);
    } else if HAS_BLOCKS && atlas == ATLAS_LINEARBLOCKS {
        return read_layer(linear_block_atlas, texel, layer);
    } else if atlas == ATLAS_SRGB {
        return read_layer(srgb_atlas, texel, layer);
    }
    return read_layer(linear_atlas, texel, layer);
}

fn read_level(map: OpenMap, uv: vec2f, level: u32, is_magnified: bool) -> vec4f {
    let size = vec2f(vec2i(max(map.size >> vec2u(level), vec2u(1u))));
    let wraps = (vec2u(map.flags) >> vec2u(2u, 4u)) & vec2u(3u);
    let repeats = wraps == vec2u(WRAP_REPEAT);
    let mirrored = 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0);
    var place = select(select(uv, mirrored, wraps == vec2u(WRAP_MIRROR)), fract(uv), repeats) * size;
    place = select(place, min(floor(place), size - 1.0) + 0.5, is_magnified && (map.flags & 64u) != 0u);
    let inner = clamp(place, vec2f(0.5), size - 0.5);
    // Within half a texel of its edge, a texture that repeats is blended with its opposite edge.
    let seam = select(vec2f(0.0), abs(place - inner), repeats);
    let packed = maps[map.number].levels[level];
    let corner = vec2f(vec2i((vec2u(packed, packed >> 12u) & vec2u(4095u)) * ATLAS_CELL));
    let reads = select(1u, 4u, any(seam > vec2f(0.0)));
    var sum = vec4f(0.0);
    for (var read = 0u; read < reads; read++) {
        let is_opposite = (vec2u(read) & vec2u(1u, 2u)) != vec2u(0u);
        let weights = select(1.0 - seam, seam, is_opposite);
        sum += read_atlas(map.flags & 3u, corner + select(inner, size - inner, is_opposite), packed >> 24u) * (weights.x * weights.y);
    }
    return sum;
}

// A pixel's footprint reaches `across` and `down` in the map's coordinates. `bias` is added to the level, and
// `kind` is one of FILTER_*.
fn read_filtered(map: OpenMap, uv: vec2f, across: vec2f, down: vec2f, bias: f32, kind: u32) -> vec4f {
    let size = vec2f(vec2i(map.size));
    let squares = vec2f(dot(across * size, across * size), dot(down * size, down * size)) + 1e-30;
    let longest = max(squares.x, squares.y);
    let stretch = clamp(ceil(sqrt(longest / min(squares.x, squares.y))), 1.0, MOST_ANISOTROPY);
    let taps = select(1.0, stretch, kind == FILTER_ANISOTROPIC && (map.flags & 64u) == 0u);
    let wanted = 0.5 * log2(longest / (taps * taps)) + bias;
    let exact = clamp(wanted, 0.0, f32(map.flags >> 8u));
    let level = select(exact, floor(exact + 0.5), kind == FILTER_BILINEAR);
    // Taps lie along the longer side, which the bias shortens too.
    let along = select(down, across, squares.x > squares.y) * (exp2(bias) / taps);
    let two_levels = u32(fract(level) > 0.0);
    var sum = vec4f(0.0);
    for (var read = 0u; read < (u32(taps) << two_levels); read++) {
        let is_coarser = read & two_levels;
        let tap = f32(i32(read >> two_levels)) + 0.5 - 0.5 * taps;
        let weight = select(1.0 - fract(level), fract(level), is_coarser != 0u);
        sum += read_level(map, uv + along * tap, u32(level) + is_coarser, wanted <= 0.0) * weight;
    }
    return sum / taps;
}
