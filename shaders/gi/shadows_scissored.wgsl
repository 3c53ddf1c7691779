// Draws one patch of a shadow map, within a scissor rectangle, and clears any number of them.

#include lib/casters

@bound var<uniform> first_view: u32;

@vertex
fn plain(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return pull(index).in_target;
}

@vertex
fn painted(@builtin(vertex_index) index: u32) -> Painted {
    return painted_vertex(pull(index));
}

// Two triangles on the far plane for each view.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let view = &views[first_view + index / 6u];
    let corner = vec2f(corner_offset(index % 3u + index / 3u % 2u).xy) * 2.0 - 1.0;
    return vec4f(corner * (*view).scale + (*view).shift, 0.0, 1.0);
}

@fragment
fn clear() -> @location(0) vec4f {
    return vec4f(1.0, 1.0, 1.0, 0.0);
}
