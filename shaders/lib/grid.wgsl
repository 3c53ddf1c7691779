// What every pass knows about the volume. Grid space has the world's axes, and its unit is a leaf of
// level of detail 0.

struct Grid {
    world_origin: vec3f,
    voxel_size: f32,
    // Multiplies the sky map.
    sky_tint: vec3f,
    // Bricks hold radiance times this, so that it fits half precision.
    brick_scale: f32,
    brick_texel: vec3f,
    // How far cones go.
    reach: f32,
    page_level: u32,
    region_level: u32,
    root_page: u32,
    // Where the first page starts in `nodes`, and the step to the next.
    first_page: u32,
    page_stride: u32,
    light_count: u32,
    first_sky_light: u32,
    // The leaves of the tree of lamps; 0 if every lamp has a shadow map.
    lamp_slots: u32,
    emitter_count: u32,
    // The sum of the emitters' weights.
    emitter_weight: f32,
    // Where the probes' last bounce starts, or UNREFLECTED.
    last_bounce: u32,
    // From one bounce to the next; 0 if they are not counted.
    bounce_stride: u32,
    // A diffuse cone's width at unit distance.
    spread: f32,
    glossy_scale: f32,
    has_tint: u32,
    // The side of the cells within which faces share a probe, in their own leaves.
    probe_size: f32,
    finest_leaf: f32,
    // Occlusion counts what is nearer than this.
    occlusion_reach: f32,
    // Of the six, those that a brick has room for: all, or the two of a planar node's axis.
    brick_directions: u32,
    // A classic cone's width at unit distance.
    classic_spread: f32,
}

@bound var<uniform> grid: Grid;

// Where an item lies in a texture that is used as an array.
fn array_texel(index: u32) -> vec2u {
    return vec2u(index % ARRAY_WIDTH, index / ARRAY_WIDTH);
}
