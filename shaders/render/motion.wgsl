// Motion vectors: where each pixel's surface was in the last frame, less where it is, in pixels.

#include lib/mesh
#include render/frame

@bound var depth_image: texture_depth_2d;

// One triangle that covers the picture.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn resting(@builtin(position) position: vec4f) -> @location(0) vec2f {
    let pixel = vec2u(position.xy);
    return camera_motion(pixel, textureLoad(depth_image, pixel, 0));
}

struct Earlier {
    @location(11) row_x: vec4f,
    @location(12) row_y: vec4f,
    @location(13) row_z: vec4f,
    @location(14) position: vec3f,
}

struct Moved {
    // The same as in the G-buffer, whose depth it must equal.
    @builtin(position) @invariant clip: vec4f,
    @location(0) previous_clip: vec4f,
}

@vertex
fn moved_vertex(instance: MeshInstance, @location(5) position: vec3f, earlier: Earlier) -> Moved {
    let offset = mesh_position(instance, MeshVertex(position, vec2f(), vec4f())) - frame.eye;
    let previous = vec4f(earlier.position, 1.0) * mat3x4f(earlier.row_x, earlier.row_y, earlier.row_z) - frame.eye;
    return Moved(frame.clip_from_offset * vec4f(offset, 1.0), frame.previous_clip_from_offset * vec4f(previous, 1.0));
}

@fragment
fn moved(in: Moved) -> @location(0) vec2f {
    return motion_from(in.previous_clip, vec2u(in.clip.xy));
}
