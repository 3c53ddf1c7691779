// The illuminance at points anywhere in space. A workgroup has one sensor and a thread one cone, and
// each thread adds to a sum of its own. Lights are shadowed by cones, since a sensor may lie outside
// every shadow map.

#include lib/lamps
#include lib/lights

struct Round {
    count: u32,
    // Of the light that is aimed at, or of the run of 64 cones.
    number: u32,
    // How often the cones have been passed on.
    turn: u32,
    seed: u32,
}

struct Sensor {
    point: vec3f,
    seed: u32,
    normal: vec3f,
}

// Where a cone that was passed on goes on from.
struct Path {
    point: vec3f,
    normal: vec3f,
    lookout: vec3f,
    tint: vec3f,
}

@bound var<uniform> round: Round;
@bound var<storage> sensors: array<Sensor>;
@bound var<storage, read_write> paths: array<Path>;
// Lux: straight from suns and lamps, straight from the sky, and from surfaces.
@bound var<storage, read_write> sums: array<vec4f>;

// In the finest leaves, so that a sensor that lies on a surface is not behind it.
const LIFT = 0.01;

fn is_traced(thread: u32) -> bool {
    return thread < 64u * round.count && (round.turn == 0u || max3(paths[thread].tint) > 0.0);
}

struct Start {
    receiver: Receiver,
    tint: vec3f,
    u: vec2f,
    bits: u32,
}

fn start_of(thread: u32) -> Start {
    let sensor = sensors[thread / 64u];
    let index = 64u * round.number + thread % 64u;
    let seed = hash(sensor.seed + hash(round.seed + round.turn));
    var path = Path(sensor.point + sensor.normal * (LIFT * grid.finest_leaf), sensor.normal, sensor.normal, vec3f(1.0));
    var u = sobol(index, seed);
    if round.turn > 0u {
        path = paths[thread];
        u = sobol(shuffle(index, seed), seed);
    }
    let receiver = Receiver(path.point, path.normal, path.lookout, Lobe(path.normal, path.lookout, DIFFUSE));
    return Start(receiver, path.tint, u, hash(index + seed));
}

fn add_lux(thread: u32, part: u32, lux: vec3f) {
    sums[thread] += select(vec4f(0.0), vec4f(luminance(finite(lux))), vec4u(part) == vec4u(0u, 1u, 2u, 3u));
}

@compute @workgroup_size(64)
fn sense_light(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if !is_traced(thread) {
        return;
    }
    let start = start_of(thread);
    let light = lights[round.number];
    let incidence = unshadowed(light, start.receiver.point, 0.0);
    // The shadow is that of a point on the light's disc.
    let on_disc = basis_around(incidence.towards) * vec3f(cos(2.0 * PI * start.u.x), sin(2.0 * PI * start.u.x), 0.0) * (sqrt(start.u.y) * light.size);
    var cone = aim_at(start.receiver, light.position + on_disc, start.bits);
    if light.kind == LIGHT_SUN {
        cone.direction = normalize(incidence.towards + on_disc);
        cone.limit = FAR;
    }
    // Spread evenly, since what passes glass is the share of the cones that do.
    cone.threshold = (f32(thread % 64u) + unit_float(start.bits)) / 64.001;
    let aim = aim_with(cone, incidence.illuminance * saturate(dot(start.receiver.lobe.normal, incidence.towards)));
    add_lux(thread, u32(round.number >= grid.first_sky_light), aim.radiance * share_of_lamp(aim.cone, walk(aim.cone)));
}

// The lamps that `lights` does not hold.
@compute @workgroup_size(64)
fn sense_lamps(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if is_traced(thread) {
        let start = start_of(thread);
        let aim = aim_at_lamp(start.receiver, start.u.x, start.bits, true, 0.0);
        add_lux(thread, 0u, PI * aim.radiance * share_of_lamp(aim.cone, walk(aim.cone)));
    }
}

// It runs before `sense_surroundings`, which moves the paths on.
@compute @workgroup_size(64)
fn sense_emitters(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if is_traced(thread) {
        let start = start_of(thread);
        let aim = aim_at_emitter(start.receiver, start.u, start.bits);
        add_lux(thread, 2u, PI * start.tint * aim.radiance * share_of_emitter(aim.cone, walk(aim.cone)));
    }
}

// These cones go down to the leaves. What is very near passes them on, as it does a pixel's.
@compute @workgroup_size(64)
fn sense_surroundings(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if !is_traced(thread) {
        return;
    }
    let start = start_of(thread);
    let cone = lobe_cone(start.receiver, start.u, start.bits, 0.0);
    let density = lobe_density(start.receiver.lobe, cone.direction);
    let hit = walk(cone);
    let found = lobe_light(cone, hit, density, reading_for(true, false, round.turn, start.bits));
    add_lux(thread, select(2u, 1u, hit.level == MISSED && round.turn == 0u), PI * start.tint * found.radiance);
    paths[thread] = Path(found.next.point, found.next.geometric_normal, found.next.lookout, start.tint * found.tint);
}
