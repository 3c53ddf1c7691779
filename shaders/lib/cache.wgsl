// The light that the octree has stored at a surface, for shaders that trace no cones.

#include lib/radiance

struct Cached {
    // The face's two words, and its illuminance from the lights.
    face: vec2u,
    direct: vec3f,
    is_found: bool,
}

// The face at a point that looks most along `normal`.
fn cached_at(point: vec3f, normal: vec3f) -> Cached {
    let page = page_at(point);
    let leaf = vec3u(in_page(point, page_placement(page)));
    let node = node_at(leaf >> vec3u(1u), 1u, page);
    let first = node.x + surfels_before(node.w, child_slot(leaf));
    let count = select(0u, surfels_in(node.w, child_slot(leaf)), is_occupied(node));
    var best = 0u;
    var cosine = 0.0;
    for (var surfel = first; surfel < first + count; surfel++) {
        let other = dot(normalize(contour_normal(contours[surfel])), normal);
        if abs(other) > abs(cosine) {
            best = surfel;
            cosine = other;
        }
    }
    let both = textureLoad(faces, array_texel(best), 0);
    return Cached(select(both.xy, both.zw, cosine < 0.0), side_illuminance(direct_at(best), cosine < 0.0), cosine != 0.0);
}

// Bounced illuminance over π, on the side of `normal`. It is zero where no surfel lies.
fn cached_light(point: vec3f, normal: vec3f) -> vec3f {
    let cached = cached_at(point, normal);
    return face_illuminance(vec3f(0.0), cached.face.y, grid.last_bounce) * (f32(cached.is_found) / PI);
}
