// The light that the octree has stored at a surface, for shaders that have found that surface without a cone.

#include lib/radiance

// Stored light is blended over a square of this many probe widths, where it is seen sharply.
const PROBE_BLUR = 5.0;

// The surfel that best stands for a point of a triangle, seen from the side of its `normal`. With none in the point's
// leaf, the hit is buried.
fn surfel_at(point: vec3f, normal: vec3f) -> Hit {
    var hit = Hit();
    hit.page = page_at(point);
    let placement = page_placement(hit.page);
    hit.point = in_page(point, placement);
    hit.leaf = vec3u(hit.point);
    hit.leaf_size = placement.w;
    hit.normal = normal;
    let node = node_at(hit.leaf >> vec3u(1u), 1u, hit.page);
    let first = node.x + surfels_before(node.w, child_slot(hit.leaf));
    let count = select(0u, surfels_in(node.w, child_slot(hit.leaf)), is_occupied(node));
    var best = -FAR;
    for (var surfel = first; surfel < first + count; surfel++) {
        let slab = unpack_contour(contours[surfel], vec3f(hit.leaf), 1.0);
        // A slab holds all of its own surface, which settles it between two that look the same way.
        let outside = max(abs(slab_height(slab, hit.point)) - slab.half - CONTOUR_PAD, 0.0);
        let likeness = abs(dot(normalize(slab.normal), normal)) - min(16.0 * outside, 1.0);
        hit.index = select(hit.index, surfel, likeness > best);
        best = max(best, likeness);
    }
    hit.contour = contours[hit.index];
    hit.is_buried = count == 0u;
    return hit;
}

// A step to other probes, from a point of the unit square.
fn probe_offset(u: vec2f) -> vec2f {
    return (u - 0.5) * PROBE_BLUR;
}

// What the probes hold on the side of `normal`. It is zero where no surfel lies. `bounce` and `offset` are as in `Reading`.
fn stored_illuminance(point: vec3f, normal: vec3f, bounce: u32, offset: vec2f) -> vec3f {
    let hit = surfel_at(point, normal);
    let is_back = shows_back(hit, -normal);
    let both = textureLoad(faces, array_texel(hit.index), 0);
    let substitute = find_substitute(hit, is_back, select(both.xy, both.zw, is_back));
    let own = probe_of(substitute.probe, bounce).rgb;
    var sum = vec4f(0.0);
    // Opposite steps cancel an even slope. A step across the folds of a curtain leaves its surface, but one along them does not.
    let steps = mat4x2f(offset, -offset, vec2f(offset.y, 0.0), vec2f(0.0, offset.x));
    for (var step = 0u; step < 4u && any(offset != vec2f(0.0)); step++) {
        let other = nearby_bounce(hit, is_back, own, Reading(bounce, AS_MATTE, 0.0, FAR, steps[step]));
        sum += vec4f(other, 1.0) * f32(any(other != own));
    }
    let light = select(own, sum.rgb / sum.a, sum.a > 0.0);
    return light * f32(!hit.is_buried && substitute.is_found);
}

// All bounces of it, over π.
fn cached_light(point: vec3f, normal: vec3f, offset: vec2f) -> vec3f {
    return stored_illuminance(point, normal, grid.last_bounce, offset) / PI;
}
