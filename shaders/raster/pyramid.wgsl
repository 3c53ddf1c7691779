// Builds a view's depth pyramid, a tile in each workgroup. A texel holds the farthest depth under it, which is the least.

#include raster/views

@bound var<uniform> view_number: u32;
@bound var depth_image: texture_depth_2d;
@bound var<storage, read_write> pyramids: array<f32>;

var<workgroup> finest: array<f32, 64>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let view = &views[view_number];
    let last = (*view).size - 1u;
    let first = id.xy * PYRAMID_TEXEL;
    // What lies outside the picture must not keep a coarser texel from hiding things.
    var farthest = 1.0;
    if all(first <= last) {
        for (var pixel = 0u; pixel < PYRAMID_TEXEL * PYRAMID_TEXEL; pixel++) {
            let within = vec2u(pixel % PYRAMID_TEXEL, pixel / PYRAMID_TEXEL);
            farthest = min(farthest, textureLoad(depth_image, (*view).corner + min(first + within, last), 0));
        }
    }
    finest[thread] = farthest;
    pyramids[pyramid_address((*view).first_tile, (*view).tiles_in_row, 0u, id.xy)] = farthest;
    workgroupBarrier();

    // Sixteen threads make level 1, the next four level 2, and one more the top.
    if thread < 21u {
        let level = 1u + u32(thread >= 16u) + u32(thread >= 20u);
        let across = 8u >> level;
        let number = select(thread & 3u, thread, level == 1u);
        let texel = vec2u(number % across, number / across);
        let side = 1u << level;
        farthest = 1.0;
        for (var under = 0u; under < side * side; under++) {
            farthest = min(farthest, finest[(texel.y * side + (under >> level)) * 8u + texel.x * side + (under & (side - 1u))]);
        }
        pyramids[pyramid_address((*view).first_tile, (*view).tiles_in_row, level, tile.xy * across + texel)] = farthest;
    }
}
