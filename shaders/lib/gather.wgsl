// One estimate of the mean radiance over a lobe: a cone drawn from the lobe and, if anything
// glows, one aimed at an emitter. The two are weighed by the balance heuristic (Veach 1997).

#include lib/radiance
#include lib/sky

// The running sum of weights as a share of the whole, the face, then the leaf and its cascade.
@bound var emitters: texture_2d<u32>;

// Occlusion counts what is nearer than this share of the octree's side.
const OCCLUSION_REACH = 1.0 / 16.0;
// Light from lower over the horizon than this cosine would make the gradient all noise.
const LEAST_GRADIENT_COSINE = 0.3;
// A glossy cone is passed on by this many mirrors, and takes the next for matte.
const MAX_MIRRORS = 2u;
// It goes on from this many leaves short of the mirror, so that rounding cannot put it behind.
const MIRROR_PULL = 0.01;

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
    let foot = mix(slab.low, slab.high, select(select(across.yzx, across.zxy, axis == 1u), across, axis == 0u));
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

// The lobe in which a mirror passes a cone on.
fn mirror_receiver(cone: Cone, hit: Hit, alpha: f32) -> Receiver {
    let along = normalize(hull_normal(hit.hull));
    let normal = select(along, -along, dot(along, cone.direction) > 0.0);
    let point = cone.origin + cone.direction * (hit.distance - MIRROR_PULL * leaf_size(hit.cascade));
    return Receiver(point, normal, -cone.direction, Lobe(normal, -cone.direction, max(alpha, LEAST_ALPHA)));
}

// An estimate that leaves out what a mirror would add: `mirrored` times the light of `mirror`.
struct Leg {
    gathered: Gathered,
    mirrored: vec3f,
    mirror: Receiver,
}

fn gather_leg(receiver: Receiver, u: vec2f, bits: u32, spread: f32, bounce: u32, metals: u32) -> Leg {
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
            let leaving = hit_radiance(cone, hit, bounce, metals);
            let other = emitter_density(leaving.emitted, hit.hull, cone.direction, hit.distance);
            radiance = leaving.reflected + leaving.emitted * density / (density + other + TINY);
            leg.gathered.openness = saturate(hit.distance / (OCCLUSION_REACH * f32(1 << grid.root_level)));
            leg.mirrored = leaving.mirrored;
            leg.mirror = mirror_receiver(cone, hit, leaving.alpha);
        }
        let cosine = dot(lobe.normal, cone.direction);
        let gradient = (cone.direction - lobe.normal * cosine) * (luminance(radiance) / max(cosine, LEAST_GRADIENT_COSINE));
        leg.gathered = add_gathered(leg.gathered, Gathered(radiance, gradient, 0.0, hit.steps));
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

// For a diffuse lobe. `u` is uniform in the unit square; `bits` are further random bits.
fn gather(receiver: Receiver, u: vec2f, bits: u32, spread: f32, bounce: u32) -> Gathered {
    return gather_leg(receiver, u, bits, spread, bounce, AS_MATTE).gathered;
}

// A glossy cone's direction already samples its lobe, so it is only as wide as the gaps between
// such samples, and never wider than a diffuse one.
fn gather_glossy(surface: Receiver, roughness: f32, u: vec2f, bits: u32) -> Gathered {
    var receiver = surface;
    receiver.lobe.alpha = clamp(roughness * roughness * grid.glossy_scale, LEAST_ALPHA, 1.0);
    var gathered = Gathered();
    var tint = vec3f(1.0);
    var bounce = grid.last_bounce;
    for (var mirrors = 0u; max3(tint) > 0.0; mirrors++) {
        let leg_bits = select(hash(bits + mirrors), bits, mirrors == 0u);
        let metals = select(AS_MIRROR, WITH_HIGHLIGHTS, mirrors == MAX_MIRRORS);
        let spread = min(receiver.lobe.alpha, grid.spread);
        let leg = gather_leg(receiver, select(unit_pair(hash(leg_bits)), u, mirrors == 0u), leg_bits, spread, bounce, metals);
        gathered.radiance += leg.gathered.radiance * tint;
        gathered.steps += leg.gathered.steps;
        tint *= leg.mirrored;
        receiver = leg.mirror;
        bounce = select(bounce - grid.bounce_stride, UNREFLECTED, bounce < grid.bounce_stride);
    }
    return gathered;
}
