// Tests pieces against their view and its depth pyramid, and lists the runs of those that pass. A workgroup takes
// one task, and a thread one piece of its block.

#include raster/heap
#include raster/views

struct Task {
    block: u32,
    view: u32,
    // The tasks of one list are consecutive.
    list: u32,
    // Whether it has an early phase.
    is_early: u32,
}

// One phase, over all tasks.
struct Sweep {
    task_count: u32,
    is_late: u32,
    // Where this phase's lists and sums start in `lists`.
    first_list: u32,
    first_sum: u32,
    // Whether `seen` is kept.
    remembers: u32,
}

@bound var<uniform> sweep: Sweep;
@bound var<storage> tasks: array<Task>;
// LIST_WORDS for each list, and then the runs of each SUMMED_TASKS tasks.
@bound var<storage, read_write> lists: array<atomic<u32>>;
@bound var<storage> pyramids: array<f32>;
// By block, a bit for each piece that showed in the last frame.
@bound var<storage, read_write> seen: array<vec2u>;
// By task, a bit for each piece that has passed, and then the runs of those.
@bound var<storage, read_write> next_verdicts: array<vec4u>;
@bound var<storage> verdicts: array<vec4u>;
// The identity of a run's first triangle, and its view.
@bound var<storage, read_write> runs: array<vec2u>;

// Rasterizers snap corners to a sixteenth of a pixel or finer.
const SNAP = 1.0 / 16.0;
// Covers the rounding of coordinates and of depth, as a share of them.
const ROUNDING = 1e-5;
// What spans this share of the picture's height is drawn early whatever the last frame showed, so
// that there are occluders after a cut.
const OCCLUDER_SHARE = 0.25;
// With no last frame, so is what hides much for its cost: its box has this many pixels for each triangle.
const OCCLUDER_PIXELS = 8.0;
// A box that touches more texels than this, along a side of the pyramid's top, is taken to show.
const MOST_TOP_TEXELS = 8u;

// Two words of the pieces that pass, two of those that show, and the runs that pass.
var<workgroup> tally: array<atomic<u32>, 5>;
var<workgroup> run_counts: array<u32, BLOCK_PIECES>;

// A box in a view.
struct Outline {
    is_in_view: bool,
    // Otherwise it reaches before the near plane, and the rest is not known.
    is_beyond_near: bool,
    // The first and last pixels whose centres it may cover, and its greatest depth.
    first: vec2f,
    last: vec2f,
    nearest: f32,
}

fn outline_of(view: u32, center: vec3f, half_size: vec3f) -> Outline {
    let origin = views[view].origin;
    let matrix = views[view].clip_from_offset;
    let padded = half_size + ROUNDING * (length(center) + length(origin) + length(half_size));
    let middle = matrix * vec4f(center - origin, 1.0);
    let axes = mat3x4f(matrix[0] * padded.x, matrix[1] * padded.y, matrix[2] * padded.z);
    var least = vec3f(1e30);
    var most = vec3f(-1e30);
    // How far inside each side and the near plane any corner is, and how far inside the near plane all are.
    var within_sides = vec4f(-1e30);
    var within_near = vec2f(-1e30, 1e30);
    for (var corner = 0u; corner < 8u; corner++) {
        let clip = middle + axes * (vec3f(corner_offset(corner)) * 2.0 - 1.0);
        within_sides = max(within_sides, clip.w + vec4f(clip.xy, -clip.xy));
        within_near = vec2f(max(within_near.x, clip.w - clip.z), min(within_near.y, clip.w - clip.z));
        least = min(least, clip.xyz / clip.w);
        most = max(most, clip.xyz / clip.w);
    }
    let size = vec2f(views[view].size);
    let first = max(ceil((vec2f(least.x, -most.y) * 0.5 + 0.5) * size - 0.5 - SNAP), vec2f(0.0));
    let last = min(floor((vec2f(most.x, -least.y) * 0.5 + 0.5) * size - 0.5 + SNAP), size - 1.0);
    let is_beyond_near = within_near.y > 0.0;
    let has_pixels = !is_beyond_near || (all(first <= last) && most.z >= views[view].least_depth);
    return Outline(all(within_sides >= vec4f(0.0)) && within_near.x > 0.0 && has_pixels, is_beyond_near, first, last, most.z);
}

// Warnock's surrounder test: nearer surfaces cover every pixel that the box does (Greene et al. 1993).
fn is_hidden(view: u32, outline: Outline) -> bool {
    let tiles_in_row = views[view].tiles_in_row;
    if tiles_in_row == 0u || !outline.is_beyond_near {
        return false;
    }
    // The finest level at which the box touches no more than 4 × 4 texels.
    let span = u32(max(outline.last.x - outline.first.x, outline.last.y - outline.first.y));
    let level = min(32u - countLeadingZeros(span / (3u * PYRAMID_TEXEL)), PYRAMID_TOP);
    let low = (vec2u(outline.first) / PYRAMID_TEXEL) >> vec2u(level);
    let high = (vec2u(outline.last) / PYRAMID_TEXEL) >> vec2u(level);
    var is_covered = all(high - low < vec2u(MOST_TOP_TEXELS));
    for (var y = low.y; y <= high.y && is_covered; y++) {
        for (var x = low.x; x <= high.x && is_covered; x++) {
            is_covered = pyramids[pyramid_address(views[view].first_tile, tiles_in_row, level, vec2u(x, y))] > outline.nearest * (1.0 + ROUNDING);
        }
    }
    return is_covered;
}

fn has_bit(bits: vec2u, lane: u32) -> bool {
    return ((select(bits.x, bits.y, lane >= 32u) >> (lane % 32u)) & 1u) != 0u;
}

fn is_occluder(task: Task, lane: u32, outline: Outline, triangles: u32) -> bool {
    let extent = outline.last - outline.first + 1.0;
    if !outline.is_beyond_near || min(extent.x, extent.y) > OCCLUDER_SHARE * f32(views[task.view].size.y) {
        return true;
    }
    if sweep.remembers != 0u {
        return has_bit(seen[task.block], lane);
    }
    return extent.x * extent.y > OCCLUDER_PIXELS * f32(triangles);
}

// Whether an instance is on the far side of the solid that it lies on.
fn faces_away(view: u32, instance: Instance) -> bool {
    let eye = views[view].eye;
    let to_eye = eye.xyz - (vec3f(instance.rows[0].w, instance.rows[1].w, instance.rows[2].w) - views[view].origin) * eye.w;
    return dot(instance.facing, to_eye) < -FACING_MARGIN * length(to_eye);
}

fn test_piece(number: u32, lane: u32) {
    let task = tasks[number];
    let piece = pieces[task.block * BLOCK_PIECES + lane];
    let is_late = sweep.is_late != 0u;
    if piece.x == 0u || !(is_late || task.is_early != 0u) {
        return;
    }
    let instance = instance_at(piece.x);
    let cluster = cluster_at(piece.y);
    let rows = instance.rows;
    let half_size = vec4f(cluster.half_size, 0.0) * mat3x4f(abs(rows[0]), abs(rows[1]), abs(rows[2]));
    let outline = outline_of(task.view, vec4f(cluster.center, 1.0) * rows, half_size);
    if !outline.is_in_view || faces_away(task.view, instance) {
        return;
    }
    let bit = 1u << (lane % 32u);
    var passes: bool;
    if is_late {
        let shows = !is_hidden(task.view, outline);
        atomicOr(&tally[2u + lane / 32u], select(0u, bit, shows));
        passes = shows && !(task.is_early != 0u && has_bit(next_verdicts[number].xy, lane));
    } else {
        passes = is_occluder(task, lane, outline, cluster.runs * RUN_TRIANGLES);
    }
    if passes {
        atomicOr(&tally[lane / 32u], bit);
        atomicAdd(&tally[4], cluster.runs);
    }
}

@compute @workgroup_size(BLOCK_PIECES)
fn test(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= sweep.task_count {
        return;
    }
    if lane < 5u {
        atomicStore(&tally[lane], 0u);
    }
    workgroupBarrier();
    test_piece(number, lane);
    workgroupBarrier();
    storageBarrier();
    if lane == 0u {
        let count = atomicLoad(&tally[4]);
        next_verdicts[number] = vec4u(atomicLoad(&tally[0]), atomicLoad(&tally[1]), count, 0u);
        atomicAdd(&lists[sweep.first_list + tasks[number].list * LIST_WORDS], count * (3u * RUN_TRIANGLES));
        atomicAdd(&lists[sweep.first_sum + number / SUMMED_TASKS], count);
        if sweep.is_late != 0u && sweep.remembers != 0u {
            seen[tasks[number].block] = vec2u(atomicLoad(&tally[2]), atomicLoad(&tally[3]));
        }
    }
}

@compute @workgroup_size(BLOCK_PIECES)
fn compact(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= sweep.task_count {
        return;
    }
    let task = tasks[number];
    let is_first = number == 0u || tasks[max(number, 1u) - 1u].list != task.list;
    if verdicts[number].z == 0u && !is_first {
        return;
    }
    if lane == 0u {
        atomicStore(&tally[0], 0u);
    }
    let piece = task.block * BLOCK_PIECES + lane;
    let count = select(0u, cluster_at(pieces[piece].y).runs, has_bit(verdicts[number].xy, lane));
    run_counts[lane] = count;
    workgroupBarrier();

    // The threads share out the runs of all earlier tasks.
    var earlier = 0u;
    for (var sum = lane; sum < number / SUMMED_TASKS; sum += BLOCK_PIECES) {
        earlier += atomicLoad(&lists[sweep.first_sum + sum]);
    }
    for (var other = number - number % SUMMED_TASKS + lane; other < number; other += BLOCK_PIECES) {
        earlier += verdicts[other].z;
    }
    atomicAdd(&tally[0], earlier);
    workgroupBarrier();

    var place = atomicLoad(&tally[0]);
    if is_first && lane == 0u {
        atomicStore(&lists[sweep.first_list + (task.list + 1u) * LIST_WORDS - 1u], place);
    }
    for (var other = 0u; other < lane && count > 0u; other++) {
        place += run_counts[other];
    }
    for (var run = 0u; run < count && place + run < arrayLength(&runs); run++) {
        runs[place + run] = vec2u(piece * CLUSTER_TRIANGLES + run * RUN_TRIANGLES + 1u, task.view);
    }
}
