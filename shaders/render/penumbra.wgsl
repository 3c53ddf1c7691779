// Soft shadows, by percentage-closer soft shadows (Fernando 2005). Whatever stops the light sets the
// penumbra's width, and the map is read over a disc of that width. Each pixel turns its taps anew in
// each frame, and the picture's history averages them.
//
// The including file defines `shows_wall`.

#include lib/lights
#include lib/random
#include render/frame
#include render/packing

// Whether any light may have a size.
override HAS_PENUMBRAS: bool = true;

const SHADOW_TAPS = 6u;
// From each tap to the next: the golden angle's cosine and sine.
const TAP_TURN = vec2f(-0.7373689, 0.6754903);
// A penumbra is drawn from the first radius in texels, and has replaced the map's own blur at the second.
const SOFT_TEXELS = vec2f(0.75, 1.5);
// The search goes this many times as far as any penumbra can, so that more of its taps meet an edge.
const SEARCH_REACH = 2.0;
// It passes over what is further away than this many radii of its own penumbra.
const SEARCH_TOLERANCE = 8.0;
// A lamp's search allows for blockers that are nearer to it than to the surface by this factor.
const NEAREST_BLOCKER = 1.5;
// A sun's search allows for blockers up to this many first pages away, however far the scene strays.
const FURTHEST_BLOCKER = 16.0;
// The disc is laid on the surface as if the light were no lower than this cosine.
const LEAST_COSINE = 0.1;
// The most light that four texels can give a point on the dark side of a wall.
const MOST_UNDER_WALL = 0.75;

// A light's disc, as it lies on a surface.
struct Disc {
    center: vec3f,
    // From the centre to the first tap on a disc of unit radius, and at a right angle to that.
    axes: mat2x3f,
    // Leads off the surface.
    away: vec3f,
    // From 0 to 1: where the taps lie within their rings.
    offset: f32,
}

fn turned(arm: vec2f) -> vec2f {
    return arm.x * TAP_TURN + arm.y * vec2f(-TAP_TURN.y, TAP_TURN.x);
}

// A light's map, for taps within some distance of a point.
struct Reader {
    cascade: u32,
    fit: vec4f,
    lift: vec3f,
}

fn reader_for(index: u32, disc: Disc, radius: f32) -> Reader {
    let cascade = cascade_at(index, disc.center, radius);
    let fit = lights[index].fits[cascade];
    return Reader(cascade, fit, disc.away * (NORMAL_OFFSET * project_to_light(lights[index], cascade, fit, disc.center).width));
}

// The radius of the penumbra of what is before a point; not positive if nothing is.
fn penumbra_at(light: Light, reader: Reader, point: vec3f) -> f32 {
    let seen = project_to_light(light, reader.cascade, reader.fit, point + reader.lift);
    return penumbra_of(light, seen, textureLoad(shadow_maps, vec2u(seen.texel), seen.layer, 0));
}

// The penumbra that a point lies in, whose own way to the light is free. Taps crowd towards the middle,
// and the first that meets something counts.
fn search(index: u32, disc: Disc, reach: f32) -> f32 {
    let light = lights[index];
    let reader = reader_for(index, disc, reach);
    var arm = vec2f(1.0, 0.0);
    var found = 0.0;
    for (var tap = 0u; tap < SHADOW_TAPS && found == 0.0; tap++) {
        let share = (f32(tap) + 0.5 + 0.5 * disc.offset) / f32(SHADOW_TAPS);
        let radius = reach * share * share;
        let penumbra = penumbra_at(light, reader, disc.center + disc.axes * arm * radius);
        found = select(0.0, penumbra, radius < SEARCH_TOLERANCE * penumbra);
        arm = turned(arm);
    }
    return found;
}

// A map cannot show a wall along the light, or under a higher shadow's edge; but the picture does.
fn is_walled_off(center: vec3f, tap: vec3f, normal: vec3f) -> bool {
    let place = place_in_picture(tap - frame.eye);
    let step = place - place_in_picture(center - frame.eye);
    // A little further on and to one side, a wall that the tap is only just beyond fills the pixel.
    let ahead = step * (1.5 * inverseSqrt(dot(step, step) + 1e-12));
    var is_walled = false;
    for (var side = -1.0; side <= 1.0; side += 2.0) {
        is_walled = is_walled || shows_wall(place + ahead + side * vec2f(-ahead.y, ahead.x), center, normal, 1.5 * distance(tap, center));
    }
    return is_walled;
}

// On Vogel's spiral.
fn tap_distance(disc: Disc, radius: f32, tap: u32) -> f32 {
    return radius * sqrt((f32(tap) + disc.offset) / f32(SHADOW_TAPS));
}

// The share of a disc of this radius that is lit.
fn lit_share(index: u32, disc: Disc, radius: f32, normal: vec3f, is_center_lit: bool) -> f32 {
    let light = lights[index];
    let reader = reader_for(index, disc, radius);
    var arm = vec2f(-1.0, 0.0);
    var lit = 0u;
    for (var tap = 0u; tap < SHADOW_TAPS; tap++) {
        let apart = tap_distance(disc, radius, tap);
        let point = disc.center + disc.axes * arm * apart;
        // What lies low beside a lit point cannot reach it with its penumbra.
        let is_lit = penumbra_at(light, reader, point) <= select(0.0, 0.5 * apart, is_center_lit);
        lit |= u32(is_lit) << tap;
        arm = turned(arm);
    }
    arm = vec2f(-1.0, 0.0);
    for (var tap = 0u; !is_center_lit && (lit >> tap) != 0u; tap++) {
        lit &= ~(u32(is_walled_off(disc.center, disc.center + disc.axes * arm * tap_distance(disc, radius, tap), normal)) << tap);
        arm = turned(arm);
    }
    return f32(countOneBits(lit)) / f32(SHADOW_TAPS);
}

// The share of a light that reaches a point. `normal` is the geometric one, on the light's side.
fn soft_visibility(index: u32, point: vec3f, normal: vec3f, away: vec3f, towards: vec3f, noise: vec2f) -> vec3f {
    let shadow = shadow_at(index, point, away);
    let size = lights[index].size;
    let ahead = min(dot(lights[index].forward, point) - lights[index].depth.y, FURTHEST_BLOCKER * f32(1 << grid.page_level));
    let widest = size * select(NEAREST_BLOCKER, ahead, lights[index].kind == LIGHT_SUN);
    var passed = shadow.passed;
    // At the foot of a wall that the light grazes, the map's own blur reaches under it.
    var aside = basis_around(normal)[0] * (2.0 * shadow.width);
    for (var side = 0u; side < 4u && passed > 0.0 && passed < MOST_UNDER_WALL; side++) {
        passed *= f32(!is_walled_off(point, point + aside, normal));
        aside = cross(normal, aside);
    }
    if HAS_PENUMBRAS && widest > SOFT_TEXELS.x * shadow.width {
        let basis = basis_around(towards);
        let arm = vec2f(cos(2.0 * PI * noise.x), sin(2.0 * PI * noise.x));
        let first = basis * vec3f(arm, 0.0);
        let second = basis * vec3f(-arm.y, arm.x, 0.0);
        let along = towards / max(dot(normal, towards), LEAST_COSINE);
        let disc = Disc(point, mat2x3f(first - along * dot(normal, first), second - along * dot(normal, second)), away, noise.y);
        var radius = shadow.penumbra;
        if passed == 1.0 {
            radius = search(index, disc, SEARCH_REACH * widest);
        }
        let softness = smoothstep(SOFT_TEXELS.x, SOFT_TEXELS.y, radius / shadow.width);
        if softness > 0.0 {
            passed = mix(passed, lit_share(index, disc, radius, normal, passed > 0.5), softness);
        }
    }
    return passed * shadow.tint;
}
