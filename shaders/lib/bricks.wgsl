// Bricks: a node's radiance at its eight corners, for each of the six ways that a face can look.
// Neighbours hold the same values at the corners they share, so trilinear reads have no seams.

#include lib/grid

@bound var bricks: texture_3d<f32>;
@bound var trilinear: sampler;

// Directions are numbered twice the axis, plus one for faces that look down it.
fn brick_origin(brick: u32, direction: u32) -> vec3u {
    let row = brick / BRICKS_IN_ROW;
    return 2u * vec3u(brick % BRICKS_IN_ROW * grid.brick_directions + select(direction, direction & 1u, grid.brick_directions == 2u), row % BRICK_ROWS, row / BRICK_ROWS);
}

// Radiance, and the share of the node's cross-section that those faces cover. `within` runs from
// 0 to 1 across the node.
fn read_brick(brick: u32, direction: u32, within: vec3f) -> vec4f {
    let texel = vec3f(brick_origin(brick, direction)) + 0.5 + saturate(within);
    let value = textureSampleLevel(bricks, trilinear, texel * grid.brick_texel, 0.0);
    return vec4f(value.rgb / grid.brick_scale, value.a);
}

// What a cone sees of a node: the directions that face it, by their share of the view. `axes` is
// the range of axes to read.
fn read_brick_along(brick: u32, heading: vec3f, within: vec3f, axes: vec2u) -> vec4f {
    var sum = vec4f(0.0);
    for (var axis = axes.x; axis < axes.y; axis++) {
        let along = select(select(heading.z, heading.y, axis == 1u), heading.x, axis == 0u);
        let value = read_brick(brick, 2u * axis + u32(along > 0.0), within);
        sum += vec4f(value.rgb, 1.0) * (max(value.a, 1e-4) * max(abs(along), 1e-4));
    }
    return vec4f(sum.rgb / sum.a, sum.a);
}
