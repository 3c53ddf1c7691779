// One estimate of the mean radiance over a lobe: a cone drawn from the lobe and, if anything
// glows, one aimed at an emitter. The two are weighed by the balance heuristic (Veach 1997).

#include lib/emitters
#include lib/sky

// Occlusion counts what is nearer than this share of the octree's side.
const OCCLUSION_REACH = 1.0 / 16.0;
// Light from lower over the horizon than this cosine would make the gradient all noise.
const LEAST_GRADIENT_COSINE = 0.3;
// A glossy cone is passed on by this many mirrors, and takes the next for matte.
const MAX_MIRRORS = 2u;
// A lobe up to this width shows detail as small as a probe.
const SHARP_ALPHA = 0.15;
// A diffuse cone is passed on by what is nearer than this share of a probe's width.
const PROBE_DISTANCE = 0.75;
// It goes on from this many leaves short of the surface, so that rounding cannot put it behind.
const ONWARD_PULL = 0.01;

// The surface point that gathers.
struct Receiver {
    point: vec3f,
    geometric_normal: vec3f,
    // See `Cone`.
    lookout: vec3f,
    lobe: Lobe,
}

struct Gathered {
    radiance: vec3f,
    // How the luminance grows as the normal tilts.
    gradient: vec3f,
    openness: f32,
    steps: u32,
}

fn add_gathered(sum: Gathered, part: Gathered) -> Gathered {
    return Gathered(sum.radiance + part.radiance, sum.gradient + part.gradient, sum.openness + part.openness, sum.steps + part.steps);
}

// What light from one direction adds to `Gathered::gradient`.
fn gradient_of(lobe: Lobe, direction: vec3f, radiance: vec3f) -> vec3f {
    let cosine = dot(lobe.normal, direction);
    return (direction - lobe.normal * cosine) * (luminance(radiance) / max(cosine, LEAST_GRADIENT_COSINE));
}

// Where a cone is passed on from.
fn onward_receiver(cone: Cone, hit: Hit, alpha: f32) -> Receiver {
    let along = normalize(hull_normal(hit.hull));
    let normal = select(along, -along, dot(along, cone.direction) > 0.0);
    let point = cone.origin + cone.direction * max(hit.distance - ONWARD_PULL * leaf_size(hit.cascade), 0.0);
    return Receiver(point, normal, -cone.direction, Lobe(normal, -cone.direction, alpha));
}

// An estimate that still lacks `tint` times the light that `next` receives.
struct Leg {
    gathered: Gathered,
    tint: vec3f,
    next: Receiver,
}

// `u` is uniform in the unit square; `bits` are further random bits.
fn gather_leg(receiver: Receiver, u: vec2f, bits: u32, spread: f32, reading: Reading) -> Leg {
    let lobe = receiver.lobe;
    var leg = Leg();
    var cone = Cone(
        receiver.point, sample_lobe(lobe, u, bits), receiver.geometric_normal, receiver.lookout,
        0.0, grid.reach, spread, max(spread - CLUTTER_SPREAD, 0.0), 0.0, unit_float(bits),
    );
    var aim = EmitterPoint();
    // Both cones share one loop, so that the walk is compiled once.
    for (var turn = 0u; turn < 2u; turn++) {
        let hit = walk(cone);
        let density = lobe_density(lobe, cone.direction);
        var radiance: vec3f;
        if turn == 1u {
            radiance = aimed_radiance(aim, cone, hit, density);
        } else if hit.level == MISSED {
            radiance = sky_for_cones(cone.direction);
            leg.gathered.openness = 1.0;
        } else {
            let leaving = hit_radiance(cone, hit, reading);
            let other = emitter_density(leaving.emitted, hit.hull, cone.direction, hit.distance);
            radiance = leaving.reflected + leaving.emitted * density / (density + other + TINY);
            leg.gathered.openness = saturate(hit.distance / (OCCLUSION_REACH * f32(1 << grid.root_level)));
            leg.tint = leaving.onward;
            leg.next = onward_receiver(cone, hit, leaving.alpha);
        }
        leg.gathered = add_gathered(leg.gathered, Gathered(radiance, gradient_of(lobe, cone.direction, radiance), 0.0, hit.steps));
        if turn == 1u || grid.emitter_count == 0u {
            break;
        }

        aim = pick_emitter(receiver.point, u.yx);
        let offset = aim.point - receiver.point;
        cone.limit = length(offset);
        cone.direction = offset / max(cone.limit, TINY);
        cone.spread = 0.0;
        cone.clutter_spread = 0.0;
        cone.stamina = unit_float(hash(bits));
        if max3(aim.emitted) == 0.0 || dot(cone.direction, lobe.normal) <= 0.0 || cone.limit > grid.reach {
            break;
        }
    }
    return leg;
}

// For a surface that is seen. A cone may be passed on, by a mirror or by what is very near.
fn gather(surface: Receiver, u: vec2f, bits: u32) -> Gathered {
    var leg = Leg(Gathered(), vec3f(1.0), surface);
    var sum = Gathered();
    var first_direction: vec3f;
    let is_diffuse = surface.lobe.alpha == DIFFUSE;
    // A sharp reflection would show the probes as tiles.
    let offset = select(unit_pair(hash(~bits)) - 0.5, vec2f(0.0), is_diffuse || surface.lobe.alpha > SHARP_ALPHA);
    var reading = Reading(grid.last_bounce, AS_MATTE, select(0.0, PROBE_DISTANCE * grid.probe_size, is_diffuse), offset);
    for (var turn = 0u; max3(leg.tint) > 0.0; turn++) {
        let tint = leg.tint;
        let alpha = leg.next.lobe.alpha;
        reading.metals = select(select(WITH_HIGHLIGHTS, AS_MIRROR, turn < MAX_MIRRORS), AS_MATTE, is_diffuse);
        // A glossy cone's direction already samples its lobe, so it is only as wide as the gaps
        // between such samples, and never wider than a diffuse one.
        let spread = select(min(alpha, grid.spread), grid.spread, is_diffuse);
        let leg_bits = select(hash(bits + turn), bits, turn == 0u);
        leg = gather_leg(leg.next, select(unit_pair(hash(leg_bits)), u, turn == 0u), leg_bits, spread, reading);
        leg.tint *= tint;
        sum.radiance += leg.gathered.radiance * tint;
        sum.steps += leg.gathered.steps;
        if turn == 0u {
            sum = leg.gathered;
            first_direction = -leg.next.lookout;
        } else {
            sum.gradient += gradient_of(surface.lobe, first_direction, leg.gathered.radiance * tint);
        }
        reading.bounce = select(reading.bounce - grid.bounce_stride, UNREFLECTED, reading.bounce < grid.bounce_stride);
        reading.probe_distance = 0.0;
    }
    return sum;
}

fn glossy_lobe(normal: vec3f, to_eye: vec3f, roughness: f32) -> Lobe {
    return Lobe(normal, to_eye, clamp(roughness * roughness * grid.glossy_scale, LEAST_ALPHA, 1.0));
}
