// Packs the host's G-buffer into one texel a pixel, and finds the geometric normal from depth.

#include lib/screen

@bound var depth_buffer: texture_depth_2d;
@bound var normal_buffer: texture_2d<f32>;
@bound var roughness_buffer: texture_2d<f32>;
@bound var next_guide: texture_storage_2d<rgba32uint, write>;

// A normal from depth that is further than this cosine from the shading normal spans an edge. It is
// above `OWN_COSINE` in lib/walk, or a wall at a right angle could be taken for the surface itself.
const LEAST_AGREEMENT = 0.75;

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

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= screen.size) {
        return;
    }
    let pixel = vec2i(id.xy);
    let stored = textureLoad(depth_buffer, pixel, 0);
    let to_eye = towards_eye(screen.rays, pixel);
    let stored_normal = textureLoad(normal_buffer, pixel, 0).xyz;
    let given = select(vec3f(0.0), stored_normal, finite(abs(stored_normal)) > vec3f(0.0));
    let normal = select(to_eye, normalize(given), dot(given, given) > 1e-6);
    let facet = cross(tangent(pixel, stored, vec2i(1, 0), normal), tangent(pixel, stored, vec2i(0, 1), normal));
    let from_depth = facet * (select(-1.0, 1.0, dot(facet, to_eye) > 0.0) * inverseSqrt(dot(facet, facet) + TINY));
    let geometric = select(normal, from_depth, dot(from_depth, normal) > LEAST_AGREEMENT);
    let roughness = min(finite(textureLoad(roughness_buffer, pixel, 0).xxx).x, 1.0);
    let surface = Guide(max(finite(vec3f(view_depth(stored))).x, TINY), geometric, normal, roughness);
    textureStore(next_guide, pixel, select(pack_guide(surface), vec4u(0u), stored == screen.background_depth));
}
