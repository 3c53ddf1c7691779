// Builds the depth pyramid. A texel holds the farthest depth under it, which is the least.

#include geometry/viewport

@bound var depth_image: texture_depth_2d;
@bound var finer: texture_2d<f32>;
@bound var coarser: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn base(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(coarser)) {
        return;
    }
    let last = view.size - 1u;
    let first = id.xy * view.texel_side;
    // What lies outside the picture must not keep a coarser texel from hiding things.
    var farthest = 1.0;
    if all(first <= last) {
        for (var y = 0u; y < view.texel_side; y++) {
            for (var x = 0u; x < view.texel_side; x++) {
                farthest = min(farthest, textureLoad(depth_image, view.corner + min(first + vec2u(x, y), last), 0));
            }
        }
    }
    textureStore(coarser, id.xy, vec4f(farthest));
}

fn finer_at(texel: vec2u) -> f32 {
    return textureLoad(finer, min(texel, textureDimensions(finer) - 1u), 0).r;
}

@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(coarser)) {
        let first = 2u * id.xy;
        let above = min(finer_at(first), finer_at(first + vec2u(1u, 0u)));
        let below = min(finer_at(first + vec2u(0u, 1u)), finer_at(first + 1u));
        textureStore(coarser, id.xy, vec4f(min(above, below)));
    }
}
