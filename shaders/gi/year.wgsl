// From a year's tallies to its hours. A sensor's daylight coefficients, times each hour's sky, give the hour's light. The
// sun has a ray of its own in each hour, and only what surfaces scatter of it comes by the patches.

#include gi/year_tallies
#include raster/meetings

const PATCH_GROUPS = SKY_PATCHES / 4u;

struct Hour {
    towards_sun: vec3f,
    // Negative while the sun is down.
    sun_lux: f32,
    // The patches around the sun, and the luminance that it adds to each.
    sun_patches: array<u32, SUN_PATCHES>,
    sun_luminances: array<f32, SUN_PATCHES>,
}

// Of a sensor's mean light through the year, in any unit.
struct Judgement {
    light: f32,
    // Its standard error.
    noise: f32,
    // The square of the light, over the number of paths that it is as good as the mean of.
    squares: f32,
}

// A sensor's sights are worked on in strips, by a thread each.
struct Strip {
    // The cells that it sees and that paths have gone on from, and its sights of all cells and of those.
    count: u32,
    whole: f32,
    known: f32,
}

// What a sensor gets from the cells of one strip, for each of its paths.
struct Takings {
    lots: mat4x4f,
    halves: vec2f,
    squares: f32,
}

var<workgroup> takings: array<Takings, YEAR_STRIPS>;

@bound var<storage> path_counts: array<u32>;
@bound var<storage, read_write> judgements: array<Judgement>;
@bound var<storage, read_write> strips: array<Strip>;
// For each sensor, those of all light, and then those of the scattered light.
@bound var<storage, read_write> coefficients: array<vec4f>;
@bound var<storage> hours: array<Hour>;
// For each group of four patches, their luminances in each hour.
@bound var<storage> luminances: array<vec4f>;
// For each sensor and hour: the lux, and those straight from the sun, which are negative if it is hidden.
@bound var<storage, read_write> results: array<vec2f>;

// The two halves of a sensor's sight of a cell, summed over its paths.
fn sight_at(slot: u32, cell: u32) -> vec2f {
    let place = sight_place(slot, cell);
    return vec2f(vec2u(atomicLoad(&sights[place]), atomicLoad(&sights[place + 1u]))) / SIGHT_ONE;
}

fn lots_of(row: u32) -> mat4x4f {
    return mat4x4f(four_tallies(row, LOT_COLUMNS), four_tallies(row, LOT_COLUMNS + 4u), four_tallies(row, LOT_COLUMNS + 8u), four_tallies(row, LOT_COLUMNS + 12u));
}

fn sum_of(lots: mat4x4f) -> f32 {
    return dot(lots * vec4f(1.0), vec4f(1.0));
}

fn strip_start(strip: u32) -> u32 {
    return strip * (batch.cell_count / YEAR_STRIPS);
}

fn takings_of(slot: u32, strip: u32) -> Takings {
    var sum = Takings();
    for (var cell = strip_start(strip); cell < strip_start(strip + 1u); cell++) {
        let sight = sight_at(slot, cell) / f32(path_counts[slot]);
        if sight.x + sight.y > 0.0 && tally_at(cell, WEIGHT_COLUMN) > 0.0 {
            let found = lots_of(cell) * (1.0 / tally_at(cell, WEIGHT_COLUMN));
            let light = sight * sum_of(found);
            sum.lots += found * (sight.x + sight.y);
            sum.halves += light;
            sum.squares += (light.x + light.y) * (light.x + light.y) / tally_at(cell, COUNT_COLUMN);
        }
    }
    return sum;
}

// A workgroup takes one sensor.
@compute @workgroup_size(YEAR_STRIPS)
fn judge(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = min(group_index(group), batch.sensor_count - 1u);
    takings[thread] = takings_of(slot, thread);
    workgroupBarrier();
    if thread != 0u {
        return;
    }
    let paths = f32(path_counts[slot]);
    var lots = lots_of(scattered_row(slot)) * (1.0 / paths);
    let own = sum_of(lots);
    var halves = vec2f(0.0);
    var squares = 0.0;
    for (var strip = 0u; strip < YEAR_STRIPS; strip++) {
        lots += takings[strip].lots;
        halves += takings[strip].halves;
        squares += takings[strip].squares;
    }
    squares += own * sum_of(lots) * f32(YEAR_THINNING) / paths;
    lots += lots_of(direct_row(slot)) * (1.0 / paths);
    let light = sum_of(lots);
    // The lots differ by the noise of the cells' light, and the halves by that of the sensor's sights.
    var variance = (halves.x - halves.y) * (halves.x - halves.y);
    for (var column = 0u; column < 4u; column++) {
        let apart = lots[column] - light / f32(YEAR_LOTS);
        variance += dot(apart, apart) * f32(YEAR_LOTS) / f32(YEAR_LOTS - 1u);
    }
    judgements[slot] = Judgement(light, sqrt(variance), squares);
}

// Moves the cells that a sensor sees to the front of each strip of its sights: each one's number, and the bits of what its
// tallies count for.
@compute @workgroup_size(64)
fn list_sights(@builtin(global_invocation_id) id: vec3u) {
    let slot = thread_index(id) / YEAR_STRIPS;
    if slot >= batch.sensor_count {
        return;
    }
    let first = strip_start(thread_index(id) % YEAR_STRIPS);
    var strip = Strip();
    for (var cell = first; cell < first + strip_start(1u); cell++) {
        let sight = dot(sight_at(slot, cell), vec2f(1.0));
        strip.whole += sight;
        if sight > 0.0 && tally_at(cell, WEIGHT_COLUMN) > 0.0 {
            let place = sight_place(slot, first + strip.count);
            atomicStore(&sights[place], cell);
            atomicStore(&sights[place + 1u], bitcast<u32>(sight / tally_at(cell, WEIGHT_COLUMN)));
            strip.known += sight;
            strip.count++;
        }
    }
    strips[thread_index(id)] = strip;
}

@compute @workgroup_size(64)
fn find_coefficients(@builtin(global_invocation_id) id: vec3u) {
    let slot = thread_index(id) / PATCH_GROUPS;
    if slot >= batch.sensor_count {
        return;
    }
    let first = 4u * (thread_index(id) % PATCH_GROUPS);
    var from_cells = vec4f(0.0);
    var sums = vec2f(0.0);
    for (var number = 0u; number < YEAR_STRIPS; number++) {
        let strip = strips[slot * YEAR_STRIPS + number];
        sums += vec2f(strip.whole, strip.known);
        for (var listed = 0u; listed < strip.count; listed++) {
            let place = sight_place(slot, strip_start(number) + listed);
            from_cells += four_tallies(atomicLoad(&sights[place]), first) * bitcast<f32>(atomicLoad(&sights[place + 1u]));
        }
    }
    // The few cells that no path has gone on from are taken to be like the rest.
    let scattered = four_tallies(scattered_row(slot), first) + from_cells * (sums.x / max(sums.y, TINY));
    let group = thread_index(id) + slot * PATCH_GROUPS;
    let scale = PI / f32(path_counts[slot]);
    coefficients[group] = (four_tallies(direct_row(slot), first) + scattered) * scale;
    coefficients[group + PATCH_GROUPS] = scattered * scale;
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
