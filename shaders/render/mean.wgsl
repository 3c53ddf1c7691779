// The running mean of the frames since anything changed. Alpha holds what the exposure meters.

#include render/frame

override CONTINUES: bool;

@bound var previous_mean: texture_2d<f32>;
@bound var next_mean: texture_storage_2d<rgba32float, write>;

fn add_to_mean(pixel: vec2u, value: vec4f) {
    // The comparison is false for NaN, which would otherwise stay in the mean for good.
    var mean = select(vec4f(0.0), min(value, vec4f(1e37)), value > vec4f(0.0));
    if CONTINUES {
        let previous = textureLoad(previous_mean, pixel, 0);
        mean = previous + (mean - previous) * frame.weight;
    }
    textureStore(next_mean, pixel, mean);
}
