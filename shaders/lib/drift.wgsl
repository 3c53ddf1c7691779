// How far the pixels' history has fallen behind the light, as `gi/drift` measures it in cells of the screen.

#include lib/screen

// The ratio of old light to new, or of new to old, is taken to be at least this.
const LEAST_DRIFT_RATIO = 0.01;

struct Drift {
    // This frame's cones over the history, less 1.
    excess: f32,
    // Of that, from the noise of cones.
    variance: f32,
    // The share of it that noise cannot explain.
    certainty: f32,
}

@bound var drifts: texture_2d<f32>;

// In pixels. A cell has a few hundred cones.
fn drift_cell_side() -> i32 {
    return i32(select(DRIFT_CELL, SHARED_DRIFT_CELL, screen.largest_level > 0u));
}

fn last_drift_cell() -> vec2i {
    return (vec2i(screen.size) - 1) / drift_cell_side();
}

fn drift_at(pixel: vec2i) -> Drift {
    let place = (vec2f(pixel) + 0.5) / f32(drift_cell_side()) - 0.5;
    var sum = vec4f(0.0);
    for (var slot = 0u; slot < 4u; slot++) {
        let cell = floor(place) + vec2f(corner_offset(slot).xy);
        let tent = 1.0 - abs(cell - place);
        sum += textureLoad(drifts, clamp(vec2i(cell), vec2i(0), last_drift_cell()), 0) * (tent.x * tent.y);
    }
    return Drift(sum.x, sum.y, sum.z);
}

// The share of the present light by which the history is surely wrong.
fn certain_error(drift: Drift) -> f32 {
    let excess = drift.excess * drift.certainty;
    return abs(excess) / max(1.0 + excess, LEAST_DRIFT_RATIO);
}
