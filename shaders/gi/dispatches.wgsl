// The workgroups that each list's later passes need, from the squares that were listed.

#include lib/squares

// For each list, those of each `Extent`.
@bound var<storage, read_write> dispatches: array<vec4u>;

@compute @workgroup_size(EXTENTS, 2)
fn main(@builtin(local_invocation_id) id: vec3u) {
    let cones = dot(tallies[id.y], SQUARE_CONES);
    let bounds = listed_bounds(id.y);
    var groups = (bounds.zw - bounds.xy) / (8u * select(1u, u32(block_side()), id.x == EXTENT_BLOCKS));
    if id.x == EXTENT_CONES {
        groups = vec2u(min(cones, ROW_THREADS) + 63u, cones + ROW_THREADS - 1u) / vec2u(64u, ROW_THREADS);
    }
    dispatches[id.y * EXTENTS + id.x] = vec4u(select(vec2u(0u), groups, cones > 0u), 1u, 0u);
}
