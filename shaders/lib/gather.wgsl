// One estimate of the mean radiance over a lobe takes a cone drawn from the lobe and, if anything
// glows, one aimed at an emitter. The two are weighed by the balance heuristic (Veach 1997). Here is
// what comes before and after each cone's walk.

#include lib/cache
#include lib/emitters
#include lib/sky

// A diffuse cone is passed on by what is nearer than this share of a probe's width.
const PROBE_DISTANCE = 0.75;
// It is also passed on, this many times at most, by a face that may be lit from beyond a wall: one whose probe is this
// many times as bright as the probe where the cone starts. That costs a cone, and loses no light that is really there.
const SUSPECT_TURNS = 2u;
const SUSPECT_CONTRAST = 8.0;
// It goes on from this many leaves off the surface, and off its own if it is as near. Within the slab of a wall that
// meets the surface, it could not tell which side it is on.
const ONWARD_LIFT = 0.05;

// The surface point that gathers.
struct Receiver {
    point: vec3f,
    geometric_normal: vec3f,
    // See `Cone`.
    lookout: vec3f,
    lobe: Lobe,
}

fn glossy_lobe(normal: vec3f, to_eye: vec3f, roughness: f32) -> Lobe {
    return Lobe(normal, to_eye, clamp(roughness * roughness * grid.glossy_scale, LEAST_ALPHA, 1.0));
}

// A glossy cone's direction already samples its lobe, so it is only as wide as the gaps between such
// samples, and never wider than a diffuse one.
fn spread_for(lobe: Lobe) -> f32 {
    return select(min(lobe.alpha, grid.spread), grid.spread, lobe.alpha == DIFFUSE);
}

// How a cone from a surface that is seen takes what it hits, after it has been passed on `turn` times.
fn reading_for(is_diffuse: bool, is_sharp: bool, turn: u32, bits: u32) -> Reading {
    let back = turn * grid.bounce_stride;
    let bounce = select(grid.last_bounce - back, UNREFLECTED, grid.last_bounce < back || grid.last_bounce == UNREFLECTED);
    let metals = select(select(WITH_HIGHLIGHTS, AS_MIRROR, turn < MAX_MIRRORS), AS_MATTE, is_diffuse);
    // A sharp reflection would show the probes as tiles.
    let offset = select(vec2f(0.0), probe_offset(unit_pair(hash(~bits))), is_sharp && !is_diffuse);
    return Reading(bounce, metals, select(0.0, PROBE_DISTANCE * grid.probe_size, is_diffuse && turn == 0u), FAR, offset);
}

// `u` is uniform in the unit square; `bits` are further random bits.
fn lobe_cone(receiver: Receiver, u: vec2f, bits: u32, spread: f32) -> Cone {
    return Cone(
        receiver.point, sample_lobe(receiver.lobe, u, bits), receiver.geometric_normal, receiver.lookout,
        0.0, grid.reach, spread, max(spread - CLUTTER_SPREAD, 0.0), 0.0, unit_float(bits),
    );
}

// What a cone from a lobe found. It still lacks `tint` times the light that `next` receives.
struct Found {
    radiance: vec3f,
    // 1 if nothing is near.
    visibility: f32,
    // The share of the light that was met which is not left to the cones aimed at emitters.
    share: f32,
    tint: vec3f,
    next: Receiver,
}

// `density` is the lobe's, in the cone's direction.
fn lobe_light(cone: Cone, hit: Hit, density: f32, reading: Reading) -> Found {
    if hit.level == MISSED {
        return Found(sky_for_cones(cone.direction) * unpack_rgbe(hit.tint), 1.0, 1.0, vec3f(0.0), Receiver());
    }
    let leaving = hit_radiance(cone, hit, reading);
    let front = normalize(contour_normal(hit.contour));
    let other = emitter_density(leaving.emitted, front, cone.direction, hit.distance / hit.leaf_size);
    let normal = select(select(front, -front, shows_back(hit, cone.direction)), hit.normal, is_exact(hit));
    let lift = ONWARD_LIFT * hit.leaf_size;
    let shortfall = max(lift - dot(cone.direction, cone.normal) * hit.distance, 0.0);
    let point = cone.origin + cone.direction * max(hit.distance - lift, 0.0) + normal * lift + cone.normal * shortfall;
    let counted = leaving.reflected + leaving.emitted * (density / (density + other + TINY));
    return Found(
        counted * unpack_rgbe(hit.tint),
        saturate(hit.distance / grid.occlusion_reach),
        (luminance(counted) + TINY) / (luminance(leaving.reflected + leaving.emitted) + TINY),
        leaving.onward * unpack_rgbe(hit.tint),
        Receiver(point, normal, -cone.direction, Lobe(normal, -cone.direction, leaving.alpha)),
    );
}

// A cone of no width towards a source, and what it adds to the estimate if it gets there.
struct Aim {
    cone: Cone,
    radiance: vec3f,
}

fn aim_at(receiver: Receiver, source: vec3f, bits: u32) -> Cone {
    let offset = source - receiver.point;
    let limit = length(offset);
    return Cone(receiver.point, offset / max(limit, TINY), receiver.geometric_normal, receiver.lookout, 0.0, limit, 0.0, 0.0, 0.0, unit_float(hash(bits)));
}

// A cone that can bring nothing is not walked.
fn aim_with(cone: Cone, radiance: vec3f) -> Aim {
    var aim = Aim(cone, finite(radiance));
    aim.cone.limit = select(0.0, cone.limit, max3(aim.radiance) > 0.0);
    return aim;
}

fn aim_at_emitter(receiver: Receiver, u: vec2f, bits: u32) -> Aim {
    let emitter = pick_emitter(receiver.point, u.yx);
    let cone = aim_at(receiver, emitter.point, bits);
    let density = lobe_density(receiver.lobe, cone.direction);
    let other = emitter_density(emitter.emitted, normalize(contour_normal(emitter.contour)), cone.direction, cone.limit / emitter.leaf_size);
    let share = select(0.0, density / (density + other + TINY), cone.limit <= grid.reach);
    return aim_with(cone, emitter.emitted * (contour_opacity(emitter.contour) * share));
}
