// What every pass knows about the volume. Lengths are leaves of the inner cascade.

struct Grid {
    // The outer cascade's least corner and leaf size.
    outer_origin: vec3f,
    outer_scale: f32,
    world_origin: vec3f,
    voxel_size: f32,
    // Multiplies the sky map.
    sky_tint: vec3f,
    // Bricks hold radiance times this, so that it fits half precision.
    brick_scale: f32,
    brick_texel: vec3f,
    // How far cones go.
    reach: f32,
    root_level: u32,
    region_level: u32,
    root_tile: u32,
    cascades: u32,
    light_count: u32,
    first_sky_light: u32,
    emitter_count: u32,
    // The sum of luminance times area over all emitters.
    emitter_weight: f32,
    // Where the probes' last bounce starts, or UNREFLECTED.
    last_bounce: u32,
    // A diffuse cone's width at unit distance.
    spread: f32,
    glossy_scale: f32,
    has_tint: u32,
    unused: vec2u,
    // The side of the cells within which faces share a probe.
    probe_size: f32,
    // From one bounce to the next; 0 if they are not counted.
    bounce_stride: u32,
}

@bound var<uniform> grid: Grid;

// Where an item lies in a texture that is used as an array.
fn array_texel(index: u32) -> vec2u {
    return vec2u(index % ARRAY_WIDTH, index / ARRAY_WIDTH);
}

// A point in the leaves of a cascade.
fn in_cascade(point: vec3f, cascade: u32) -> vec3f {
    return select(point, (point - grid.outer_origin) / grid.outer_scale, cascade > 0u);
}

fn leaf_size(cascade: u32) -> f32 {
    return select(1.0, grid.outer_scale, cascade > 0u);
}
