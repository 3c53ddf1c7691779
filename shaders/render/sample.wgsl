// This frame's value of each pixel. Alpha holds what the exposure meters.

#include render/frame

@bound var next_samples: texture_storage_2d<rgba32float, write>;

fn store_sample(pixel: vec2u, value: vec4f) {
    // The comparison is false for NaN, which would otherwise stay in the mean for good.
    textureStore(next_samples, pixel, select(vec4f(0.0), min(value, vec4f(1e37)), value > vec4f(0.0)));
}
