// Measures where the light has changed, whatever the cause. One pixel's cone says little, but the mean of a thousand,
// set against the history of the same pixels, shows a change of a tenth in one frame.

#include lib/drift
#include lib/history

@bound var samples: texture_2d<u32>;
@bound var history: texture_2d<u32>;
// By cell, as shares of its history's light: the excess of its cones; the variance of that as the history predicts it,
// and as the cones show it; and the share of its pixels that have a history.
@bound var comparisons: texture_2d<f32>;
@bound var next_comparisons: texture_storage_2d<rgba32float, write>;
@bound var next_drifts: texture_storage_2d<rgba32float, write>;
// `Afterglow` in Rust.
@bound var<storage, read_write> afterglow: array<atomic<u32>, 7>;

// A cell is read at this many pixels a side.
const READS = 16;
// An excess is certain as far as it is more than this many standard errors.
const SIGNIFICANCE = 4.0;
// Less than this is left to the probes' own averaging.
const LEAST_AFTERGLOW = 0.25;

// By thread: the sums of the cones' luminance, of the history's, and of the two variances.
var<workgroup> sums: array<vec4f, 64>;
// By thread: the pixels that have a history.
var<workgroup> counts: array<u32, 64>;

@compute @workgroup_size(8, 8)
fn compare(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u, @builtin(local_invocation_index) thread: u32) {
    let step = drift_cell_side() / READS;
    var sum = vec4f(0.0);
    var count = 0u;
    for (var slot = 0u; slot < 4u; slot++) {
        let pixel = vec2i(group.xy * u32(READS) + 2u * local.xy + corner_offset(slot).xy) * step + step / 2;
        let surface = guide_at(on_screen(pixel));
        if all(pixel < vec2i(screen.size)) && surface.depth > 0.0 && surface.age > 0u {
            let square = square_at(vec2u(pixel));
            let fresh = luminance(unpack_sample(textureLoad(samples, on_screen(square.corner), 0).xy).radiance);
            let kept = unpack_history(textureLoad(history, pixel + surface.to_previous, 0), false);
            let old = luminance(kept.estimate.radiance);
            // Reads of one square repeat one another, and a history's noise is stated for one block.
            let side = f32(1u << square.level);
            let repeats = max(side * side / f32(step * step), 1.0);
            let error = old * kept.noise / blocks_across(square.level);
            sum += vec4f(fresh, old, error * error * (kept.frames + 1.0) * repeats, (fresh - old) * (fresh - old) * repeats);
            count++;
        }
    }
    sums[thread] = sum;
    counts[thread] = count;
    workgroupBarrier();
    if thread == 0u {
        for (var other = 1u; other < 64u; other++) {
            sum += sums[other];
            count += counts[other];
        }
        let old = max(sum.y, LEAST_DRIFT_RATIO * sum.x + TINY);
        let share = f32(count) / f32(READS * READS);
        textureStore(next_comparisons, group.xy, vec4f((sum.x - sum.y) / old, min(sum.zw / old / old, vec2f(1e6)), share));
    }
}

// Light that is gone stays in the probes for as long as it outshines what is left, which only a view can tell.
fn report(cell: vec2i, drift: Drift) {
    let pixel = on_screen(cell * drift_cell_side() + drift_cell_side() / 2);
    let depth = guide_at(pixel).depth;
    if drift.excess < 0.0 && certain_error(drift) > LEAST_AFTERGLOW && depth > 0.0 {
        let point = point_on(screen.rays, pixel, depth);
        // What lights the surface may lie as far away as the eye does.
        let corners = array(ordered(depth - point), ordered(depth + point));
        for (var word = 0u; word < 6u; word++) {
            atomicMax(&afterglow[word], corners[word / 3u][word % 3u]);
        }
        atomicMax(&afterglow[6], bitcast<u32>(certain_error(drift)));
    }
}

@compute @workgroup_size(8, 8)
fn pool(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if any(cell > last_drift_cell()) {
        return;
    }
    var sum = vec4f(0.0, 0.0, 0.0, TINY);
    for (var slot = 0; slot < 9; slot++) {
        let offset = vec2i(slot % 3, slot / 3) - 1;
        let other = cell + offset;
        let found = textureLoad(comparisons, clamp(other, vec2i(0), last_drift_cell()), 0);
        let is_inside = all(other >= vec2i(0)) && all(other <= last_drift_cell());
        let weight = select(0.0, found.w / f32(1 + dot(offset, offset)), is_inside);
        sum += vec4f(found.x, found.yz * weight, 1.0) * weight;
    }
    let excess = sum.x / sum.w;
    let variances = sum.yz / sum.w / sum.w;
    // The history knows of rare bright cones that this frame may lack, and this frame of one that has just come.
    let explained = SIGNIFICANCE * SIGNIFICANCE * max(variances.x, variances.y);
    let drift = Drift(excess, variances.x, saturate(1.0 - explained / (excess * excess + TINY)) * f32(excess != 0.0));
    textureStore(next_drifts, cell, vec4f(drift.excess, drift.variance, drift.certainty, 0.0));
    report(cell, drift);
}
