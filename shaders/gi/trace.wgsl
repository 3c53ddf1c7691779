// Traces the cones of each listed square. Those of side 1, 2, 4 and 8 trace from 1, 1, 2 and 8 of
// their pixels: small squares are many, and the denoiser joins them anyway.

#include lib/classic
#include lib/noisy

override CLASSIC: bool = false;

// `Tally` in subdivide.wgsl; the last vector of each lobe counts its squares by level.
@bound var<storage> tallies: array<vec4u, 8>;
@bound var list: texture_2d<u32>;
// At each square's first pixel: RGBE radiance, gradient, openness and steps.
@bound var next_samples: texture_storage_2d<rgba32uint, write>;

// A start is moved towards the eye by these leaves, this share of its depth and this share of its
// pixel, so that neither rounding nor the rasterizer's snapping of corners puts it beyond a wall.
const PULL = vec3f(0.01, 2e-5, 1.0 / 16.0);
// Runs of this many frames are stratified together.
const FRAME_BITS = 5u;

fn gather_at(pixel: vec2i, u: vec2f, bits: u32) -> Gathered {
    let surface = guide_at(pixel);
    let to_eye = towards_eye(screen.rays, pixel);
    let pull = dot(PULL, vec3f(1.0, surface.depth, pixel_width(surface.depth)));
    let point = point_on(screen.rays, pixel, surface.depth) + to_eye * pull;
    var receiver = Receiver(point, surface.geometric_normal, to_eye, Lobe(surface.normal, to_eye, DIFFUSE));
    if CLASSIC {
        return gather_classic(receiver);
    }
    if LOBE == 1u {
        receiver.lobe = glossy_lobe(surface.normal, to_eye, surface.roughness);
    }
    return gather(receiver, u, bits);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Large squares come first, as they take longest.
    let counts = tallies[LOBE * 4u + 3u];
    let ends = vec4u(counts.w) + vec4u(counts.z) * vec4u(1u, 1u, 1u, 0u) + vec4u(counts.y, counts.y, 0u, 0u) + vec4u(counts.x, 0u, 0u, 0u);
    let thread = thread_index(id);
    if thread >= ends.x {
        return;
    }
    let level = u32(thread < ends.y) + u32(thread < ends.z) + u32(thread < ends.w);
    let first = select(select(ends.y, ends.z, level == 1u), select(ends.w, 0u, level == 3u), level > 1u);
    let entry = textureLoad(list, list_texel(level, thread - first, textureDimensions(list).x), 0).x;
    let shifted = vec2u(entry & 0xffffu, entry >> 16u);
    let corner = vec2i(shifted) - vec2i(screen.grid_shift);

    // Cones are numbered along a Z curve, so any block of the screen over any run of frames has
    // stratified directions (Ahmed and Wonka 2020).
    let side = 1u << level;
    let count = select(side, side / 2u, level == 1u || level == 2u) * select(screen.cone_count, 1u, CLASSIC);
    let first_cone = morton_index(shifted >> vec2u(level)) * count;
    let seed = hash(screen.seed + hash((screen.frame >> FRAME_BITS) * 8u + level * 2u + LOBE));
    let square_bits = hash(entry + hash(screen.frame + seed));
    var sum = Gathered();
    for (var i = 0u; i < count; i++) {
        let number = shuffle(first_cone + i, seed);
        let u = sobol(number << FRAME_BITS | ((screen.frame ^ number) & ((1u << FRAME_BITS) - 1u)), hash(seed));
        // No two pixels of a run share a row or a column.
        let within = (vec2u(i, reverseBits(i) >> 29u >> (TILE_LEVEL - level)) ^ vec2u(square_bits >> 3u, square_bits)) & vec2u(side - 1u);
        sum = add_gathered(sum, gather_at(on_screen(corner + vec2i(within)), u, hash(square_bits + i)));
    }
    let gradient = pack_gradient(sum.gradient / max(luminance(sum.radiance), TINY));
    let found = vec4u(pack_rgbe(sum.radiance / f32(count)), gradient, bitcast<u32>(sum.openness / f32(count)), sum.steps);
    textureStore(next_samples, on_screen(corner), found);
}
