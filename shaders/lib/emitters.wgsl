// Cones aimed at glowing faces. A face is picked by its luminance times its area in its own leaves,
// which grow with their distance from the cameras.

#include lib/radiance

// The running sum of weights as a share of the whole, the face, then the leaf.
@bound var emitters: texture_2d<u32>;

// Per steradian, for a point of an emitter at `distance`, in its leaves.
fn emitter_density(emitted: vec3f, normal: vec3f, direction: vec3f, distance: f32) -> f32 {
    let cosine = abs(dot(normal, direction));
    return luminance(emitted) / max(grid.emitter_weight, TINY) * distance * distance / max(cosine, 1e-4);
}

struct EmitterPoint {
    point: vec3f,
    contour: vec2u,
    // Zero if the point does not shine towards the receiver.
    emitted: vec3f,
    leaf_size: f32,
}

fn pick_emitter(receiver: vec3f, u: vec2f) -> EmitterPoint {
    var first = 0u;
    var below = 0.0;
    for (var count = grid.emitter_count; count > 1u; count -= count / 2u) {
        let sum = bitcast<f32>(textureLoad(emitters, array_texel(first + count / 2u - 1u), 0).x);
        if sum <= u.x {
            first += count / 2u;
            below = sum;
        }
    }
    let entry = textureLoad(emitters, array_texel(first), 0);
    let surfel = entry.y / 2u;
    let site = textureLoad(sites, array_texel(surfel), 0);
    let placement = page_placement(site.z & PAGE_MASK);
    let contour = contours[surfel];
    let slab = unpack_contour(contour, vec3f(vec3u(entry.z & 0xffffu, entry.z >> 16u, entry.w)), 1.0);

    // A point of the box's footprint, moved along the main axis onto the middle plane.
    let across = vec3f(0.0, saturate((u.x - below) / max(bitcast<f32>(entry.x) - below, TINY)), u.y);
    let axis = contour_axis(contour);
    let foot = mix(slab.low, slab.high, from_main_axis(across, axis));
    let local = foot - vec3f(vec3u(axis) == vec3u(0u, 1u, 2u)) * slab_height(slab, foot);
    let is_inside = all(local >= slab.low - THIN_SLAB) && all(local <= slab.high + THIN_SLAB);
    let point = placement.xyz + local * placement.w;
    let is_facing = (dot(slab.normal, receiver - point) < 0.0) == ((entry.y & 1u) == 1u);
    return EmitterPoint(point, contour, select(vec3f(0.0), unpack_rgbe(site.w), is_inside && is_facing), placement.w);
}

// The share of its light that a cone brings back, which was aimed at an emitter.
fn share_of_emitter(cone: Cone, hit: Hit) -> vec3f {
    // A curved emitter's contours overlap, and must not shadow one another.
    let is_near = hit.level == 0u && cone.limit - hit.distance < OWN_DISTANCE * hit.leaf_size;
    let both = textureLoad(faces, array_texel(select(0u, hit.index, is_near)), 0);
    let face = select(both.x, both.z, shows_back(hit, cone.direction));
    return unpack_rgbe(hit.tint) * f32(hit.level == MISSED || (is_near && !hit.is_buried && (face & FACE_EMITS) != 0u));
}
