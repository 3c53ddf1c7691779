// Diffuse cones. Those from the screen are steered by where light was found, and are stopped by detail that only
// the triangles have, or in the faster presets, only the picture.

#include lib/cone_paths
#include lib/importance

// See `gi/importance`.
@bound var<storage, read_write> findings: array<atomic<u32>>;

// Detail below a leaf is looked for this many leaves along a cone, in this many steps.
const CONTACT_REACH = 1.5;
const CONTACT_STEPS = 2u;
// Within fewer pixels than this, the denoiser would smooth its shadow away.
const LEAST_CONTACT_PIXELS = 6.0;

// The distance at which the picture shows something in a cone's way that is too near its start for the octree
// to tell from its own surface; or FAR. `u` is random, from 0 to 1.
fn distance_to_detail(cone: Cone, u: f32) -> f32 {
    let reach = CONTACT_REACH * page_placement(page_at(cone.origin)).w;
    var found = FAR;
    let is_resolved = reach > LEAST_CONTACT_PIXELS * pixel_width(place_of(cone.origin).z);
    for (var i = 0u; i < CONTACT_STEPS && is_resolved; i++) {
        let t = reach * (f32(i) + u) / f32(CONTACT_STEPS);
        let point = cone.origin + cone.direction * t;
        let place = place_of(point);
        let surface = guide_at(on_screen(vec2i(place.xy)));
        let shown = point_on(screen.rays, vec2i(place.xy), surface.depth);
        // The cone has gone under that pixel's surface, which faces it and is about as far along it.
        let rate = dot(surface.geometric_normal, cone.direction);
        let before = dot(surface.geometric_normal, shown - cone.origin);
        let is_crossed = before < -0.1 * pixel_width(surface.depth) && rate * t < before;
        found = min(found, select(FAR, t, place.z > 0.0 && surface.depth > 0.0 && is_crossed && distance(shown, point) < reach));
    }
    return found;
}

// The light of detail is that of the cone's own leaf. It comes in place of what lies beyond, not on top of it.
fn detail_light(cone: Cone) -> Found {
    let own = surfel_at(cone.origin, cone.normal);
    let is_back = shows_back(own, cone.direction);
    let both = textureLoad(faces, array_texel(own.index), 0);
    let face = select(both.xy, both.zw, is_back);
    let radiance = face_albedo(face.x) * face_illuminance(side_illuminance(direct_at(own.index), is_back), face.y, grid.last_bounce) / PI;
    return Found(radiance * f32(!own.is_buried), 0.0, 1.0, vec3f(0.0), Receiver());
}

// Until a cone is as wide as the smallest node with a brick, it would go down to the leaves.
fn first_stretch(cone: Cone) -> f32 {
    return f32(1u << FIRST_BRICK_LEVEL) * page_placement(page_at(cone.origin)).w / max(cone.spread, 1e-6);
}

const LAST_TURN = SUSPECT_TURNS;

fn trace_path(path: u32, turn: u32) {
    let start = start_of(path);
    let lobe = start.receiver.lobe;
    var cone = lobe_cone(start.receiver, start.u, start.bits, grid.spread);
    var drawn = Drawn(cone.direction, 1.0, IMPORTANCE_BINS);
    var has_detail = false;
    if turn == 0u {
        drawn = draw_diffuse(importance_cell(cone.origin, cone.normal, (screen.project * vec4f(cone.origin, 1.0)).z), lobe, start.u);
        cone.direction = drawn.direction;
        var to_detail = FAR;
        if !IS_EXACT {
            to_detail = distance_to_detail(cone, unit_float(hash(start.bits + 2u)));
        }
        has_detail = to_detail < min(cone.limit, FAR);
        cone.limit = select(0.0, min(cone.limit, to_detail), drawn.weight > 0.0);
        paths[path].ceiling = SUSPECT_CONTRAST * luminance(stored_illuminance(cone.origin, cone.normal, grid.last_bounce, vec2f()));
        paths[path].first_gradient = gradient_along(lobe.normal, cone.direction);
    }
    let density = lobe_density(lobe, cone.direction);
    let hit = trace(cone, first_stretch(cone), own_height());
    var found: Found;
    if has_detail && hit.level == MISSED {
        found = detail_light(cone);
    } else {
        var reading = reading_for(true, false, turn, 0u);
        reading.ceiling = select(FAR, paths[path].ceiling, turn < SUSPECT_TURNS);
        found = lobe_light(cone, hit, density, reading);
    }
    if drawn.bin < IMPORTANCE_BINS {
        // Floats that are not negative are ordered as their bits.
        let brought = bitcast<u32>(luminance(finite(found.radiance)) * density * PI + TINY) & 0xffff0000u;
        atomicMax(&findings[drawn.bin], brought | (atomicLoad(&findings[drawn.bin]) & 0xffffu));
    }
    let visibility = select(0.0, found.visibility * drawn.weight, turn == 0u);
    add_to_path(path, found.radiance * drawn.weight, paths[path].first_gradient, visibility, hit.steps);
    pass_on(path, found.tint * drawn.weight, found.next);
}

fn trace_turn(path: u32, turn: u32, repeat: u32) {
    trace_emitter(path, turn);
    if path != NO_PATH {
        trace_path(path, turn);
    }
}
