// Runs where Bevy reads its screen-space ambient occlusion.

import bevy_pbr::render::mesh_view_bindings as bindings;

// Traced light is occluded already.
fn unless_traced(frag_coord: vec4f, occlusion: f32) -> f32 {
    @if(MOTION_VECTOR_PREPASS && !MULTISAMPLED && !LIGHTMAP)
    let is_traced = textureLoad(bindings::motion_vector_prepass_texture, vec2u(frag_coord.xy), 0).z != 0.0;
    @else
    let is_traced = false;
    return select(occlusion, 1.0, is_traced);
}
