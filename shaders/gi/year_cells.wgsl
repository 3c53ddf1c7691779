// Which sensors of a year share the light of which surfaces.
//
// Each sensor has a leader: the first of its batch that it can see. A cell holds only points that its leader can see too,
// so no cell joins the two sides of a wall.

#include gi/year_tallies
#include raster/meetings

// A cell is from this share of its distance wide to twice that. Wider ones would smear what one sensor sees onto another.
const CELL_ANGLE = 0.18;
// A cell that finds no free place among so many goes unshared.
const MOST_ATTEMPTS = 16u;
const NO_CELL = 0xffffffffu;

// For each sensor, its leader's point and slot.
@bound var<storage, read_write> leaders: array<vec4f>;
// A hash table of the cells. It holds a second hash of each, or 0.
@bound var<storage, read_write> cell_keys: array<atomic<u32>>;

fn ray_between(start: vec3f, end: vec3f) -> Ray {
    return Ray(start, normalize_or(end - start, vec3f(0.0, 1.0, 0.0)), distance(start, end), 0.0);
}

// A workgroup takes one sensor.
var<workgroup> first_seen: atomic<u32>;

@compute @workgroup_size(64)
fn find_leaders(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = min(group_index(group), batch.sensor_count - 1u);
    if thread == 0u {
        atomicStore(&first_seen, slot);
    }
    workgroupBarrier();
    let point = lifted(sensors[slot].point, sensors[slot].normal);
    for (var other = thread; other < atomicLoad(&first_seen); other += 64u) {
        if next_crossing(ray_between(point, lifted(sensors[other].point, sensors[other].normal)), Crossing(), true).instance == 0u {
            atomicMin(&first_seen, other);
        }
    }
    workgroupBarrier();
    if thread == 0u {
        let leader = sensors[atomicLoad(&first_seen)];
        leaders[slot] = vec4f(lifted(leader.point, leader.normal), f32(leader.slot));
    }
}

fn hash_of(words: vec3i, seed: u32) -> u32 {
    let bits = bitcast<vec3u>(words);
    return hash(bits.x + hash(bits.y + hash(bits.z + hash(seed))));
}

// The cell of a point that a sensor sees from the side `facing`, and whose light comes from the side `normal`.
fn cell_at(sensor: Sensor, point: vec3f, facing: vec3f, normal: vec3f) -> u32 {
    let leader = leaders[sensor.slot];
    if dot(leader.xyz - point, facing) <= 0.0 || max3(passed_along(ray_between(lifted(point, facing), leader.xyz))) <= 0.0 {
        return NO_CELL;
    }
    let level = ceil(log2(max(CELL_ANGLE * distance(point, sensor.point), 1e-6)));
    // Walls often stand at round numbers, where rounding would deal their points to two cells.
    let place = vec3i(floor(point * exp2(-level) + 0.382));
    let kind = hash_of(vec3i(round(1.4 * normal)), u32(leader.w) + YEAR_BATCH * u32(level + 32.0));
    let key = hash_of(place, kind) | 1u;
    let first = hash_of(place.zxy, ~kind);
    for (var attempt = 0u; attempt < MOST_ATTEMPTS;) {
        let cell = (first + attempt) % batch.cell_count;
        let found = atomicCompareExchangeWeak(&cell_keys[cell], 0u, key);
        if found.exchanged || found.old_value == key {
            return cell;
        }
        attempt += u32(found.old_value != 0u);
    }
    return NO_CELL;
}
