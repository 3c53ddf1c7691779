// The layers that show data instead of shaded light.

#include render/packing
#include render/reading
#include render/sample

@bound var depth_image: texture_depth_2d;
@bound var packed_image: texture_2d<u32>;
@bound var traced_image: texture_2d<f32>;
@bound var squares_image: texture_2d<u32>;

fn store_if_inside(pixel: vec2u, value: vec3f) {
    if all(pixel < frame.size) {
        store_sample(pixel, vec4f(value, luminance(value)));
    }
}

fn store_if_drawn(pixel: vec2u, value: vec3f) {
    store_if_inside(pixel, select(value, vec3f(0.0), textureLoad(depth_image, pixel, 0) == 0.0));
}

@compute @workgroup_size(8, 8)
fn albedo(@builtin(global_invocation_id) id: vec3u) {
    store_if_drawn(id.xy, unpack_surface(textureLoad(packed_image, id.xy, 0)).finish.base);
}

@compute @workgroup_size(8, 8)
fn normal(@builtin(global_invocation_id) id: vec3u) {
    store_if_drawn(id.xy, unpack_surface(textureLoad(packed_image, id.xy, 0)).normal * 0.5 + 0.5);
}

@compute @workgroup_size(8, 8)
fn depth(@builtin(global_invocation_id) id: vec3u) {
    let offset = pixel_offset(id.xy, textureLoad(depth_image, id.xy, 0));
    store_if_drawn(id.xy, vec3f(dot(offset, frame.forward) * frame.voxel_size));
}

@compute @workgroup_size(8, 8)
fn occlusion(@builtin(global_invocation_id) id: vec3u) {
    let is_sky = textureLoad(depth_image, id.xy, 0) == 0.0;
    store_if_inside(id.xy, vec3f(select(textureLoad(traced_image, id.xy, 0).r, 1.0, is_sky)));
}

@compute @workgroup_size(8, 8)
fn voxels(@builtin(global_invocation_id) id: vec3u) {
    store_if_inside(id.xy, textureLoad(traced_image, id.xy, 0).rgb);
}

@compute @workgroup_size(8, 8)
fn steps(@builtin(global_invocation_id) id: vec3u) {
    store_if_inside(id.xy, vec3f(f32(textureLoad(squares_image, id.xy, 0).r >> 16u) / 16.0));
}

// `traced_image` is the picture's mean.
@compute @workgroup_size(1)
fn meter_picture() {
    reading.z = luminance(textureLoad(traced_image, min(vec2u(reading.xy * vec2f(frame.output_size)), frame.output_size - 1u), 0).rgb);
}
