// The light that leaves whatever a cone has hit.

#include lib/bricks
#include lib/direct
#include lib/partitions
#include lib/lobe
#include lib/packing
#include lib/walk

// By bounce, then by probe: illuminance from all that `direct` leaves out, and 1 more than the share
// of it that comes straight from lamps.
@bound var<storage> probe_light: array<vec4f>;

// A leaf's one direction of light, and its one normal, cannot place a sharper highlight than this roughness gives.
const LEAST_LEAF_ROUGHNESS = 0.25;
// In 255ths of a leaf, less what rounding takes.
const WHOLE_AREA = 250u;
// The fill is stored in a byte, too coarsely to divide by less.
const LEAST_FILL = 0.1;
// Neighbouring probes that differ by more than this factor are not blended.
const PROBE_CONTRAST = 6.0;

struct Leaving {
    reflected: vec3f,
    emitted: vec3f,
    // What is left for one more cone to find: its tint, and the `alpha` of its lobe.
    onward: vec3f,
    alpha: f32,
}

fn lamp_share(probe: vec4f) -> f32 {
    return max(probe.w - 1.0, 0.0);
}

fn probe_of(probe_bits: u32, bounce: u32) -> vec4f {
    let is_lit = bounce != UNREFLECTED;
    return select(vec4f(0.0), probe_light[select(0u, bounce + (probe_bits & PROBE_MASK), is_lit)], is_lit);
}

fn face_illuminance(from_lights: vec3f, probe_bits: u32, bounce: u32) -> vec3f {
    return select(vec3f(0.0), from_lights, bounce != UNREFLECTED) + probe_of(probe_bits, bounce).rgb;
}

// How a cone takes metal.
const AS_MATTE = 0u;
const WITH_HIGHLIGHTS = 1u;
// As WITH_HIGHLIGHTS, and the rest of a smooth metal's reflection is left for the caller's next cone.
const AS_MIRROR = 2u;

// How a cone takes what it hits.
struct Reading {
    // Where a bounce starts in `probe_light`, or UNREFLECTED.
    bounce: u32,
    metals: u32,
    // Nearer than this many leaves, bounced light is left to the caller. One probe would fill the view, and
    // show its noise and its edges.
    probe_distance: f32,
    // So is bounced light above this luminance, if the face may lie in two rooms and have the light of the brighter one.
    ceiling: f32,
    // In probe widths along the surface. Random offsets blend the probes over time.
    probe_offset: vec2f,
}

// Bounced light from a little way along the surface, or `own`. A wall may stand between the two
// places, so light that is far brighter or darker is refused.
fn nearby_bounce(hit: Hit, is_back: bool, own: vec3f, reading: Reading) -> vec3f {
    let slab = unpack_contour(hit.contour, vec3f(hit.leaf), 1.0);
    let axis = contour_axis(hit.contour);
    let across = vec3f(0.0, reading.probe_offset * grid.probe_size);
    let moved = hit.point + from_main_axis(across, axis);
    let leaf = vec3u(moved - from_main_axis(vec3f(slab_height(slab, moved), 0.0, 0.0), axis));
    let node = node_at(leaf >> vec3u(1u), 1u, hit.page);
    let has_surfel = is_occupied(node) && surfels_in(node.w, child_slot(leaf)) > 0u;
    let surfel = select(hit.index, node.x + surfels_before(node.w, child_slot(leaf)), has_surfel);
    let both = textureLoad(faces, array_texel(surfel), 0);
    let other = face_illuminance(vec3f(0.0), select(both.y, both.w, is_back), reading.bounce);
    let is_alike = max(luminance(other), luminance(own)) < PROBE_CONTRAST * min(luminance(other), luminance(own));
    return select(own, other, is_alike && contour_axis(contours[surfel]) == axis);
}

// The roughness and metalness of a surfel, from the last word of its faces.
fn unpack_finish(bits: u32) -> vec2f {
    return vec2f(f32((bits >> 24u) & 31u) / 31.0, f32(bits >> 29u) / 7.0);
}

// How much brighter than a matte face a metal one looks under the lights, from `to_eye`.
fn highlight(finish: vec2f, normal: vec3f, to_light: vec3f, to_eye: vec3f) -> f32 {
    let roughness = max(finish.x, LEAST_LEAF_ROUGHNESS);
    let lobe = Lobe(normal, to_eye, roughness * roughness);
    return mix(1.0, PI * lobe_density(lobe, to_light) / max(dot(normal, to_light), 0.1), finish.y);
}

// What a face gives off besides its reflection. No cone is aimed at the part that is given as `reflected`.
// `both` is the surfel's faces.
fn own_light(surfel: u32, is_back: bool, both: vec4u, is_substituted: bool, bounce: u32) -> Leaving {
    var leaving = Leaving();
    if (((both.x | both.z) & FACE_EMITS) | (both.y & FACE_SCATTERS)) != 0u {
        let site = textureLoad(sites, array_texel(surfel), 0);
        if (select(both.x, both.z, is_back) & FACE_EMITS) != 0u {
            leaving.emitted = unpack_rgbe(site.w);
        } else if (both.y & FACE_SCATTERS) == 0u {
            leaving.reflected = dimmer_emission(site);
        } else if !is_substituted {
            let behind = face_illuminance(side_illuminance(direct_at(surfel), !is_back), select(both.w, both.y, is_back), bounce);
            leaving.reflected = face_albedo(site.w) * behind / PI;
        }
    }
    return leaving;
}

// False for a flat face that runs right through its leaf with nothing standing on it. `both` is the surfel's faces.
fn may_span_rooms(hit: Hit, both: vec4u, face: vec2u) -> bool {
    let is_whole = (both.y >> 24u) >= WHOLE_AREA && unpack_contour(hit.contour, vec3f(0.0), 1.0).half <= THIN_SLAB;
    return !is_whole || ((face.x >> PARTITIONS_SHIFT) & 7u) != 0u;
}

// A thick slab may hold two layers, such as a ceiling and the top of a beam, and its faces have the light of the outer
// sides. A cone that starts between its planes may be in the gap, where it must not see a face that is far too bright.
fn is_in_gap(cone: Cone, hit: Hit, both: vec4u, reading: Reading) -> bool {
    let is_back = shows_back(hit, cone.direction);
    let slab = unpack_contour(hit.contour, vec3f(hit.leaf), 1.0);
    let start = slab_height(slab, hit.point - cone.direction * (hit.distance / hit.leaf_size));
    if slab.half <= THIN_SLAB || select(start, -start, is_back) > slab.half {
        return false;
    }
    let lit = direct_at(hit.index);
    let met = face_illuminance(side_illuminance(lit, is_back), select(both.y, both.w, is_back), reading.bounce);
    let other = face_illuminance(side_illuminance(lit, !is_back), select(both.w, both.y, is_back), reading.bounce);
    return luminance(met) > max(reading.ceiling, luminance(other));
}

fn surfel_radiance(cone: Cone, hit: Hit, reading: Reading) -> Leaving {
    let both = textureLoad(faces, array_texel(hit.index), 0);
    let takes_other_face = is_in_gap(cone, hit, both, reading);
    let is_back = shows_back(hit, cone.direction) != takes_other_face;
    let face = select(both.xy, both.zw, is_back);
    let substitute = find_substitute(hit, is_back, face);
    let probe = probe_of(substitute.probe, reading.bounce);
    var bounced = probe.rgb;
    if any(reading.probe_offset != vec2f(0.0)) {
        bounced = nearby_bounce(hit, is_back, bounced, reading);
    }
    let lit = direct_at(substitute.surfel);
    let reflects = reading.bounce != UNREFLECTED;
    let finish = unpack_finish(both.w);
    let is_suspect = luminance(bounced) > reading.ceiling && may_span_rooms(hit, both, face);
    var onward = f32(reflects && !takes_other_face && (hit.distance < reading.probe_distance * hit.leaf_size || is_suspect));
    var alpha = DIFFUSE;
    var shine = f32(reflects);
    if reading.metals != AS_MATTE && finish.y > 0.0 && reflects {
        let normal = normalize(contour_normal(hit.contour)) * select(1.0, -1.0, is_back);
        // The dimmer side has no direction of its own, and stays matte.
        shine = select(1.0, highlight(finish, normal, main_direction(lit), -cone.direction), is_brighter_side(lit, substitute.is_back));
        if reading.metals == AS_MIRROR && finish.x < MIRROR_ROUGHNESS {
            onward = finish.y;
            alpha = max(finish.x * finish.x, LEAST_ALPHA);
        }
    }
    if is_exact(hit) {
        // The stored light is spread over the whole contour, and a ray meets only the surface in it.
        shine /= max(surfel_site(substitute.surfel).fill, LEAST_FILL);
    }
    // A cone that goes on finds no lamps.
    let received = side_illuminance(lit, substitute.is_back) * shine + bounced * (1.0 - onward * (1.0 - lamp_share(probe)));
    let reflected = select(vec3f(0.0), face_albedo(face.x) * received / PI, substitute.is_found);
    let own = own_light(hit.index, is_back, both, substitute.surfel != hit.index, reading.bounce);
    return Leaving(reflected + own.reflected, own.emitted, face_albedo(face.x) * onward, alpha);
}

fn node_radiance(cone: Cone, hit: Hit) -> vec3f {
    let within = hit.point / f32(1 << hit.level) - vec3f(hit.leaf >> vec3u(hit.level));
    // A planar node has one pair of faces, and its slab tells which of them is seen.
    let axis = contour_axis(hit.contour);
    let heading = select(cone.direction, vec3f(dot(contour_normal(hit.contour), cone.direction)), hit.is_planar);
    return read_brick_along(hit.index, heading, within, select(vec2u(0u, 3u), vec2u(axis, axis + 1u), hit.is_planar)).rgb;
}

// `hit` is not a miss. Nodes of level 1 have no brick, and show their first surfel.
fn hit_radiance(cone: Cone, hit: Hit, reading: Reading) -> Leaving {
    if hit.is_buried {
        return Leaving();
    }
    if cone.spread > 0.0 && hit.level >= FIRST_BRICK_LEVEL {
        return Leaving(node_radiance(cone, hit), vec3f(0.0), vec3f(0.0), 0.0);
    }
    return surfel_radiance(cone, hit, reading);
}
