// Small functions that every pass shares.

const PI = 3.14159265;
const FAR = 1e30;
// Keeps a divisor from being zero, at any light level that single precision can square.
const TINY = 1e-30;
// A surface can be the one that a cone or a ray starts on only if it is turned less than 45° from that.
const OWN_COSINE = 0.7;

fn max3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn min3(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

// Zero in place of whatever is negative, infinite or not a number. It looks at the bits, since a
// compiler may assume that no float is NaN.
fn finite(value: vec3f) -> vec3f {
    return select(vec3f(0.0), min(value, vec3f(FAR)), bitcast<vec3u>(value) < vec3u(0x7f800000u));
}

// Rec. 709.
fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// An orthonormal basis whose third axis is `n` (Duff et al. 2017).
fn basis_around(n: vec3f) -> mat3x3f {
    let s = select(-1.0, 1.0, n.z >= 0.0);
    let a = -1.0 / (s + n.z);
    let b = n.x * n.y * a;
    return mat3x3f(vec3f(1.0 + s * n.x * n.x * a, s * b, -s * n.x), vec3f(b, s + n.y * n.y * a, -n.y), n);
}

// A thread's place in a dispatch of `Groups::threads`.
fn thread_index(id: vec3u) -> u32 {
    return id.y * ROW_THREADS + id.x;
}

// The same for a workgroup of 64.
fn group_index(group: vec3u) -> u32 {
    return group.y * (ROW_THREADS / 64u) + group.x;
}

// The least corner of a child, or a corner of a cube, from its number in Morton order.
fn corner_offset(slot: u32) -> vec3u {
    return vec3u(slot, slot >> 1u, slot >> 2u) & vec3u(1u);
}

fn child_slot(place: vec3u) -> u32 {
    return (place.x & 1u) | ((place.y & 1u) << 1u) | ((place.z & 1u) << 2u);
}

fn normalize_or(vector: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(squared), squared > 1e-36);
}

fn fifth_power(x: f32) -> f32 {
    return x * x * x * x * x;
}

// Integers that sort as the floats do, so that `atomicMax` can find the greatest.
fn ordered(value: vec3f) -> vec3u {
    let bits = bitcast<vec3u>(value);
    return select(bits | vec3u(0x80000000u), ~bits, bits >= vec3u(0x80000000u));
}

fn from_ordered(bits: vec3u) -> vec3f {
    return bitcast<vec3f>(select(~bits, bits & vec3u(0x7fffffffu), bits >= vec3u(0x80000000u)));
}
