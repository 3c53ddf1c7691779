// Tests boxes against the depth pyramid, and lists the instances that pass. A workgroup takes one
// task, and a thread one of its instances.

#include geometry/viewport

// 0 for the early phase and 1 for the late one.
override PHASE: u32;

struct CullTask {
    // A mesh's own box, or for a whole draw its box in grid space.
    center: vec3f,
    // The first of its instances in `candidates`, or WHOLE_DRAW.
    first_candidate: u32,
    half_size: vec3f,
    // The tasks of one draw are consecutive, and begin with this one.
    first_task: u32,
    // A bit for each thread that has something to test.
    wanted: array<u32, 2>,
    draw: u32,
    // Where the draw's instances begin in `survivors`, or how many a whole draw has.
    output: u32,
    // The bits that passed in the early phase, and then those in the late one.
    passed: array<atomic<u32>, 4>,
}

struct DrawArguments {
    index_count: u32,
    instance_count: atomic<u32>,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

// A MeshInstance as it lies in its vertex buffer.
alias InstanceWords = array<u32, INSTANCE_WORDS>;

@bound var<storage, read_write> tasks: array<CullTask>;
@bound var<storage, read_write> arguments: array<array<DrawArguments, 2>>;
@bound var<storage> candidates: array<InstanceWords>;
@bound var<storage, read_write> survivors: array<InstanceWords>;
@bound var pyramid: texture_2d<f32>;

// Rasterizers snap corners to a sixteenth of a pixel or finer.
const SNAP = 1.0 / 16.0;
// Covers the rounding of coordinates and of depth, as a share of them.
const ROUNDING = 1e-5;
// What spans this share of the picture's height is drawn early whatever the last frame showed, so
// that there are occluders after a cut.
const OCCLUDER_SHARE = 0.25;
// With no last frame, so is what hides much for its cost: the square of its width in pixels is this
// many times its triangles.
const OCCLUDER_PIXELS = 4.0;

// Warnock's surrounder test: nearer surfaces cover every pixel that the box does (Greene et al. 1993).
fn is_hidden(clip_from_offset: mat4x4f, center: vec3f, half_size: vec3f) -> bool {
    let padded = half_size + ROUNDING * (length(center) + length(view.origin) + length(half_size));
    var least = vec3f(1e30);
    var most = vec3f(-1e30);
    var clipped = 0u;
    for (var corner = 0u; corner < 8u; corner++) {
        let side = vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0;
        let clip = clip_from_offset * vec4f(center - view.origin + side * padded, 1.0);
        clipped += u32(!(clip.z < clip.w));
        let point = vec3f((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * vec2f(view.size), clip.z / clip.w);
        least = min(least, point);
        most = max(most, point);
    }
    if clipped != 0u {
        return clipped == 8u;
    }
    let first = max(ceil(least.xy - 0.5 - SNAP), vec2f(0.0));
    let last = min(floor(most.xy - 0.5 + SNAP), vec2f(view.size - 1u));
    if any(first > last) {
        return true;
    }
    // The finest level at which the box touches no more than 4 × 4 texels.
    let span = u32(max(last.x - first.x, last.y - first.y));
    let level = min(32u - countLeadingZeros(span / (3u * view.texel_side)), view.top_level);
    let low = vec2u(first) / (view.texel_side << level);
    let high = vec2u(last) / (view.texel_side << level);
    for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
            if textureLoad(pyramid, vec2u(x, y), level).r <= most.z * (1.0 + ROUNDING) {
                return false;
            }
        }
    }
    return true;
}

fn passes(center: vec3f, half_size: vec3f, triangles: u32) -> bool {
    if PHASE == 1u {
        return !is_hidden(view.clip_from_offset, center, half_size);
    }
    let rows = transpose(view.clip_from_offset);
    let share = length(half_size) * length(rows[1].xyz) / max(dot(rows[3], vec4f(center - view.origin, 1.0)), 1e-20);
    if share > OCCLUDER_SHARE {
        return true;
    }
    if view.has_history != 0u {
        return !is_hidden(view.previous_clip_from_offset, center, half_size);
    }
    let pixels = share * f32(view.size.y);
    return pixels * pixels > OCCLUDER_PIXELS * f32(triangles);
}

fn candidate_row(candidate: u32, row: u32) -> vec4f {
    let words = &candidates[candidate];
    return bitcast<vec4f>(vec4u((*words)[4u * row], (*words)[4u * row + 1u], (*words)[4u * row + 2u], (*words)[4u * row + 3u]));
}

@compute @workgroup_size(64)
fn test(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group.y * groups.x + group.x;
    if index >= view.task_counts[PHASE] {
        return;
    }
    let task = &tasks[index];
    let word = lane / 32u;
    let bit = 1u << (lane % 32u);
    let drawn = select(0u, atomicLoad(&(*task).passed[word]), PHASE == 1u);
    if ((*task).wanted[word] & bit & ~drawn) == 0u {
        return;
    }
    var center = (*task).center;
    var half_size = (*task).half_size;
    var instances = (*task).output;
    if (*task).first_candidate != WHOLE_DRAW {
        let candidate = (*task).first_candidate + lane;
        let rows = mat3x4f(candidate_row(candidate, 0u), candidate_row(candidate, 1u), candidate_row(candidate, 2u));
        center = vec4f(center, 1.0) * rows;
        half_size = vec4f(half_size, 0.0) * mat3x4f(abs(rows[0]), abs(rows[1]), abs(rows[2]));
        instances = 1u;
    }
    if passes(center, half_size, instances * (arguments[(*task).draw][PHASE].index_count / 3u)) {
        atomicOr(&(*task).passed[2u * PHASE + word], bit);
        atomicAdd(&arguments[(*task).draw][PHASE].instance_count, instances);
    }
}

fn passed_bits(task: u32, word: u32) -> u32 {
    return atomicLoad(&tasks[task].passed[2u * PHASE + word]);
}

// Instances keep their order, so that which of two coincident ones shows never depends on timing.
@compute @workgroup_size(64)
fn compact(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group.y * groups.x + group.x;
    if index >= view.task_counts[PHASE] {
        return;
    }
    let task = &tasks[index];
    let bits = passed_bits(index, lane / 32u);
    let bit = 1u << (lane % 32u);
    if (*task).first_candidate == WHOLE_DRAW || (bits & bit) == 0u {
        return;
    }
    var place = (*task).output + countOneBits(bits & (bit - 1u));
    for (var word = 2u * (*task).first_task; word < 2u * index + lane / 32u; word++) {
        place += countOneBits(passed_bits(word / 2u, word % 2u));
    }
    survivors[place] = candidates[(*task).first_candidate + lane];
}
