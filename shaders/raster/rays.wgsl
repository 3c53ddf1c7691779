// Rays through the bounding volume hierarchies of `raster::rays`: one over the instances, and one for each mesh.
//
// A pair of sibling nodes is four texels: for each, its least corner and its link, and then its greatest corner and
// their parent. A node's number is twice its pair's address, plus 1 for the second. A link is the address of the
// children's pair; or with BVH_LEAF, of a mesh's triangles or of a branch; or 0. A branch is a texel with a link into a
// mesh's hierarchy, and the address of its instance. A large instance has several.

#include raster/heap

struct Ray {
    origin: vec3f,
    // Of unit length.
    direction: vec3f,
    limit: f32,
    // It passes see-through triangles that are nearer than this, such as the one that it has just gone through.
    clearance: f32,
}

// Where a ray meets a triangle. With no instance, it has met none before its limit.
struct Crossing {
    distance: f32,
    // Addresses in the heap.
    instance: u32,
    triangle: u32,
    // The shares of the second and third stored corner.
    weights: vec2f,
}

// Triangles and boxes are widened by this share, so that no ray slips between two.
const OVERLAP = 2e-6;
// Faces of one instance are taken for one if their distances differ by less than this share.
const SAME_PLACE = 4e-6;
// Far more pairs and triangles than a ray meets in any real scene, and far below a watchdog.
const MOST_RAY_STEPS = 4096u;

// The way back to the nodes that were put off. It needs no memory (Áfra and Szirmay-Kalos 2014).
struct Trail {
    node: u32,
    // From the node upwards, a bit for each level, set if the sibling there was put off.
    bits: u32,
    // The last few of those siblings, which saves climbing to them.
    recent: vec3u,
}

fn slope_of(direction: vec3f) -> vec3f {
    return 1.0 / select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20));
}

// Where a ray enters a node, or FAR.
fn entry_into(low: vec4u, high: vec4u, origin: vec3f, slope: vec3f, span: vec2f) -> f32 {
    let a = (bitcast<vec3f>(low.xyz) - origin) * slope;
    let b = (bitcast<vec3f>(high.xyz) - origin) * slope;
    let enters = max(max3(min(a, b)), span.x);
    let leaves = min(min3(max(a, b)), span.y);
    return select(FAR, enters, enters <= leaves * (1.0 + OVERLAP) && low.w != 0u);
}

// Moves on to the node that was last put off, and gives its link; or 0 if there is none.
fn resume(trail: ptr<function, Trail>) -> u32 {
    if (*trail).bits == 0u {
        return 0u;
    }
    let levels = firstTrailingBit((*trail).bits);
    var node = (*trail).node;
    for (var level = 0u; level < levels && (*trail).recent.x == 0u; level++) {
        node = heap_at((node >> 1u) + 1u).w;
    }
    node = select((*trail).recent.x, node ^ 1u, (*trail).recent.x == 0u);
    *trail = Trail(node, ((*trail).bits >> levels) ^ 1u, vec3u((*trail).recent.yz, 0u));
    return heap_at((node >> 1u) + 2u * (node & 1u)).w;
}

// The distance, and the shares of the last two corners (Möller and Trumbore 1997). A miss has no distance above 0.
fn meet_triangle(origin: vec3f, direction: vec3f, a: vec3f, b: vec3f, c: vec3f) -> vec3f {
    let across = cross(b - a, c - a);
    let turn = cross(origin - a, direction);
    let facing = -dot(across, direction);
    let found = vec3f(dot(across, origin - a), dot(c - a, turn), dot(a - b, turn)) / select(facing, 1.0, facing == 0.0);
    let is_inside = facing != 0.0 && min(found.y, found.z) >= -OVERLAP && found.y + found.z <= 1.0 + OVERLAP;
    return select(vec3f(-1.0), found, is_inside);
}

// The nearest triangle that lies behind the `last` crossing, or with `Crossing()`, the nearest of all. Those in one
// place come in the order of their instances, so none is met twice or passed over. If `takes_any`, the first
// one found will do, provided that it is opaque.
fn next_crossing(ray: Ray, last: Crossing, takes_any: bool) -> Crossing {
    var found = Crossing(min(ray.limit, 0.5 * FAR), 0u, 0u, vec2f(0.0));
    var origin = ray.origin;
    var direction = ray.direction;
    var trail = Trail();
    // While the ray is in an instance: its address, its vertices' address and flags, and the trail that led to it.
    var instance = 0u;
    var vertices = vec2u(0u);
    var outer = vec2u(0u);
    var link = heap_at(HEAP_RAY_ROOT).x;
    var steps = 0u;
    while steps < MOST_RAY_STEPS && (link != 0u || instance != 0u) {
        let slope = slope_of(direction);
        while link != 0u && link < BVH_LEAF && steps < MOST_RAY_STEPS {
            let first = heap_at(link);
            let second = heap_at(link + 2u);
            let span = vec2f(last.distance * (1.0 - SAME_PLACE), found.distance);
            let entries = vec2f(entry_into(first, heap_at(link + 1u), origin, slope, span), entry_into(second, heap_at(link + 3u), origin, slope, span));
            let node = 2u * link + u32(entries.y < entries.x);
            let has_both = max(entries.x, entries.y) < FAR;
            if min(entries.x, entries.y) < FAR {
                trail = Trail(node, (trail.bits << 1u) | u32(has_both), select(trail.recent, vec3u(node ^ 1u, trail.recent.xy), has_both));
                link = select(first.w, second.w, entries.y < entries.x);
            } else {
                link = resume(&trail);
            }
            steps++;
        }
        steps++;
        if link >= BVH_LEAF && instance == 0u {
            let branch = heap_at(link - BVH_LEAF);
            instance = branch.y;
            let rows = mat3x4f(bitcast<vec4f>(heap_at(instance + 4u)), bitcast<vec4f>(heap_at(instance + 5u)), bitcast<vec4f>(heap_at(instance + 6u)));
            origin = vec4f(ray.origin - vec3f(rows[0].w, rows[1].w, rows[2].w), 0.0) * rows;
            direction = vec4f(ray.direction, 0.0) * rows;
            vertices = heap_at(instance + 3u).xw >> vec2u(0u, 24u);
            outer = vec2u(trail.node, trail.bits);
            trail.bits = 0u;
            link = branch.x;
            continue;
        }
        for (var is_open = link >= BVH_LEAF; is_open; link++) {
            let corners = heap_at(link - BVH_LEAF);
            let at = vertices.x + corners.xyz * (vertices.y & 3u);
            let met = meet_triangle(origin, direction, bitcast<vec3f>(heap_at(at.x).xyz), bitcast<vec3f>(heap_at(at.y).xyz), bitcast<vec3f>(heap_at(at.z).xyz));
            let is_beyond = met.x > last.distance * select(1.0, 1.0 + SAME_PLACE, instance == last.instance) || (met.x == last.distance && instance > last.instance && last.instance != 0u);
            let is_cleared = met.x < ray.clearance && (vertices.y & INSTANCE_OPAQUE) == 0u;
            if is_beyond && !is_cleared && (met.x < found.distance || (met.x == found.distance && instance < found.instance)) {
                found = Crossing(met.x, instance, link - BVH_LEAF, met.yz);
                steps = select(steps, MOST_RAY_STEPS, takes_any && (vertices.y & INSTANCE_OPAQUE) != 0u);
            }
            is_open = corners.w == 0u;
        }
        if trail.bits == 0u && instance != 0u {
            trail = Trail(outer.x, outer.y, trail.recent);
            origin = ray.origin;
            direction = ray.direction;
            instance = 0u;
        }
        link = resume(&trail);
    }
    return found;
}

// Its triangle, and the shares of that triangle's corners.
fn crossed_triangle(crossing: Crossing) -> Triangle {
    return triangle_at(crossing.instance, crossing.triangle);
}

fn crossed_weights(crossing: Crossing, triangle: Triangle) -> vec3f {
    return vec3f(1.0 - crossing.weights.x - crossing.weights.y, select(crossing.weights, crossing.weights.yx, triangle.instance.is_mirrored));
}
