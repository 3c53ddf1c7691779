// Copies one pixel's face normal and depth to a buffer. A depth texture can only be copied whole.

#include render/packing

@bound var depth_image: texture_depth_2d;
@bound var packed_image: texture_2d<u32>;
// The pixel comes in as xy.
@bound var<storage, read_write> query: vec4f;

@compute @workgroup_size(1)
fn pick() {
    let pixel = vec2u(query.xy);
    query = vec4f(unpack_surface(textureLoad(packed_image, pixel, 0)).face_normal, textureLoad(depth_image, pixel, 0));
}
