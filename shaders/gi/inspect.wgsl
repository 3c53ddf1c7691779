// Each pixel's square and what it cost, for the viewer's overlays.

#include lib/noisy

@bound var samples: texture_2d<u32>;
@bound var inspection: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= screen.size) {
        return;
    }
    let square = square_at(id.xy);
    let is_edge = any(square.corner == vec2i(id.xy));
    let steps = min(u32(sample_steps(textureLoad(samples, min(vec2u(on_screen(square.corner)), textureDimensions(samples) - 1u), 0).xy) * 16.0) >> (2u * square.level), 0xffffu);
    let bits = (1u << square.level) | (u32(is_edge) << 8u) | (steps << 16u);
    textureStore(inspection, id.xy, vec4u(select(0u, bits, guide_at(vec2i(id.xy)).depth > 0.0)));
}
