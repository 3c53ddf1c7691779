// The bound around a node's or surfel's surface: the twin of `octree::Contour`.

#include lib/math

// Points of the box whose height, dot(normal, p − center), is within `half` of `middle`.
struct Slab {
    // Its component along the main axis is 1.
    normal: vec3f,
    center: vec3f,
    middle: f32,
    half: f32,
    low: vec3f,
    high: vec3f,
}

fn contour_axis(contour: vec2u) -> u32 {
    return (contour.y >> 24u) & 3u;
}

fn contour_opacity(contour: vec2u) -> f32 {
    return f32(i32(contour.y >> 26u)) / 63.0;
}

// Turns a vector whose first component lies along the main axis into grid space.
fn from_main_axis(v: vec3f, axis: u32) -> vec3f {
    return select(select(v.yzx, v.zxy, axis == 1u), v, axis == 0u);
}

fn contour_normal(contour: vec2u) -> vec3f {
    let slopes = vec2f(vec2i(i32(contour.x << 24u) >> 24u, i32(contour.x << 16u) >> 24u)) * (1.0 / 127.0);
    return from_main_axis(vec3f(1.0, slopes), contour_axis(contour));
}

fn unpack_nibbles(bits: u32) -> vec3f {
    return vec3f(vec3i(vec3u(bits, bits >> 4u, bits >> 8u) & vec3u(15u)));
}

fn unpack_contour(contour: vec2u, corner: vec3f, size: f32) -> Slab {
    let normal = contour_normal(contour);
    let step = dot(abs(normal), vec3f(1.0)) * size * (0.5 / 255.0);
    let low = i32((contour.x >> 16u) & 255u);
    let high = i32(contour.x >> 24u);
    return Slab(
        normal,
        corner + size * 0.5,
        f32(low + high - 255) * step,
        f32(high - low) * step,
        corner + unpack_nibbles(contour.y) * (size / 16.0),
        corner + (unpack_nibbles(contour.y >> 12u) + 1.0) * (size / 16.0),
    );
}

// Over the slab's middle plane, in lengths of its normal.
fn slab_height(slab: Slab, point: vec3f) -> f32 {
    return dot(slab.normal, point - slab.center) - slab.middle;
}

// Where a ray enters and leaves. It misses if the first is the greater.
fn slab_span(slab: Slab, origin: vec3f, direction: vec3f, inverse: vec3f) -> vec2f {
    let to_low = (slab.low - CONTOUR_PAD - origin) * inverse;
    let to_high = (slab.high + CONTOUR_PAD - origin) * inverse;
    let rate = dot(slab.normal, direction);
    let per_height = 1.0 / select(rate, 1e-9, abs(rate) < 1e-9);
    let to_middle = -slab_height(slab, origin) * per_height;
    let within = (slab.half + CONTOUR_PAD) * abs(per_height);
    return vec2f(max(max3(min(to_low, to_high)), to_middle - within), min(min3(max(to_low, to_high)), to_middle + within));
}
