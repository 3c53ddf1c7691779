// The workgroups that each lobe's later passes need, from the squares that were listed.

#include lib/squares

@bound var<storage> tallies: array<vec4u, 2>;
// For each lobe, LOBE_DISPATCHES of them: for its pixels, its blocks, and each batch of its cones.
@bound var<storage, read_write> dispatches: array<vec4u>;

@compute @workgroup_size(LOBE_DISPATCHES, 2)
fn main(@builtin(local_invocation_id) id: vec3u) {
    let cones = dot(tallies[id.y], SQUARE_CONES);
    var groups = (screen.size - 1u) / (8u * select(1u, u32(block_side()), id.x == 1u)) + 1u;
    if id.x > 1u {
        let before = min(cones, (id.x - 2u) * screen.batch_cones);
        groups = vec2u((min(cones - before, screen.batch_cones) + 63u) / 64u, 1u);
    }
    dispatches[id.y * LOBE_DISPATCHES + id.x] = vec4u(select(vec2u(0u), groups, cones > 0u), 1u, 0u);
}
