// This frame's value of each pixel. Alpha holds what the exposure meters.

#include render/frame

@bound var next_samples: texture_storage_2d<rgba32float, write>;

fn store_sample(pixel: vec2u, value: vec4f) {
    textureStore(next_samples, pixel, vec4f(finite(value.rgb), finite(value.aaa).x));
}
