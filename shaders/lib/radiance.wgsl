// The light that leaves whatever a cone has hit.

#include lib/bricks
#include lib/dividers
#include lib/lobe
#include lib/packing
#include lib/walk

// By sheet: RGBE illuminance on the front and the back, their main directions, and RGBE emission.
@bound var direct: texture_2d<u32>;
// By bounce, then by probe: illuminance from everything but the lights.
@bound var<storage> probe_light: array<vec4f>;

// A leaf's one direction of light cannot place a sharper highlight than this roughness gives.
const LEAST_LEAF_ROUGHNESS = 0.35;
// Neighbouring probes that differ by more than this factor are not blended.
const PROBE_CONTRAST = 6.0;

struct Leaving {
    reflected: vec3f,
    emitted: vec3f,
    // What is left for one more cone to find: its tint, and the `alpha` of its lobe.
    onward: vec3f,
    alpha: f32,
}

fn face_albedo(bits: u32) -> vec3f {
    let root = unpack_bytes(bits) / 255.0;
    return root * root;
}

fn face_illuminance(direct_bits: u32, probe_bits: u32, bounce: u32) -> vec3f {
    let is_lit = bounce != UNREFLECTED;
    let bounced = probe_light[select(0u, bounce + (probe_bits & PROBE_MASK), is_lit)].rgb;
    return select(vec3f(0.0), unpack_rgbe(direct_bits) + bounced, is_lit);
}

// How a cone takes metal.
const AS_MATTE = 0u;
const WITH_HIGHLIGHTS = 1u;
// …and leaves the rest of its reflection to the caller.
const AS_MIRROR = 2u;

// How a cone takes what it hits.
struct Reading {
    // Where a bounce starts in `probe_light`, or UNREFLECTED.
    bounce: u32,
    metals: u32,
    // Nearer than this, bounced light is left to the caller. One probe would fill the view, and
    // show its noise and its edges.
    probe_distance: f32,
    // In probe widths along the surface. Uniform offsets blend the probes bilinearly over time.
    probe_offset: vec2f,
}

// Bounced light from a little way along the surface, or `own`. A wall may stand between the two
// places, so light that is far brighter or darker is refused.
fn nearby_bounce(cone: Cone, hit: Hit, is_back: bool, own: vec3f, reading: Reading) -> vec3f {
    let slab = unpack_hull(hit.hull, vec3f(hit.leaf), 1.0);
    let axis = hull_axis(hit.hull);
    let across = vec3f(0.0, reading.probe_offset * grid.probe_size);
    let moved = in_cascade(cone.origin + cone.direction * hit.distance, hit.cascade) + from_main_axis(across, axis);
    let leaf = vec3u(moved - from_main_axis(vec3f(slab_height(slab, moved), 0.0, 0.0), axis));
    let node = node_at(leaf >> vec3u(1u), 1u, hit.cascade);
    let has_sheet = is_occupied(node) && (node.w >> 2u * child_slot(leaf) & 3u) > 0u;
    let sheet = select(hit.index, node.x + sheets_before(node.w, child_slot(leaf)), has_sheet);
    let both = textureLoad(faces, array_texel(sheet), 0);
    let other = face_illuminance(0u, select(both.y, both.w, is_back), reading.bounce);
    let is_alike = max(luminance(other), luminance(own)) < PROBE_CONTRAST * min(luminance(other), luminance(own));
    return select(own, other, is_alike && hull_axis(hulls[sheet]) == axis);
}

// The roughness and metalness of a sheet, from the last word of its faces.
fn unpack_finish(bits: u32) -> vec2f {
    return vec2f(f32(bits >> 24u & 31u) / 31.0, f32(bits >> 29u) / 7.0);
}

// How much brighter than a matte face a metal one looks under the lights, from `to_eye`.
fn highlight(finish: vec2f, normal: vec3f, to_light: vec3f, to_eye: vec3f) -> f32 {
    let roughness = max(finish.x, LEAST_LEAF_ROUGHNESS);
    let lobe = Lobe(normal, to_eye, roughness * roughness);
    return mix(1.0, PI * lobe_density(lobe, to_light) / max(dot(normal, to_light), 0.1), finish.y);
}

fn sheet_radiance(cone: Cone, hit: Hit, reading: Reading) -> Leaving {
    let normal = hull_normal(hit.hull);
    let is_back = dot(normal, cone.direction) > 0.0;
    let both = textureLoad(faces, array_texel(hit.index), 0);
    let face = select(both.xy, both.zw, is_back);

    let lender = find_lender(cone, hit, is_back, face);
    let lit = textureLoad(direct, array_texel(lender.sheet), 0);
    let direct_bits = select(lit.x, lit.y, lender.is_back);
    let reflects = reading.bounce != UNREFLECTED;
    let from_lights = select(vec3f(0.0), unpack_rgbe(direct_bits), reflects);
    var bounced = face_illuminance(0u, lender.probe, reading.bounce);
    if any(reading.probe_offset != vec2f(0.0)) {
        bounced = nearby_bounce(cone, hit, is_back, bounced, reading);
    }
    let finish = unpack_finish(both.w);
    var onward = f32(reflects && hit.distance < reading.probe_distance * leaf_size(hit.cascade));
    var alpha = DIFFUSE;
    var shine = 1.0;
    if reading.metals != AS_MATTE && finish.y > 0.0 && lender.sheet == hit.index && reflects {
        let directions = unpack4x8snorm(lit.z);
        let to_light = from_octahedron(select(directions.xy, directions.zw, is_back));
        shine = highlight(finish, normalize(select(normal, -normal, is_back)), to_light, -cone.direction);
        if reading.metals == AS_MIRROR && finish.x < MIRROR_ROUGHNESS {
            onward = finish.y;
            alpha = max(finish.x * finish.x, LEAST_ALPHA);
        }
    }
    var emission = select(0u, lit.w, (face.x & FACE_EMITS) != 0u);
    if lender.sheet != hit.index && (face.x & FACE_EMITS) != 0u {
        emission = textureLoad(sites, array_texel(hit.index), 0).w;
    }
    let albedo = face_albedo(face.x);
    let received = select(vec3f(0.0), from_lights * shine + bounced * (1.0 - onward), lender.is_found);
    return Leaving(albedo * received / PI, unpack_rgbe(emission), albedo * onward, alpha);
}

fn node_radiance(cone: Cone, hit: Hit) -> vec3f {
    let point = in_cascade(cone.origin + cone.direction * hit.distance, hit.cascade);
    let within = point / f32(1 << hit.level) - vec3f(hit.leaf >> vec3u(hit.level));
    // A plain node has one pair of faces, and its slab tells which of them is seen.
    let axis = hull_axis(hit.hull);
    let heading = select(cone.direction, vec3f(dot(hull_normal(hit.hull), cone.direction)), hit.is_plain);
    return read_brick_along(hit.index, heading, within, select(vec2u(0u, 3u), vec2u(axis, axis + 1u), hit.is_plain)).rgb;
}

// `hit` is not a miss. Nodes of level 1 have no brick, and show their first sheet.
fn hit_radiance(cone: Cone, hit: Hit, reading: Reading) -> Leaving {
    if hit.is_buried {
        return Leaving();
    }
    if cone.spread > 0.0 && hit.level >= FIRST_BRICK_LEVEL {
        return Leaving(node_radiance(cone, hit), vec3f(0.0), vec3f(0.0), 0.0);
    }
    return sheet_radiance(cone, hit, reading);
}
