// Glossy cones, and those of a see-through surface's body. They are walked first and lit afterwards, since the two
// together would need more registers than suit a GPU.

#include lib/paths
#include lib/screen_light

// z is the radiance that shows as white, or 0 if that is not known.
@bound var<uniform> exposure: vec4f;

// By path.
var<workgroup> ends: array<End, 64>;

const LAST_TURN = MAX_MIRRORS;

// Reflections are read from the picture up to the first width of their lobe, and no more from the second.
const PICTURED_ALPHA = vec2f(0.5, 1.0) * SHARP_ALPHA;

fn cone_from(start: Start) -> Cone {
    return lobe_cone(start.receiver, start.u, start.bits, spread_for(start.receiver.lobe));
}

// What the picture shows of a sharp cone's hit, as far as it counts for a lobe of this width.
fn look_at_picture(cone: Cone, hit: Hit, alpha: f32, turn: u32) -> Shown {
    let shown = shown_along(cone, hit);
    // A whole, flat contour is its surface, which the picture lacks only if it is drawn from one side.
    let is_exact = contour_opacity(hit.contour) == 1.0 && unpack_contour(hit.contour, vec3f(0.0), 1.0).half < THIN_SLAB;
    let trust = shown.trust * (1.0 - smoothstep(PICTURED_ALPHA.x, PICTURED_ALPHA.y, alpha));
    return Shown(shown.radiance, trust, select(shown.clear_until, 0.0, is_exact || turn == MAX_MIRRORS));
}

fn light_path(path: u32, turn: u32) {
    let start = start_of(path);
    let cone = cone_from(start);
    let hit = hit_at(cone, ends[path]);
    let tint = unpack_rgbe(hit.tint);
    if turn == 0u {
        paths[path].nearness = select(1.0 / max(hit.distance, grid.finest_leaf), 0.0, hit.level == MISSED);
    }
    var shown = Shown();
    if start.is_sharp && screen.light_age != LIGHT_AGE_NONE && hit.level != MISSED {
        shown = look_at_picture(cone, hit, start.receiver.lobe.alpha, turn);
    }
    var found = Found(vec3f(0.0), 1.0, 1.0, tint, straight_on(cone.origin + cone.direction * shown.clear_until, cone.direction, 0.0));
    if shown.clear_until == 0.0 {
        var reading = reading_for(IS_BODY && start.receiver.lobe.alpha == DIFFUSE, start.is_sharp, turn, start.bits);
        reading.white = select(0.0, exposure.z, start.is_sharp);
        found = lobe_light(cone, hit, lobe_density(start.receiver.lobe, cone.direction), reading);
        // Metal looks different from here than from the eye.
        let trust = select(shown.trust, 0.0, max3(found.tint) > 0.0);
        found.radiance = mix(found.radiance, unpack_rgbe(shown.radiance) * tint * found.share, trust);
    }
    add_to_path(path, found.radiance, 0u, 0.0, hit.steps);
    pass_on(path, found.tint, found.next);
}

fn trace_turn(path: u32, turn: u32, repeat: u32) {
    if path != NO_PATH {
        ends[path] = find_end(cone_from(start_of(path)));
    }
    workgroupBarrier();
    if path != NO_PATH {
        light_path(path, turn);
    }
}
