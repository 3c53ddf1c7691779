// The directions from which a surface takes its light.

#include lib/math
#include lib/random

const DIFFUSE = -1.0;
// Below this, GGX's peak overflows single precision.
const LEAST_ALPHA = 1e-3;

struct Lobe {
    normal: vec3f,
    to_eye: vec3f,
    // GGX's width, which is roughness squared; or DIFFUSE, for a cosine lobe.
    alpha: f32,
}

// Visible normals by spherical caps (Dupuy and Benyoub 2023), in the surface's own frame.
fn reflect_ggx(view: vec3f, alpha: f32, u: vec2f) -> vec3f {
    let warped = normalize(vec3f(view.xy * alpha, view.z));
    let z = (1.0 - u.y) * (1.0 + warped.z) - warped.z;
    let around = vec2f(cos(2.0 * PI * u.x), sin(2.0 * PI * u.x));
    let facet = vec3f(around * sqrt(saturate(1.0 - z * z)), z) + warped;
    return reflect(-view, normalize(vec3f(facet.xy * alpha, facet.z + 1e-9)));
}

// `u` is uniform in the unit square; `bits` are further random bits.
fn sample_lobe(lobe: Lobe, u: vec2f, bits: u32) -> vec3f {
    let frame = basis_around(lobe.normal);
    if lobe.alpha == DIFFUSE {
        return frame * vec3f(vec2f(cos(2.0 * PI * u.x), sin(2.0 * PI * u.x)) * sqrt(u.y), sqrt(1.0 - u.y));
    }
    let seen = lobe.to_eye * frame;
    let view = normalize(vec3f(seen.xy, max(seen.z, 0.02)));
    // A facet can reflect into the surface. The BRDF's albedo counts that loss, so try again.
    var local = vec3f(0.0, 0.0, -1.0);
    for (var attempt = 0u; attempt < 4u && local.z <= 0.0; attempt++) {
        local = reflect_ggx(view, lobe.alpha, select(unit_pair(hash(bits + attempt)), u, attempt == 0u));
    }
    return frame * vec3f(local.xy, abs(local.z));
}

// Per steradian.
fn lobe_density(lobe: Lobe, direction: vec3f) -> f32 {
    let cosine = dot(lobe.normal, direction);
    if lobe.alpha == DIFFUSE {
        return max(cosine, 0.0) / PI;
    }
    // D G1 / (4 cos), with Smith's G1 (Heitz 2018).
    let alpha2 = lobe.alpha * lobe.alpha;
    let cos_view = max(dot(lobe.normal, lobe.to_eye), 0.02);
    let facet = normalize(direction + lobe.to_eye);
    let tilt = cross(lobe.normal, facet);
    let shape = dot(tilt, tilt) * (1.0 - alpha2) + alpha2;
    let root = sqrt(alpha2 + (1.0 - alpha2) * cos_view * cos_view);
    // `sample_lobe` draws again what goes under the surface. This is exact head on and for a width of 1, and else within 3%.
    let redrawn = 1.0 + alpha2 * cos_view / root;
    return select(0.0, alpha2 * redrawn / (2.0 * PI * shape * shape * (cos_view + root)), cosine > 0.0);
}
