// Where a sharp cone ends on something that the picture shows, the picture has it in more detail than
// the octree: its texture, its shadows and its outline.

#include lib/screen
#include lib/walk

// The solid surfaces of this frame, and RGBE radiance. That is the last frame's if `screen.light_age` says so.
@bound var screen_light_guide: texture_2d<u32>;
@bound var screen_light: texture_2d<u32>;

// The cone is followed from before its hit to beyond the leaf's diagonal, in leaves.
const CROSSING = vec2f(-0.25, 2.0);
const CROSSING_STEPS = 6u;
// The picture gives way to the octree within this share of its edge.
const EDGE_FADE = 0.06;

struct Shown {
    // RGBE.
    radiance: u32,
    // From 0, where the picture tells nothing, to 1.
    trust: f32,
    // The picture shows empty space where the cone met a contour, up to this distance. Otherwise 0.
    clear_until: f32,
}

fn solid_at(place: vec3f) -> Guide {
    return unpack_guide(textureLoad(screen_light_guide, on_screen(vec2i(place.xy)), 0));
}

// How far along a cone the plane of a pixel's surface is. It is negative if that faces away.
fn distance_to(cone: Cone, place: vec3f, surface: Guide) -> f32 {
    let rate = dot(surface.geometric_normal, cone.direction);
    let apart = point_on(screen.rays, vec2i(place.xy), surface.depth) - cone.origin;
    return select(-FAR, dot(surface.geometric_normal, apart) / min(rate, -1e-6), rate < 0.0 && surface.depth > 0.0 && place.z > 0.0);
}

fn shown_along(cone: Cone, hit: Hit) -> Shown {
    let step = (CROSSING.y - CROSSING.x) / f32(CROSSING_STEPS - 1u) * hit.leaf_size;
    var t = max(hit.distance + CROSSING.x * hit.leaf_size, 0.25 * step);
    var met = -FAR;
    var is_clear = true;
    for (var i = 0u; i < CROSSING_STEPS && met < 0.0; i++) {
        var place = place_of(cone.origin + cone.direction * t);
        var surface = solid_at(place);
        let to_plane = distance_to(cone, place, surface);
        if abs(to_plane - t) < step + pixel_width(surface.depth) {
            // The plane is the surface only if the picture shows it there too.
            place = place_of(cone.origin + cone.direction * to_plane);
            surface = solid_at(place);
            met = select(-FAR, to_plane, abs(distance_to(cone, place, surface) - to_plane) < 0.5 * step + pixel_width(surface.depth));
        }
        is_clear = is_clear && place.z > 0.0 && (surface.depth == 0.0 || place.z < surface.depth);
        t += step;
    }
    // Reading these again takes fewer registers than carrying them out of the loop.
    let place = place_of(cone.origin + cone.direction * max(met, 0.0));
    let surface = solid_at(place);
    let is_old = screen.light_age == LIGHT_AGE_PREVIOUS;
    if met < 0.0 || (is_old && (surface.age == 0u || steady_frames(cone.origin + cone.direction * met) == 0.0)) {
        return Shown(0u, 0.0, select(0.0, t - step, is_clear && met < 0.0));
    }
    let pixel = on_screen(vec2i(place.xy) + select(vec2i(0), surface.to_previous, is_old));
    let to_edge = 0.5 - abs(place.xy / vec2f(screen.size) - 0.5);
    return Shown(textureLoad(screen_light, pixel, 0).x, smoothstep(0.0, EDGE_FADE, min(to_edge.x, to_edge.y)), 0.0);
}
