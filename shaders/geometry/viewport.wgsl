// The view that is culled for. An offset is a point of grid space less the origin.

struct CullView {
    clip_from_offset: mat4x4f,
    // That of the frame which left the pyramid, if `has_history`.
    previous_clip_from_offset: mat4x4f,
    origin: vec3f,
    has_history: u32,
    // Its part of the depth buffer.
    corner: vec2u,
    size: vec2u,
    // For each phase.
    task_counts: vec2u,
    // The pixels along a texel of the pyramid's finest level, and its coarsest level in use.
    texel_side: u32,
    top_level: u32,
}

@bound var<uniform> view: CullView;
