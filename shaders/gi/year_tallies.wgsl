// What a year's paths have found, for one batch of sensors.
//
// Neighbouring sensors see much the same surfaces, so they share the light of those. The surfaces are divided into
// cells. A path is tallied for the cell that it first scatters in, and each sensor keeps how much of each cell it sees.

#include lib/math
#include lib/random

// Tallies are 64-bit fixed point, with this many steps to 1.
const TALLY_ONE = 1048576.0;
// Sights have this many steps to 1, and are rounded at random.
const SIGHT_ONE = 1024.0;
// A row of tallies has the light from each patch, and then the year's mean light by each lot of paths, which tells the
// noise. A cell's also has the sum of its paths' weights, and their number.
const LOT_COLUMNS = SKY_PATCHES;
const WEIGHT_COLUMN = LOT_COLUMNS + YEAR_LOTS;
const COUNT_COLUMN = WEIGHT_COLUMN + 1u;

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
    // Those that a dispatch works on.
    sensor_count: u32,
    cell_count: u32,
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

@bound var<uniform> batch: Batch;
@bound var<uniform> sensors: array<Sensor, YEAR_BATCH>;
// A row for each cell. Then each sensor has one for the light that came straight, and one for scattered light of its own.
@bound var<storage, read_write> tallies: array<atomic<u32>>;
// For each sensor and cell: the weights of its paths that first scattered there, in two halves.
@bound var<storage, read_write> sights: array<atomic<u32>>;

fn direct_row(slot: u32) -> u32 {
    return batch.cell_count + 2u * slot;
}

fn scattered_row(slot: u32) -> u32 {
    return direct_row(slot) + 1u;
}

fn sight_place(slot: u32, cell: u32) -> u32 {
    return 2u * (slot * batch.cell_count + cell);
}

fn add_to_tally(row: u32, column: u32, amount: f32) {
    let place = 2u * (row * YEAR_COLUMNS + column);
    let steps = u32(clamp(amount * TALLY_ONE + 0.5, 0.0, 4e9));
    if atomicAdd(&tallies[place], steps) + steps < steps {
        atomicAdd(&tallies[place + 1u], 1u);
    }
}

fn tally_at(row: u32, column: u32) -> f32 {
    let place = 2u * (row * YEAR_COLUMNS + column);
    return (f32(atomicLoad(&tallies[place])) + 4294967296.0 * f32(atomicLoad(&tallies[place + 1u]))) / TALLY_ONE;
}

fn four_tallies(row: u32, first: u32) -> vec4f {
    return vec4f(tally_at(row, first), tally_at(row, first + 1u), tally_at(row, first + 2u), tally_at(row, first + 3u));
}

// A ray starts x × (its largest coordinate + y) metres above its surface, which clears the rounding there.
const LIFT = vec2f(4e-6, 25.0);

fn lifted(point: vec3f, normal: vec3f) -> vec3f {
    return point + normal * (LIFT.x * (max3(abs(point)) + LIFT.y));
}
