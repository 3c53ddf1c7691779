// The illuminance at points anywhere in space. A sensor has several threads, and each has one path and adds
// to a sum of its own. Paths are rays, and so are their shadows. What they meet has its own material and its own direct
// light, and takes the rest from the octree's probes, unless those are too coarse for it.

#include lib/exact
#include lib/lamps
#include lib/lights

// A path meets this many surfaces before a probe's light may end it.
override LEAST_SURFACES: u32;

struct Round {
    count: u32,
    // Of the run of paths.
    number: u32,
    // How many surfaces the paths have met.
    turn: u32,
    seed: u32,
    // Of each sensor.
    threads: u32,
    // The one that is aimed at.
    light: u32,
    is_in_color: u32,
    // Above 0, a sensor only looks its own way, within a square of this side at unit distance.
    width: f32,
}

struct Sensor {
    point: vec3f,
    seed: u32,
    normal: vec3f,
}

// The surface that a path has reached.
struct Path {
    point: vec3f,
    // Whether it looks further, or has taken its bounced light from a probe.
    goes_on: u32,
    normal: vec3f,
    // The share of the light that arrives there which reaches the sensor.
    tint: vec3f,
}

@bound var<uniform> round: Round;
@bound var<storage> sensors: array<Sensor>;
@bound var<storage, read_write> paths: array<Path>;
// Lux, in colour or by their source: straight from suns and lamps, straight from the sky, and from surfaces.
@bound var<storage, read_write> sums: array<vec4f>;

// A ray starts above its surface, or one that a sensor lies on, by this share of its largest coordinate plus a page's side.
const LIFT = 2e-6;
// A surfel stands for a triangle if their normals agree to this cosine, and its slab is thinner than twice this.
const FAITHFUL = vec2f(0.95, 0.1);

fn lifted(point: vec3f, normal: vec3f) -> vec3f {
    return point + normal * (LIFT * (max3(abs(point)) + f32(1 << grid.page_level)));
}

struct Start {
    receiver: Receiver,
    tint: vec3f,
    goes_on: bool,
    u: vec2f,
    bits: u32,
}

// Its tint is zero if the thread has no path.
fn start_of(thread: u32) -> Start {
    let sensor = sensors[min(thread / round.threads, round.count - 1u)];
    let index = round.threads * round.number + thread % round.threads;
    let seed = hash(sensor.seed + hash(round.seed + round.turn));
    var path = Path(sensor.point, 1u, sensor.normal, vec3f(1.0));
    var u = sobol(index, seed);
    if round.turn > 0u {
        path = paths[thread];
        u = sobol(shuffle(index, seed), seed);
    }
    let receiver = Receiver(lifted(path.point, path.normal), path.normal, path.normal, Lobe(path.normal, path.normal, DIFFUSE));
    return Start(receiver, path.tint * f32(thread < round.threads * round.count), path.goes_on != 0u, u, hash(index + seed));
}

fn add_lux(thread: u32, part: u32, lux: vec3f) {
    let by_source = luminance(finite(lux)) * vec3f(vec3u(select(part, 2u, round.turn > 0u)) == vec3u(0u, 1u, 2u));
    sums[thread] += vec4f(select(by_source, finite(lux), round.is_in_color != 0u), 0.0);
}

fn looks_ahead() -> bool {
    return round.width > 0.0 && round.turn == 0u;
}

// The share of a light that reaches a cone's origin. The ray ends just short of it: see `FLUSH`.
fn reaching(cone: Cone) -> vec3f {
    return passed_along(Ray(cone.origin, cone.direction, cone.limit * (1.0 - FLUSH), 0.0));
}

fn facing_illuminance(index: u32, receiver: Receiver) -> vec3f {
    let incidence = unshadowed(lights[index], receiver.point, 0.0);
    return incidence.illuminance * saturate(dot(receiver.lobe.normal, incidence.towards));
}

// With the shadow of a point on the light's disc.
fn illuminance_from(index: u32, receiver: Receiver, u: vec2f) -> vec3f {
    let light = lights[index];
    let towards = unshadowed(light, receiver.point, 0.0).towards;
    let on_disc = basis_around(towards) * vec3f(cos(2.0 * PI * u.x), sin(2.0 * PI * u.x), 0.0) * (sqrt(u.y) * light.size);
    var cone = aim_at(receiver, light.position + on_disc, 0u);
    if light.kind == LIGHT_SUN {
        cone.direction = normalize(towards + on_disc);
        cone.limit = FAR;
    }
    let aim = aim_with(cone, facing_illuminance(index, receiver));
    return aim.radiance * reaching(aim.cone);
}

// One light, on the sensor itself.
@compute @workgroup_size(64)
fn sense_light(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    let start = start_of(thread);
    if max3(start.tint) > 0.0 {
        add_lux(thread, u32(round.light >= grid.first_sky_light), illuminance_from(round.light, start.receiver, start.u));
    }
}

// One of the lights, picked by what it would bring, on a surface that a path has reached.
@compute @workgroup_size(64)
fn sense_some_light(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    let start = start_of(thread);
    if max3(start.tint) == 0.0 {
        return;
    }
    // A reservoir of one (Chao 1982). Where lamps are sampled, a probe already holds the light of all of them.
    var picked = 0u;
    var weights = vec2f(0.0);
    for (var light = 0u; light < grid.light_count; light++) {
        let counts = start.goes_on || grid.lamp_slots == 0u || lights[light].kind == LIGHT_SUN;
        let weight = luminance(facing_illuminance(light, start.receiver)) * f32(counts);
        weights.y += weight;
        if unit_float(hash(start.bits + light)) * weights.y < weight {
            picked = light;
            weights.x = weight;
        }
    }
    if weights.x > 0.0 {
        add_lux(thread, 2u, start.tint * illuminance_from(picked, start.receiver, start.u) * (weights.y / weights.x));
    }
}

// The lamps that `lights` does not hold.
@compute @workgroup_size(64)
fn sense_lamps(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    let start = start_of(thread);
    if max3(start.tint) > 0.0 && start.goes_on {
        let aim = aim_at_lamp(start.receiver, start.u.x, start.bits, true, 0.0);
        add_lux(thread, 0u, PI * start.tint * aim.radiance * reaching(aim.cone));
    }
}

// It runs before `sense_surroundings`, which moves the paths on.
@compute @workgroup_size(64)
fn sense_emitters(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    let start = start_of(thread);
    if max3(start.tint) > 0.0 && start.goes_on {
        let aim = aim_at_emitter(start.receiver, start.u, start.bits);
        add_lux(thread, 2u, PI * start.tint * aim.radiance * share_of_emitter(aim.cone, trace_thin(aim.cone, 0.0)));
    }
}

// Whether a hit is far enough, and its surfel enough like its triangle, for the light of its probe to stand for its own.
fn suits_probe(hit: Hit) -> bool {
    let slab = unpack_contour(hit.contour, vec3f(0.0), 1.0);
    let is_alike = abs(dot(normalize(slab.normal), hit.normal)) > FAITHFUL.x && slab.half < FAITHFUL.y && contour_opacity(hit.contour) == 1.0;
    return is_alike && !hit.is_buried && hit.distance > PROBE_DISTANCE * grid.probe_size * hit.leaf_size;
}

@compute @workgroup_size(64)
fn sense_surroundings(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    let start = start_of(thread);
    var next = Path();
    if max3(start.tint) > 0.0 && start.goes_on {
        let cone = lobe_cone(start.receiver, start.u, start.bits, 0.0);
        let ahead = normalize(basis_around(start.receiver.lobe.normal) * vec3f((start.u - 0.5) * round.width, 1.0));
        let ray = Ray(cone.origin, select(cone.direction, ahead, looks_ahead()), cone.limit, 0.0);
        let stop = follow(ray, cone.threshold, vec4f(0.0));
        if stop.crossing.instance == 0u {
            add_lux(thread, 1u, PI * start.tint * stop.tint * sky_for_cones(ray.direction));
        } else {
            next = reach_surface(thread, start, ray, stop);
        }
    }
    if thread < round.threads * round.count {
        paths[thread] = next;
    }
}

// Adds what the surface gives off, and its probe's light if that will do.
fn reach_surface(thread: u32, start: Start, ray: Ray, stop: Stop) -> Path {
    let hit = hit_of(ray, stop);
    let matte = matte_of(meeting_at(stop.crossing, ray.direction));
    // The aimed rays have the octree's emitters, so those decide what is left to this one.
    let stored = own_light(hit.index, shows_back(hit, ray.direction), textureLoad(faces, array_texel(hit.index), 0), true, UNREFLECTED).emitted;
    let other = emitter_density(stored, normalize(contour_normal(hit.contour)), ray.direction, hit.distance / hit.leaf_size) * f32(!hit.is_buried && !looks_ahead());
    let density = lobe_density(start.receiver.lobe, ray.direction);
    let tint = start.tint * stop.tint;
    add_lux(thread, 2u, PI * tint * matte.emission * (density / (density + other + TINY)));

    // A translucent surface sends on the light of one side or the other.
    let chance = max3(matte.translucency) / (max3(matte.translucency) + max3(matte.albedo) + TINY);
    let is_through = unit_float(hash(start.bits + 7u)) < chance;
    let bounce = reading_for(true, false, round.turn, 0u).bounce;
    let albedo = select(matte.albedo / (1.0 - chance), matte.translucency / chance, is_through) * f32(bounce != UNREFLECTED);
    let point = ray.origin + ray.direction * hit.distance;
    let goes_on = round.turn + 1u < LEAST_SURFACES + SPARE_SURFACES && (round.turn + 1u < LEAST_SURFACES || !suits_probe(hit));
    let next = Path(point, u32(goes_on), select(stop.normal, -stop.normal, is_through), finite(tint * albedo));
    if next.goes_on == 0u {
        add_lux(thread, 2u, next.tint * stored_illuminance(point, next.normal, bounce, vec2f(0.0)));
    }
    return next;
}
