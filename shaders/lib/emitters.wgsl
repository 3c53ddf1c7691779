// Cones aimed at glowing faces, which are picked by their power.

#include lib/radiance

// The running sum of weights as a share of the whole, the face, then the leaf and its cascade.
@bound var emitters: texture_2d<u32>;

// Per steradian, for a point of an emitter at `distance`.
fn emitter_density(emitted: vec3f, hull: vec2u, direction: vec3f, distance: f32) -> f32 {
    let cosine = abs(dot(normalize(hull_normal(hull)), direction));
    return luminance(emitted) / max(grid.emitter_weight, TINY) * distance * distance / max(cosine, 1e-4);
}

struct EmitterPoint {
    point: vec3f,
    sheet: u32,
    hull: vec2u,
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
    let sheet = entry.y / 2u;
    let cascade = entry.w >> 16u;
    let hull = hulls[sheet];
    let slab = unpack_hull(hull, vec3f(vec3u(entry.z & 0xffffu, entry.z >> 16u, entry.w & 0xffffu)), 1.0);

    // A point of the box's footprint, moved along the main axis onto the middle plane.
    let across = vec3f(0.0, saturate((u.x - below) / max(bitcast<f32>(entry.x) - below, TINY)), u.y);
    let axis = hull_axis(hull);
    let foot = mix(slab.low, slab.high, from_main_axis(across, axis));
    let local = foot - vec3f(vec3u(axis) == vec3u(0u, 1u, 2u)) * slab_height(slab, foot);
    let is_inside = all(local >= slab.low - THIN_SLAB) && all(local <= slab.high + THIN_SLAB);
    let point = select(local, grid.outer_origin + local * grid.outer_scale, cascade > 0u);
    let is_facing = (dot(slab.normal, receiver - point) < 0.0) == ((entry.y & 1u) == 1u);
    let emitted = unpack_rgbe(textureLoad(sites, array_texel(sheet), 0).w);
    return EmitterPoint(point, sheet, hull, select(vec3f(0.0), emitted, is_inside && is_facing), leaf_size(cascade));
}

// What a cone that was aimed at an emitter brings back from it.
fn aimed_radiance(aim: EmitterPoint, cone: Cone, hit: Hit, density: f32) -> vec3f {
    // A curved emitter's hulls overlap, and must not shadow one another.
    let is_near = hit.level == 0u && cone.limit - hit.distance < OWN_DISTANCE * aim.leaf_size;
    let both = textureLoad(faces, array_texel(select(0u, hit.index, is_near)), 0);
    let is_neighbour = is_near && (select(both.x, both.z, dot(hull_normal(hit.hull), cone.direction) > 0.0) & FACE_EMITS) != 0u;
    let share = density / (density + emitter_density(aim.emitted, aim.hull, cone.direction, cone.limit) + TINY);
    return select(vec3f(0.0), aim.emitted * (hull_opacity(aim.hull) * share), hit.level == MISSED || is_neighbour);
}
