// Draws many patches of shadow maps at once, each clipped to its own rectangle.

enable clip_distances;

#include lib/casters

struct Clipped {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) within: array<f32, 4>,
}

struct ClippedPaint {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) within: array<f32, 4>,
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) material: u32,
    @location(3) normal: vec3f,
    @location(4) way: vec3f,
}

fn within_view(clip: vec4f) -> array<f32, 4> {
    return array(clip.w + clip.x, clip.w - clip.x, clip.w + clip.y, clip.w - clip.y);
}

@vertex
fn plain(@builtin(vertex_index) index: u32) -> Clipped {
    let pulled = pull(index);
    return Clipped(pulled.in_target, within_view(pulled.in_view));
}

@vertex
fn painted(@builtin(vertex_index) index: u32) -> ClippedPaint {
    let pulled = pull(index);
    let paint = painted_vertex(pulled);
    return ClippedPaint(pulled.in_target, within_view(pulled.in_view), paint.uvs, paint.color, paint.material, paint.normal, paint.way);
}
