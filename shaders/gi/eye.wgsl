// Cones from the eye, which show the octree itself: leaves when near, coarse nodes when far.
// Conservative beams over ever smaller squares first find where each cone may start.

#include lib/radiance
#include lib/screen
#include lib/sky

// The side of this pass's squares, in pixels.
override SIDE: u32 = 1u;
// Whether larger squares have been done.
override HAS_PARENT: bool = true;

// The depth up to which each larger square is empty; FAR if all of it is.
@bound var starts: texture_2d<f32>;
@bound var next_starts: texture_storage_2d<r32float, write>;
@bound var picture: texture_storage_2d<rgba32float, write>;

const MAX_BEAM_STEPS = 96u;
// Cones from the eye have no history to average in, so they stop where this much is opaque.
const EYE_THRESHOLD = 0.3;
// For the same reason, they blend the probes around a hit at once, from this many readings.
const PROBE_READINGS = 8u;

fn parent_start(square: vec2u, side: u32) -> f32 {
    if !HAS_PARENT {
        return screen.near;
    }
    return textureLoad(starts, square * side / max(2u * side, SMALLEST_BEAM), 0).x;
}

struct Box {
    low: vec3f,
    high: vec3f,
}

// Around the part of a square's beam between two depths.
fn beam_box(square: vec2u, depths: vec2f) -> Box {
    var box = Box(vec3f(FAR), vec3f(-FAR));
    for (var corner = 0u; corner < 8u; corner++) {
        let offset = corner_offset(corner);
        let place = vec3f(vec2f((square + offset.xy) * SIDE), 1.0);
        let point = screen.rays.origin * place + screen.rays.direction * place * select(depths.x, depths.y, offset.z == 1u);
        box = Box(min(box.low, point), max(box.high, point));
    }
    return box;
}

// `width` is that of the largest node that can stand in, whose contour is larger than its leaves.
// Only one page is searched, so a box that reaches into another is not known to be empty.
fn is_empty(box: Box, width: f32) -> bool {
    let page = page_at(0.5 * (box.low + box.high));
    let placement = page_placement(page);
    let side = f32(1 << grid.page_level);
    let whole = Box(in_page(box.low, placement) - 2.0 * CONTOUR_PAD, in_page(box.high, placement) + 2.0 * CONTOUR_PAD);
    let low = max(whole.low, vec3f(0.0));
    let high = min(whole.high, vec3f(side - 0.5));
    let extent = max(max3(high - low), max(width / placement.w, screen.eye_width));
    let level = min(u32(ceil(log2(max(extent, 2.0)))), grid.page_level);
    var empty = page == grid.root_page || (min3(whole.low) >= 0.0 && max3(whole.high) < side);
    for (var corner = 0u; corner < 8u && empty && all(low <= high + 0.5); corner++) {
        let point = select(low, high, corner_offset(corner) == vec3u(1u));
        empty = (node_at(vec3u(point) >> vec3u(level), level, page).w & (NODE_OCCUPIED | NODE_LINKS)) == 0u;
    }
    return empty;
}

@compute @workgroup_size(8, 8)
fn beam(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy * SIDE >= screen.size) {
        return;
    }
    let middle = vec3f((vec2f(id.xy) + 0.5) * f32(SIDE), 1.0);
    // Twice the middle ray's length bounds that of every ray in the square.
    let stretch = 2.0 * length(screen.rays.direction * middle);
    let root = page_placement(grid.root_page);
    let side = f32(1 << grid.page_level) * root.w;
    let last_depth = distance(screen.rays.origin * middle, root.xyz + 0.5 * side) + side;
    var depth = parent_start(id.xy, SIDE);
    var step = 2.0 * grid.finest_leaf;
    for (var i = 0u; i < MAX_BEAM_STEPS && depth < last_depth; i++) {
        if is_empty(beam_box(id.xy, vec2f(depth, depth + step)), screen.eye_spread * (depth + step) * stretch) {
            depth += step;
            step *= 2.0;
        } else if step > max(2.0 * grid.finest_leaf, pixel_width(depth) * f32(SIDE)) {
            step *= 0.25;
        } else {
            break;
        }
    }
    textureStore(next_starts, id.xy, vec4f(select(depth, FAR, depth >= last_depth)));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= screen.size) {
        return;
    }
    let center = pixel_center(vec2i(id.xy));
    let along = screen.rays.direction * center;
    let direction = normalize(along);
    let origin = screen.rays.origin * center + along * screen.near;
    let start = min(parent_start(id.xy, 1u) - screen.near, 1e20) * length(along);
    let cone = Cone(origin, direction, vec3f(0.0), -direction, start, FAR, EYE_SPREAD, screen.eye_spread, screen.eye_width, EYE_THRESHOLD);
    let hit = walk(cone);
    var radiance = sky_for_eye(direction);
    if hit.level != MISSED {
        radiance = vec3f(0.0);
        for (var i = 0u; i < PROBE_READINGS; i++) {
            let offset = sobol(i, hash(id.x + (id.y << 16u))) - 0.5;
            let leaving = hit_radiance(cone, hit, Reading(grid.last_bounce, WITH_HIGHLIGHTS, 0.0, FAR, offset));
            radiance += (leaving.reflected + leaving.emitted) / f32(PROBE_READINGS);
        }
    }
    textureStore(picture, id.xy, vec4f(radiance, f32(hit.steps)));
}
