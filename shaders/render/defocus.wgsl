// Depth of field. Each pixel's light is spread over its circle of confusion, and each pixel gathers what is spread onto
// it: from its neighbours one by one, and from further away by blocks. `trace::develop::optics` is its twin.

#include lib/packing
#include render/edges
#include render/look
#include render/paper

@bound var<uniform> exposure: vec4f;
// In pixels.
@bound var<uniform> block_side: u32;
@bound var finished_mean: texture_2d<f32>;
@bound var samples: texture_2d<u32>;
@bound var depth_image: texture_depth_2d;
// These hold a `Spot` a texel. A block has one for its nearer pixels and one for the others, so that a sharp edge does
// not spread with what lies behind it.
@bound var next_pixels: texture_storage_2d<rgba32uint, write>;
@bound var next_nearer: texture_storage_2d<rgba32uint, write>;
@bound var next_further: texture_storage_2d<rgba32uint, write>;
@bound var pixels: texture_2d<u32>;
@bound var nearer: texture_2d<u32>;
@bound var further: texture_2d<u32>;
// Light, and the share of paper.
@bound var next_defocused: texture_storage_2d<rgba32float, write>;

struct Spot {
    // Light, and the share of paper.
    value: vec4f,
    // Its circle's radius in pixels, which is negative before the plane of focus.
    circle: f32,
    area: f32,
}

fn pack_spot(spot: Spot) -> vec4u {
    return vec4u(pack_rgbe(spot.value.rgb), bitcast<vec3u>(vec3f(spot.value.a, spot.circle, spot.area)));
}

fn unpack_spot(bits: vec4u) -> Spot {
    let rest = bitcast<vec3f>(bits.yzw);
    return Spot(vec4f(unpack_rgbe(bits.x), rest.x), rest.y, rest.z);
}

fn widest_circle() -> f32 {
    return WIDEST_CIRCLE * f32(frame.output_size.y);
}

fn block_counts() -> vec2u {
    return (frame.output_size + block_side - 1u) / block_side;
}

// A pixel on an edge holds some of the nearer surface's light, so it takes that one's circle.
fn circle_at(pixel: vec2u) -> f32 {
    let center = pixel * frame.size / frame.output_size;
    var depth = textureLoad(depth_image, center, 0);
    for (var side = 0; side < 4; side++) {
        depth = max(depth, textureLoad(depth_image, pixel_beside(center, side, frame.size), 0));
    }
    return clamp(look.blur * (exposure.w - look.nearness.x * depth - look.nearness.y), -widest_circle(), widest_circle());
}

fn value_at(pixel: vec2u) -> vec4f {
    return on_paper(textureLoad(finished_mean, pixel, 0), pixel, samples);
}

@compute @workgroup_size(8, 8)
fn find_circles(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= block_counts()) {
        return;
    }
    let first = id.xy * block_side;
    let size = min(vec2u(block_side), frame.output_size - first);
    var range = vec2f(FAR, -FAR);
    for (var place = 0u; place < size.x * size.y; place++) {
        let circle = circle_at(first + vec2u(place % size.x, place / size.x));
        range = vec2f(min(range.x, circle), max(range.y, circle));
    }
    var values = mat2x4f();
    var circles = vec2f(0.0);
    var areas = vec2f(0.0);
    for (var place = 0u; place < size.x * size.y; place++) {
        let pixel = first + vec2u(place % size.x, place / size.x);
        let spot = Spot(value_at(pixel), circle_at(pixel), 1.0);
        textureStore(next_pixels, pixel, pack_spot(spot));
        let shares = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), spot.circle > 0.5 * (range.x + range.y));
        values += mat2x4f(spot.value * shares.x, spot.value * shares.y);
        circles += spot.circle * shares;
        areas += shares;
    }
    let counts = max(areas, vec2f(1.0));
    textureStore(next_nearer, id.xy, pack_spot(Spot(values[0] / counts.x, circles.x / counts.x, areas.x)));
    textureStore(next_further, id.xy, pack_spot(Spot(values[1] / counts.y, circles.y / counts.y, areas.y)));
}

// What has been spread onto a pixel from before its own surface, and from there on.
struct Gathering {
    before: vec4f,
    beyond: vec4f,
    weights: vec2f,
}

// What lies behind the pixel's surface shows only as far as that is blurred itself. `width` is the spot's.
fn gather(sum: ptr<function, Gathering>, spot: Spot, own_circle: f32, apart: f32, width: f32) {
    let radius = max(abs(min(spot.circle, own_circle)), 0.5);
    let weight = spot.area * saturate((radius - apart) / width + 0.5) / (PI * (radius * radius + 1.0 / 12.0));
    let is_before = saturate(own_circle - spot.circle - 1.0);
    let weights = weight * vec2f(is_before, 1.0 - is_before);
    (*sum).before += spot.value * weights.x;
    (*sum).beyond += spot.value * weights.y;
    (*sum).weights += weights;
}

// The widest circle before the plane of focus that reaches the workgroup, in whole pixels.
var<workgroup> foreground_reach: atomic<u32>;

fn find_foreground_reach(group: vec2u, thread: u32) -> f32 {
    if thread == 0u {
        atomicStore(&foreground_reach, 0u);
    }
    workgroupBarrier();
    let margin = u32(widest_circle()) + 1u;
    let first = (max(8u * group, vec2u(margin)) - margin) / block_side;
    let size = min((8u * group + 7u + margin) / block_side + 1u, block_counts()) - first;
    var reach = 0.0;
    for (var place = thread; place < size.x * size.y; place += 64u) {
        let block = first + vec2u(place % size.x, place / size.x);
        let radius = -unpack_spot(textureLoad(nearer, block, 0)).circle;
        let apart = abs((vec2f(block) + 0.5) * f32(block_side) - vec2f(8u * group + 4u)) - 4.0 - f32(block_side);
        reach = max(reach, select(0.0, radius, radius > max(apart.x, apart.y)));
    }
    atomicMax(&foreground_reach, u32(reach + 0.5));
    workgroupBarrier();
    return f32(atomicLoad(&foreground_reach));
}

@compute @workgroup_size(8, 8)
fn defocus(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let foreground = find_foreground_reach(group.xy, thread);
    if any(id.xy >= frame.output_size) {
        return;
    }
    let pixel = vec2i(id.xy);
    let side = i32(block_side);
    let own = unpack_spot(textureLoad(pixels, pixel, 0)).circle;
    let reach = i32(max(abs(own), foreground) + 0.5);
    var sum = Gathering();
    gather(&sum, Spot(value_at(id.xy), own, 1.0), own, 0.0, 1.0);

    let first = max(max(pixel - reach, (pixel / side - 1) * side), vec2i(0));
    let last = min(min(pixel + reach, (pixel / side + 2) * side - 1), vec2i(frame.output_size) - 1);
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            if any(vec2i(x, y) != pixel) {
                gather(&sum, unpack_spot(textureLoad(pixels, vec2i(x, y), 0)), own, distance(vec2f(vec2i(x, y)), vec2f(pixel)), 1.0);
            }
        }
    }
    let first_block = max(pixel - reach, vec2i(0)) / side;
    let last_block = min((pixel + reach) / side, vec2i(block_counts()) - 1);
    for (var y = first_block.y; y <= last_block.y; y++) {
        for (var x = first_block.x; x <= last_block.x; x++) {
            let block = vec2i(x, y);
            if any(abs(block - pixel / side) > vec2i(1)) {
                let apart = distance((vec2f(block) + 0.5) * f32(side), vec2f(pixel) + 0.5);
                gather(&sum, unpack_spot(textureLoad(nearer, block, 0)), own, apart, f32(side));
                gather(&sum, unpack_spot(textureLoad(further, block, 0)), own, apart, f32(side));
            }
        }
    }
    let hidden = min(sum.weights.x, 1.0);
    textureStore(next_defocused, pixel, mix(sum.beyond / sum.weights.y, sum.before / max(sum.weights.x, TINY), hidden));
}
