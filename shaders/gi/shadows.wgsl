// The scene from a light's view: the depth of what stops light, and the tint of what passes it.

#include lib/mesh

@bound var<uniform> clip_from_grid: mat4x4f;

struct Painted {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) tint: vec4f,
}

@vertex
fn plain_vertex(instance: MeshInstance, @location(5) position: vec3f) -> @builtin(position) vec4f {
    return clip_from_grid * vec4f(mesh_position(instance, MeshVertex(position, vec2f(), vec4f())), 1.0);
}

@vertex
fn painted_vertex(instance: MeshInstance, corner: MeshVertex) -> Painted {
    return Painted(clip_from_grid * vec4f(mesh_position(instance, corner), 1.0), mesh_base_uv(instance, corner), mesh_tint(instance, corner));
}

@fragment
fn masked(in: Painted) {
    // For shadows, a mask's texture has its alpha alone.
    if mesh_is_hole(in.tint * mesh_sharp_color(in.uv, vec4f(1.0)).r) {
        discard;
    }
}

// Colours are multiplied together, and the greatest depth, which is the nearest, is kept.
@fragment
fn see_through(in: Painted) -> @location(0) vec4f {
    return vec4f(mesh_transmittance(mesh_sharp_color(in.uv, in.tint)), in.position.z);
}

// One triangle on the far plane, to clear a patch with.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn clear() -> @location(0) vec4f {
    return vec4f(1.0, 1.0, 1.0, 0.0);
}
