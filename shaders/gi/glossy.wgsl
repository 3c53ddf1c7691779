// Glossy and refracted cones. One kernel walks them and another lights what they met, since together they
// would need more registers than suit a GPU.

#include lib/paths
#include lib/screen_light

// z is the radiance that shows as white, or 0 if that is not known.
@bound var<uniform> exposure: vec4f;
// By thread.
@bound var<storage, read_write> ends: array<End>;

// Reflections are read from the picture up to the first width of their lobe, and no more from the second.
const PICTURED_ALPHA = vec2f(0.5, 1.0) * SHARP_ALPHA;

fn cone_from(start: Start) -> Cone {
    return lobe_cone(start.receiver, start.u, start.bits, spread_for(start.receiver.lobe));
}

@compute @workgroup_size(64)
fn trace(@builtin(global_invocation_id) id: vec3u) {
    if has_path(id.x) {
        ends[id.x] = find_end(cone_from(start_of(path_of(id.x))));
    }
}

// What the picture shows of a sharp cone's hit, as far as it counts for a lobe of this width.
fn look_at_picture(cone: Cone, hit: Hit, alpha: f32) -> Shown {
    let shown = shown_along(cone, hit);
    // A whole, flat contour is its surface, which the picture lacks only if it is drawn from one side.
    let is_exact = contour_opacity(hit.contour) == 1.0 && unpack_contour(hit.contour, vec3f(0.0), 1.0).half < THIN_SLAB;
    let trust = shown.trust * (1.0 - smoothstep(PICTURED_ALPHA.x, PICTURED_ALPHA.y, alpha));
    return Shown(shown.radiance, trust, select(shown.clear_until, 0.0, is_exact || turn.number == MAX_MIRRORS));
}

@compute @workgroup_size(64)
fn light(@builtin(global_invocation_id) id: vec3u) {
    if !has_path(id.x) {
        return;
    }
    let index = path_of(id.x);
    let start = start_of(index);
    let cone = cone_from(start);
    let hit = hit_at(cone, ends[id.x]);
    let tint = unpack_rgbe(hit.tint);
    if !IS_ONWARD {
        paths[index].gradient = bitcast<u32>(select(1.0 / max(hit.distance, grid.finest_leaf), 0.0, hit.level == MISSED));
    }
    var shown = Shown();
    if start.is_sharp && screen.light_age != LIGHT_AGE_NONE && hit.level != MISSED {
        shown = look_at_picture(cone, hit, start.receiver.lobe.alpha);
    }
    var found = Found(vec3f(0.0), 1.0, 1.0, tint, straight_on(cone.origin + cone.direction * shown.clear_until, cone.direction, 0.0));
    if shown.clear_until == 0.0 {
        var reading = reading_for(false, start.is_sharp, turn.number, start.bits);
        reading.white = select(0.0, exposure.z, start.is_sharp);
        found = lobe_light(cone, hit, lobe_density(start.receiver.lobe, cone.direction), reading);
        // Metal looks different from here than from the eye.
        let trust = select(shown.trust, 0.0, max3(found.tint) > 0.0);
        found.radiance = mix(found.radiance, unpack_rgbe(shown.radiance) * tint * found.share, trust);
    }
    add_to_path(index, found.radiance, 0u, select(found.visibility, 0.0, IS_ONWARD), hit.steps, grid.emitter_count == 0u);
    pass_on(index, found.tint, found.next, pack2x16float(vec2f(found.next.lobe.alpha, f32(!start.is_sharp))));
}
