// A year's paths. They find each sensor's daylight coefficients: the lux that it gets from a luminance of 1 in each
// patch of the sky.

#include gi/year_cells
#include lib/pane

// A path ends after so many rays. Russian roulette has ended nearly all long before.
const MOST_RAYS = 256u;
// A path that has less than this share of its first light is either ended or raised to it.
const ROULETTE = 0.2;
// A branch splits into so many at its first surface.
const FORKS = 4u;
// Metal and glass reflect as mirrors up to the first roughness, and as matte surfaces from the second.
const MIRROR_ROUGHNESSES = vec2f(0.15, 0.45);

struct Sky {
    // As in `daylight::patches`.
    ring_starts: array<vec4u, 4>,
    // The year's mean luminance of each patch, and then the same with the sun spread over them.
    means: array<vec4f, SKY_PATCHES / 2u>,
}

@bound var<uniform> sky: Sky;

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

fn tally(row: u32, path: u32, sky_patch: u32, is_scattered: bool, light: vec3f) {
    let share = luminance(finite(light));
    let kind = select(0u, SKY_PATCHES, is_scattered) + sky_patch;
    add_to_tally(row, sky_patch, share);
    add_to_tally(row, LOT_COLUMNS + path / YEAR_RUN % YEAR_LOTS, share * sky.means[kind / 4u][kind % 4u]);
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
    let matte = matte_of(meeting);
    let stopped = 1.0 - dot(passes, vec3f(1.0 / 3.0));
    let shine = max((*given).metallic, (*given).transmission) * (1.0 - smoothstep(MIRROR_ROUGHNESSES.x, MIRROR_ROUGHNESSES.y, (*given).roughness));
    return Split(passes, matte.albedo * (stopped * shine), matte.translucency * stopped, matte.albedo * (stopped * (1.0 - shine)));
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

fn note_sight(sensor: Sensor, path: u32, cell: u32, weight: f32, goes_on: bool) {
    if cell != NO_CELL {
        let half = path / (YEAR_RUN * YEAR_LOTS * YEAR_THINNING / 2u) % 2u;
        atomicAdd(&sights[sight_place(sensor.slot, cell) + half], u32(weight * SIGHT_ONE + unit_float(hash(path + cell))));
        if goes_on {
            add_to_tally(cell, WEIGHT_COLUMN, weight);
            add_to_tally(cell, COUNT_COLUMN, 1.0);
        }
    }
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
    // Whole runs go on from their first station, so that neighbouring threads have like work.
    let goes_on = path / (YEAR_RUN * YEAR_LOTS) % YEAR_THINNING == 0u;
    // Where scattered light is tallied, and times what. Both are chosen at the first station.
    var row = 0u;
    var gain = 1.0;
    var is_first = true;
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
            if trunk.bounces == 0u {
                row = scattered_row(sensor.slot);
                gain = 1.0;
                is_first = true;
            }
            if max3(leg.light) <= 0.0 {
                continue;
            }
        }
        leg.crossing = next_crossing(Ray(leg.origin, leg.direction, FAR, 0.0), leg.crossing, false);
        if leg.crossing.instance == 0u {
            tally(select(direct_row(sensor.slot), row, leg.bounces > 0u), path, patch_towards(leg.direction), leg.bounces > 0u, leg.light * gain);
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
            if is_first {
                let cell = cell_at(sensor, point, meeting.normal, normal);
                note_sight(sensor, path, cell, luminance(finite(station.light)), goes_on);
                row = select(cell, row, cell == NO_CELL);
                gain = select(1.0, f32(YEAR_THINNING), cell == NO_CELL);
                is_first = false;
                if !goes_on {
                    continue;
                }
            }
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
