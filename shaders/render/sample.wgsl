// This frame's value of each pixel. Alpha holds what the exposure meters.

#include render/frame

// The bits of floats, since the tracer lends a texture of integers.
@bound var next_samples: texture_storage_2d<rgba32uint, write>;

fn store_sample(pixel: vec2u, value: vec4f) {
    textureStore(next_samples, pixel, bitcast<vec4u>(vec4f(finite(value.rgb), finite(value.aaa).x)));
}
