// Finds the vertex that a draw of a culled list asks for by its number.

#include raster/heap
#include raster/materials
#include raster/views

// Where the list's words start in `lists`.
@bound var<uniform> drawn_list: u32;
// Both as `raster/culling` wrote them.
@bound var<storage> lists: array<u32>;
@bound var<storage> runs: array<vec2u>;

struct Pulled {
    identity: u32,
    triangle: Triangle,
    vertex: u32,
    view: u32,
    // In the view, and in the target that the view is a part of.
    in_view: vec4f,
    in_target: vec4f,
}

fn pull(index: u32) -> Pulled {
    let triangle_number = index / 3u;
    let corner = index - 3u * triangle_number;
    let run = runs[lists[drawn_list + LIST_WORDS - 1u] + triangle_number / RUN_TRIANGLES];
    let identity = run.x + triangle_number % RUN_TRIANGLES;
    let triangle = triangle_of(identity);
    let vertex = select(select(triangle.corners.z, triangle.corners.y, corner == 1u), triangle.corners.x, corner == 0u);
    let view = &views[run.y];
    let clip = (*view).clip_from_offset * vec4f(vertex_at(triangle.instance, vertex).position - (*view).origin, 1.0);
    return Pulled(identity, triangle, vertex, run.y, clip, vec4f(clip.xy * (*view).scale + (*view).shift * clip.w, clip.zw));
}

// What a fragment needs to tell its base colour and alpha.
struct Paint {
    uvs: vec4f,
    color: vec4f,
    material: u32,
}

fn paint_of(pulled: Pulled) -> Paint {
    let attributes = attributes_at(pulled.triangle.instance, pulled.vertex);
    return Paint(attributes.uvs, attributes.color, pulled.triangle.instance.material);
}
