// This frame's value of each pixel. Alpha holds what the exposure meters.

#include render/frame

// The bits of floats, so that the image can share a texture with the histories of light.
@bound var next_samples: texture_storage_2d<rgba32uint, write>;

fn store_sample(pixel: vec2u, value: vec4f) {
    store_marked_sample(pixel, value, 0u);
}

// `mark` is 0, or a sign for the alpha.
fn store_marked_sample(pixel: vec2u, value: vec4f, mark: u32) {
    textureStore(next_samples, pixel, bitcast<vec4u>(vec4f(finite(value.rgb), finite(value.aaa).x)) | vec4u(0u, 0u, 0u, mark));
}
