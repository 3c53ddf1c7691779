// Makes the maps of `lib/importance` from what the last cones found. A thread has one row of one map.

#include lib/importance

// By bin, the upper halves of two floats. The high one is the most luminance times cosine that one cone
// brought in this frame, or 0 if none went there. The low one is the running mean of that.
@bound var<storage, read_write> findings: array<vec4u>;
@bound var next_importance: texture_storage_2d<rgba8unorm, write>;

// The share of a frame's finding in the running mean.
const LEARNING_RATE = 0.2;
// The cosine lobe serves the bins up to this many times the mean, so a map holds only what exceeds that
// (Karlík et al. 2019). Under even light it is empty.
const EXCESS = 1.5;
// The most chance that a map gets.
const MOST_MAPPED = 0.6;

// By row: the light that was found, and the projected steradians of the bins that cones have tried.
var<workgroup> totals: array<vec2f, 64>;
var<workgroup> excesses: array<f32, 64>;
// By row: its chance, in 255ths.
var<workgroup> row_steps: array<f32, 64>;

// Of four bins: their cosines to the axis, and their steradians.
fn bin_shapes(first: u32, row: u32) -> mat2x4f {
    var shapes = mat2x4f();
    for (var i = 0u; i < 4u; i++) {
        let point = on_octahedron(vec2f(vec2u(first + i, row)) + 0.5);
        shapes[0][i] = normalize(point).x;
        shapes[1][i] = bin_size(point);
    }
    return shapes;
}

fn learn(index: u32) -> vec4f {
    let found = bitcast<vec4f>(findings[index] & vec4u(0xffff0000u));
    let old = bitcast<vec4f>(findings[index] << vec4u(16u));
    let blended = select(found, mix(old, found, LEARNING_RATE), old > vec4f(0.0));
    let mean = select(old, blended, found > vec4f(0.0));
    findings[index] = (bitcast<vec4u>(mean) + 0x8000u) >> vec4u(16u);
    return mean;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = thread % IMPORTANCE_SIDE;
    let first = thread - row;
    let left = bin_shapes(0u, row);
    let right = bin_shapes(4u, row);
    let low = learn(2u * thread_index(id));
    let high = learn(2u * thread_index(id) + 1u);
    let tried = dot(sign(low) * left[0], left[1]) + dot(sign(high) * right[0], right[1]);
    totals[thread] = vec2f(dot(low, left[1]) + dot(high, right[1]), tried);
    workgroupBarrier();
    var sums = vec2f(0.0);
    for (var other = first; other < first + IMPORTANCE_SIDE; other++) {
        sums += totals[other];
    }
    // Bins that no cone has tried are taken to be like the others.
    let total = sums.x * (PI / max(sums.y, 1e-3));
    let level = EXCESS * total / PI;
    let low_excess = max(low - level * left[0], vec4f(0.0)) * left[1];
    let high_excess = max(high - level * right[0], vec4f(0.0)) * right[1];
    excesses[thread] = dot(low_excess + high_excess, vec4f(1.0));
    workgroupBarrier();
    var excess = 0.0;
    for (var other = first; other < first + IMPORTANCE_SIDE; other++) {
        excess += excesses[other];
    }
    // Chances are rounded before they are added, so that each row's sum is exactly that of its bins.
    let scale = 255.0 / (max(total, excess / MOST_MAPPED) + TINY);
    let low_steps = round(low_excess * scale);
    let high_steps = round(high_excess * scale);
    row_steps[thread] = dot(low_steps + high_steps, vec4f(1.0));
    workgroupBarrier();
    let cell = thread_index(id) / IMPORTANCE_SIDE;
    textureStore(next_importance, vec2u(2u * row, cell), low_steps / 255.0);
    textureStore(next_importance, vec2u(2u * row + 1u, cell), high_steps / 255.0);
    if row < 2u {
        let at = first + 4u * row;
        textureStore(next_importance, vec2u(ROW_SUMS + row, cell), vec4f(row_steps[at], row_steps[at + 1u], row_steps[at + 2u], row_steps[at + 3u]) / 255.0);
    }
}
