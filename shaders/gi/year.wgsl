// A year's daylight. Paths from each sensor find its daylight coefficients: the lux that it gets from a luminance
// of 1 in each patch of the sky. These, times each hour's sky, give the hour's light. The sun has a ray of its own
// in each hour, and only what surfaces scatter of it comes by the patches.

#include lib/math
#include lib/pane
#include lib/random
#include raster/meetings

const PATCH_GROUPS = SKY_PATCHES / 4u;
// A path ends after so many rays. Russian roulette has ended nearly all long before.
const MOST_RAYS = 256u;
// A path that has less than this share of its first light is either ended or raised to it.
const ROULETTE = 0.2;
// A branch splits into so many at its first surface.
const FORKS = 4u;
// Tallies count in these steps, and have 64 bits.
const TALLY_ONE = 1048576.0;
// A ray starts this share of its coordinates, and of so many metres, from its surface.
const LIFT = vec2f(4e-6, 25.0);
// Metal and glass reflect as mirrors up to the first roughness, and as matte surfaces from the second.
const MIRROR_ROUGHNESSES = vec2f(0.15, 0.45);

struct Sky {
    // As in `daylight::patches`.
    ring_starts: array<vec4u, 4>,
    // The year's mean luminance of each patch, and then the same with the sun spread over them.
    means: array<vec4f, 2u * PATCH_GROUPS>,
}

// A rectangle around the glazing of one wall.
struct Window {
    corner: vec3f,
    // The chance that it is aimed at, and that over its area.
    chance: f32,
    first_edge: vec3f,
    density: f32,
    second_edge: vec3f,
}

struct Batch {
    windows: array<Window, YEAR_WINDOWS>,
    window_count: u32,
    sensor_count: u32,
    hour_count: u32,
    // Those that each sensor gets in this dispatch.
    first_path: u32,
    path_count: u32,
    bounces: u32,
    seed: u32,
}

struct Sensor {
    point: vec3f,
    // Its place in the batch.
    slot: u32,
    normal: vec3f,
    // Its place in the study, which chooses its paths.
    number: u32,
}

struct Hour {
    towards_sun: vec3f,
    // Negative while the sun is down.
    sun_lux: f32,
    // The patches around the sun, and the luminance that it adds to each.
    sun_patches: array<u32, SUN_PATCHES>,
    sun_luminances: array<f32, SUN_PATCHES>,
}

@bound var<uniform> sky: Sky;
@bound var<uniform> batch: Batch;
@bound var<uniform> sensors: array<Sensor, YEAR_BATCH>;
// For each sensor and patch, the light that came straight, and then that which was scattered.
@bound var<storage, read_write> tallies: array<atomic<u32>>;
// For each sensor, the year's mean light by each of its lots of paths. They tell its noise.
@bound var<storage, read_write> lots: array<atomic<u32>>;
@bound var<storage> path_counts: array<u32>;
// For each sensor, those of all light, and then those of the scattered light.
@bound var<storage, read_write> coefficients: array<vec4f>;
@bound var<storage> hours: array<Hour>;
// For each group of four patches, their luminances in each hour.
@bound var<storage> luminances: array<vec4f>;
// For each sensor and hour: the lux, and those straight from the sun, which are negative if it is hidden.
@bound var<storage, read_write> results: array<vec2f>;

fn ring_start(ring: u32) -> u32 {
    return sky.ring_starts[ring / 4u][ring % 4u];
}

fn patch_towards(direction: vec3f) -> u32 {
    if direction.y <= 0.0 {
        return ring_start(SKY_RINGS);
    }
    let ring = min(u32(asin(min(direction.y, 1.0)) * (2.0 / PI) * f32(SKY_RINGS)), SKY_RINGS - 1u);
    let count = ring_start(ring + 1u) - ring_start(ring);
    let turn = atan2(direction.z, select(direction.x, 1.0, all(direction.xz == vec2f(0.0)))) / (2.0 * PI) + 1.0;
    return ring_start(ring) + u32(turn * f32(count)) % count;
}

fn steps_of(amount: f32) -> u32 {
    return u32(clamp(amount * TALLY_ONE + 0.5, 0.0, 4e9));
}

fn tally(sensor: Sensor, path: u32, sky_patch: u32, is_scattered: bool, light: vec3f) {
    let share = luminance(finite(light));
    let kind = select(0u, SKY_PATCHES, is_scattered) + sky_patch;
    let place = 2u * (2u * SKY_PATCHES * sensor.slot + kind);
    let steps = steps_of(share);
    if atomicAdd(&tallies[place], steps) + steps < steps {
        atomicAdd(&tallies[place + 1u], 1u);
    }
    let lot = 2u * (YEAR_LOTS * sensor.slot + path / YEAR_RUN % YEAR_LOTS);
    let mean = steps_of(share * sky.means[kind / 4u][kind % 4u]);
    if atomicAdd(&lots[lot], mean) + mean < mean {
        atomicAdd(&lots[lot + 1u], 1u);
    }
}

fn window_point(u: vec2f) -> vec3f {
    var left = u.x;
    var number = 0u;
    while number + 1u < batch.window_count && left >= batch.windows[number].chance {
        left -= batch.windows[number].chance;
        number++;
    }
    let window = batch.windows[number];
    return window.corner + window.first_edge * saturate(left / window.chance) + window.second_edge * u.y;
}

// The density with which aiming at the windows draws a direction.
fn aimed_density(origin: vec3f, direction: vec3f) -> f32 {
    var density = 0.0;
    for (var number = 0u; number < batch.window_count; number++) {
        let window = batch.windows[number];
        let normal = normalize(cross(window.first_edge, window.second_edge));
        let facing = dot(normal, direction);
        let reach = dot(normal, window.corner - origin) / select(facing, 1.0, facing == 0.0);
        let offset = origin + reach * direction - window.corner;
        let place = vec2f(dot(offset, window.first_edge), dot(offset, window.second_edge));
        let size = vec2f(dot(window.first_edge, window.first_edge), dot(window.second_edge, window.second_edge));
        if facing != 0.0 && reach > 0.0 && all(place >= vec2f(0.0)) && all(place <= size) {
            density += window.density * reach * reach / abs(facing);
        }
    }
    return density;
}

fn lifted(point: vec3f, normal: vec3f) -> vec3f {
    return point + normal * (LIFT.x * (max3(abs(point)) + LIFT.y));
}

// The shares of a ray's light that a surface sends each way.
struct Split {
    passes: vec3f,
    mirrors: vec3f,
    translucent: vec3f,
    scatters: vec3f,
}

fn split_at(meeting: Meeting) -> Split {
    let given = &materials[meeting.material];
    if material_is(meeting.material, MATERIAL_PANE) {
        let pane = slab((*given).base_color.rgb, abs(meeting.cosine));
        return Split(pane.passes, pane.reflects, vec3f(0.0), vec3f(0.0));
    }
    var passes = vec3f(0.0);
    if !meeting.is_opaque {
        passes = transmittance_of(meeting.material, sharp_color(meeting.material, meeting.uvs, meeting.color), meeting.cosine);
    }
    let look = look_of(meeting);
    let stopped = 1.0 - dot(passes, vec3f(1.0 / 3.0));
    let shine = max((*given).metallic, (*given).transmission) * (1.0 - smoothstep(MIRROR_ROUGHNESSES.x, MIRROR_ROUGHNESSES.y, (*given).roughness));
    return Split(passes, look.albedo * (stopped * shine), look.translucency * stopped, look.albedo * (stopped * (1.0 - shine)));
}

// A sensor, or a place where a path has scattered.
struct Station {
    point: vec3f,
    normal: vec3f,
    light: vec3f,
    bounces: u32,
}

// A straight line, through any glass.
struct Leg {
    origin: vec3f,
    direction: vec3f,
    // The last surface that it has passed.
    crossing: Crossing,
    light: vec3f,
    bounces: u32,
}

fn draw(path: u32, seed: u32, dimension: u32) -> vec2f {
    let own = hash(seed + dimension);
    return sobol(shuffle(path, own), hash(own));
}

fn cosine_leg(station: Station, u: vec2f) -> Leg {
    let around = vec2f(cos(2.0 * PI * u.y), sin(2.0 * PI * u.y)) * sqrt(u.x);
    let direction = basis_around(station.normal) * vec3f(around, sqrt(1.0 - u.x));
    return Leg(station.point, direction, Crossing(), station.light, station.bounces);
}

// One of the two legs of a station on the trunk. They share its light by the balance heuristic.
fn trunk_leg(station: Station, u: vec2f, is_aimed: bool) -> Leg {
    var leg = cosine_leg(station, u);
    if is_aimed {
        leg.direction = normalize_or(window_point(u) - station.point, -station.normal);
    }
    let cosine = max(dot(station.normal, leg.direction), 0.0) / PI;
    let aimed = aimed_density(station.point, leg.direction);
    leg.light *= cosine / max(cosine + aimed, TINY) * f32(aimed > 0.0 || !is_aimed);
    return leg;
}

// A path's trunk scatters by the cosine, and each of its stations also sends a branch at the windows. A branch finds the
// sky, or the sunlit blinds, sills and ground that the trunk seldom meets. One loop casts all, so threads stay together.
@compute @workgroup_size(64)
fn trace_paths(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if thread >= batch.sensor_count * batch.path_count {
        return;
    }
    let sensor = sensors[thread / batch.path_count];
    let path = batch.first_path + thread % batch.path_count;
    let seed = hash(sensor.number + hash(batch.seed));
    var bits = hash(path + seed);
    var trunk = Station(lifted(sensor.point, sensor.normal), sensor.normal, vec3f(1.0), 0u);
    // The trunk's legs that are still to be cast, of which the aimed one is the first.
    var trunk_legs = 1u + u32(batch.window_count > 0u);
    var fork = Station();
    var fork_legs = 0u;
    var has_forked = false;
    var least = ROULETTE;
    // It has no light once it has ended.
    var leg = Leg();
    for (var rays = 0u; rays < MOST_RAYS; rays++) {
        if max3(leg.light) <= 0.0 && fork_legs > 0u {
            fork_legs--;
            leg = cosine_leg(fork, draw(FORKS * path + fork_legs, seed, 3u * trunk.bounces + 2u));
        } else if max3(leg.light) <= 0.0 {
            if trunk_legs == 0u {
                return;
            }
            trunk_legs--;
            leg = trunk_leg(trunk, draw(path, seed, 3u * trunk.bounces + trunk_legs), trunk_legs > 0u);
            least = ROULETTE * select(1.0, max3(leg.light), trunk_legs > 0u);
            has_forked = false;
            if max3(leg.light) <= 0.0 {
                continue;
            }
        }
        leg.crossing = next_crossing(Ray(leg.origin, leg.direction, FAR, 0.0), leg.crossing, false);
        if leg.crossing.instance == 0u {
            tally(sensor, path, patch_towards(leg.direction), leg.bounces > 0u, leg.light);
            leg.light = vec3f(0.0);
            continue;
        }

        let meeting = meeting_at(leg.crossing, leg.direction);
        let split = split_at(meeting);
        let may_scatter = f32(leg.bounces < batch.bounces);
        let chances = vec4f(max3(split.passes), vec3f(max3(split.mirrors), max3(split.translucent), max3(split.scatters)) * may_scatter);
        let whole = dot(chances, vec4f(1.0));
        let survival = max(min(whole * max3(leg.light) / least, 1.0), TINY);
        bits = hash(bits + 1u);
        let choice = unit_float(bits) / survival * whole;
        leg.light *= select(0.0, whole / survival, choice < whole);
        let point = leg.origin + leg.crossing.distance * leg.direction;
        if choice < chances.x {
            leg.light *= split.passes / chances.x;
        } else if choice < chances.x + chances.y {
            let light = leg.light * split.mirrors / chances.y;
            leg = Leg(lifted(point, meeting.normal), reflect(leg.direction, meeting.normal), Crossing(), light, leg.bounces + 1u);
        } else if choice < whole {
            let goes_through = choice < chances.x + chances.y + chances.z;
            let normal = select(meeting.normal, -meeting.normal, goes_through);
            let color = select(split.scatters, split.translucent, goes_through);
            let station = Station(lifted(point, normal), normal, leg.light * color / max(max3(color), TINY), leg.bounces + 1u);
            leg.light = vec3f(0.0);
            if trunk_legs == 0u {
                trunk = station;
                trunk_legs = 1u + u32(batch.window_count > 0u);
            } else if !has_forked {
                fork = Station(station.point, normal, station.light / f32(FORKS), station.bounces);
                fork_legs = FORKS;
                has_forked = true;
            } else {
                leg = cosine_leg(station, unit_pair(hash(bits + seed)));
            }
        }
    }
}

// Reads a tally, and empties it for the next batch.
fn take_tally(place: u32) -> f32 {
    let low = atomicExchange(&tallies[2u * place], 0u);
    return (f32(low) + 4294967296.0 * f32(atomicExchange(&tallies[2u * place + 1u], 0u))) / TALLY_ONE;
}

fn take_tallies(group: u32) -> vec4f {
    return vec4f(take_tally(4u * group), take_tally(4u * group + 1u), take_tally(4u * group + 2u), take_tally(4u * group + 3u));
}

@compute @workgroup_size(64)
fn find_coefficients(@builtin(global_invocation_id) id: vec3u) {
    let slot = thread_index(id) / PATCH_GROUPS;
    if slot < batch.sensor_count {
        let group = thread_index(id) + slot * PATCH_GROUPS;
        let scale = PI / f32(path_counts[slot]);
        let scattered = take_tallies(group + PATCH_GROUPS) * scale;
        coefficients[group] = take_tallies(group) * scale + scattered;
        coefficients[group + PATCH_GROUPS] = scattered;
    }
}

@compute @workgroup_size(64)
fn trace_suns(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if thread >= batch.sensor_count * batch.hour_count {
        return;
    }
    let sensor = sensors[thread / batch.hour_count];
    let hour = &hours[thread % batch.hour_count];
    let cosine = dot(sensor.normal, (*hour).towards_sun);
    var passes = 0.0;
    if cosine > 0.0 && (*hour).sun_lux >= 0.0 {
        passes = luminance(passed_along(Ray(lifted(sensor.point, sensor.normal), (*hour).towards_sun, FAR, 0.0)));
    }
    results[thread] = vec2f(0.0, select(-1.0, (*hour).sun_lux * cosine * passes, passes > 0.0));
}

@compute @workgroup_size(64)
fn light_hours(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if thread >= batch.sensor_count * batch.hour_count {
        return;
    }
    let first = 2u * PATCH_GROUPS * (thread / batch.hour_count);
    let number = thread % batch.hour_count;
    var lux = max(results[thread].y, 0.0);
    for (var group = 0u; group < PATCH_GROUPS; group++) {
        lux += dot(coefficients[first + group], luminances[group * batch.hour_count + number]);
    }
    for (var near = 0u; near < SUN_PATCHES; near++) {
        let sky_patch = hours[number].sun_patches[near];
        lux += coefficients[first + PATCH_GROUPS + sky_patch / 4u][sky_patch % 4u] * hours[number].sun_luminances[near];
    }
    results[thread].x = lux;
}
