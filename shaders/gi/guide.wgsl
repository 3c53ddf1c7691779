// Packs the host's G-buffer into one texel a pixel, with the geometric normal from depth, and the
// pixel that showed the same point in the last frame.

#include lib/random
#include lib/screen

// Whether a host's surfaces are glass.
override IS_GLASS: bool = false;

@bound var depth_buffer: texture_depth_2d;
@bound var normal_buffer: texture_2d<f32>;
@bound var roughness_buffer: texture_2d<f32>;
// Where each pixel was in the previous frame, from where it is now.
@bound var motion: texture_2d<f32>;
// The last three, as `GuideSource::Packed` has them.
@bound var lobe_buffer: texture_2d<u32>;
@bound var packed_motion: texture_2d<u32>;
@bound var previous_guide: texture_2d<u32>;
@bound var next_guide: texture_storage_2d<rgba32uint, write>;

// A normal from depth that is further than this cosine from the shading normal spans an edge. It is
// above `OWN_COSINE` in lib/math, or a wall at a right angle could be taken for the surface itself.
const LEAST_AGREEMENT = 0.75;
// A point was seen before if it lies within this many pixel widths of the old pixel's plane…
const SAME_PLANE = 1.0;
// …and the normals agree to this cosine.
const SAME_NORMAL = 0.8;
// Pixels within which a motion vector is taken for the camera's own.
const LEAST_MOTION = 0.05;

fn view_depth(stored: f32) -> f32 {
    let fit = screen.depth_fit;
    return (fit.x * stored + fit.y) / (fit.z * stored + fit.w);
}

// The step to the next pixel's point, taken on the side that stays nearer the plane of `normal`, and
// so more likely is the same surface.
fn tangent(pixel: vec2i, stored: f32, along: vec2i, normal: vec3f) -> vec3f {
    let ahead = textureLoad(depth_buffer, on_screen(pixel + along), 0) - stored;
    let behind = stored - textureLoad(depth_buffer, on_screen(pixel - along), 0);
    // The derivative of `point_on`, which keeps its precision far from the grid's origin.
    let fit = screen.depth_fit;
    let divisor = fit.z * stored + fit.w;
    let rises = (fit.x * fit.w - fit.y * fit.z) * (vec2f(ahead, behind) / divisor) / divisor;
    let across = vec3f(vec2f(along), 0.0);
    let level = screen.rays.origin * across + screen.rays.direction * across * view_depth(stored);
    let away = screen.rays.direction * pixel_center(pixel);
    let heights = abs(dot(level, normal) + dot(away, normal) * rises);
    let is_first = any(pixel - along < vec2i(0));
    let is_last = any(pixel + along >= vec2i(screen.size));
    return level + away * select(rises.y, rises.x, is_first || (heights.x < heights.y && !is_last));
}

// A surface, with the previous frame's pixel that showed it. Light is smooth, so one pixel does for a bilinear mix,
// and its neighbours are tried only if it is another surface. All pixels round alike, so that no history is copied or
// dropped, and by turns up and down, so that it does not wander.
fn with_previous(pixel: vec2i, surface: Guide, given_motion: vec2f) -> Guide {
    let dither = r2_point(screen.frame + screen.seed);
    let point = point_on(screen.rays, pixel, surface.depth);
    let projected = screen.reproject * vec4f(point, 1.0);
    var place = projected.xy / projected.w;
    // How many pixels the surface has moved by itself. It may have moved as far off its plane.
    var moved = 0.0;
    if screen.has_motion != 0u {
        let given = vec2f(pixel) + 0.5 + given_motion + screen.jitter_step;
        moved = select(0.0, distance(given, place), distance(given, place) > LEAST_MOTION);
        place = select(place, given, moved > 0.0);
    }
    let first = select(vec2i(floor(place + dither - 0.5)), pixel, screen.is_still != 0u && moved == 0.0);
    let towards = select(vec2i(-1), vec2i(1), place > vec2f(first) + 0.5);
    let is_visible = screen.history_limit > 0.0 && projected.w > 0.0 && all(abs(place - 0.5 * vec2f(screen.size)) < 0.5 * vec2f(screen.size) + 1.0);
    let tolerance = (SAME_PLANE + 2.0 * moved) * pixel_width(surface.depth);
    var found = surface;
    for (var tap = 0u; tap < 4u && found.age == 0u && is_visible; tap++) {
        let candidate = on_screen(first + towards * vec2i(corner_offset(tap).xy));
        let old = unpack_guide(textureLoad(previous_guide, candidate, 0));
        let apart = abs(dot(surface.geometric_normal, point_on(screen.previous_rays, candidate, old.depth) - point));
        let is_near = all(abs(candidate - pixel) <= vec2i(FURTHEST_PREVIOUS));
        if old.depth > 0.0 && apart < tolerance && dot(old.geometric_normal, surface.geometric_normal) > SAME_NORMAL && is_near && old.refracts == surface.refracts {
            found.age = min(old.age + 1u, u32(max(steady_frames(point), 1.0)));
            found.to_previous = candidate - pixel;
            found.was_glossy = old.roughness < GLOSSY_ROUGHNESS.y;
        }
    }
    return found;
}

fn store_guide(pixel: vec2i, normal: vec3f, roughness: f32, refracts: bool, given_motion: vec2f) {
    let stored = textureLoad(depth_buffer, pixel, 0);
    if stored == screen.background_depth {
        textureStore(next_guide, pixel, vec4u(0u));
        return;
    }
    let facet = cross(tangent(pixel, stored, vec2i(1, 0), normal), tangent(pixel, stored, vec2i(0, 1), normal));
    let side = select(-1.0, 1.0, dot(facet, screen.rays.direction * pixel_center(pixel)) < 0.0);
    let from_depth = facet * (side * inverseSqrt(dot(facet, facet) + TINY));
    let geometric = select(normal, from_depth, dot(from_depth, normal) > LEAST_AGREEMENT);
    let depth = max(finite(vec3f(view_depth(stored))).x, TINY);
    let surface = with_previous(pixel, Guide(depth, geometric, normal, roughness, 0u, vec2i(0), false, refracts), given_motion);
    textureStore(next_guide, pixel, pack_guide(surface));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < screen.size) {
        let stored = textureLoad(normal_buffer, id.xy, 0).xyz;
        let given = select(vec3f(0.0), stored, finite(abs(stored)) > vec3f(0.0));
        let normal = select(towards_eye(screen.rays, vec2i(id.xy)), normalize(given), dot(given, given) > 1e-6);
        store_guide(vec2i(id.xy), normal, min(finite(textureLoad(roughness_buffer, id.xy, 0).xxx).x, 1.0), IS_GLASS, textureLoad(motion, id.xy * screen.has_motion, 0).xy);
    }
}

@compute @workgroup_size(8, 8)
fn main_packed(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < screen.size) {
        let lobe = textureLoad(lobe_buffer, id.xy, 0);
        store_guide(vec2i(id.xy), unpack_direction(lobe.x), f32(lobe.y & 255u) / 255.0, (lobe.y & 256u) != 0u, unpack2x16float(textureLoad(packed_motion, id.xy * screen.has_motion, 0).x));
    }
}
