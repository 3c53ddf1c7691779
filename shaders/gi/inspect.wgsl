// Each pixel's square, the rule that ended it and what it cost, for the viewer's overlays.

#include lib/noisy

@bound var samples: texture_2d<u32>;
@bound var inspection: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= screen.size) {
        return;
    }
    let square = square_at(id.xy);
    let surface = guide_at(vec2i(id.xy));
    let is_young = square.level < screen.largest_level && surface.age < SHARING_AGES[min(square.level, 2u)];
    let rule = select(select(SQUARE_SURROUNDED, SQUARE_PIXEL, square.level == 0u), SQUARE_YOUNG, is_young);
    let is_edge = any(square.corner == vec2i(id.xy));
    let is_tile_edge = any((id.xy + screen.grid_shift) % (1u << TILE_LEVEL) == vec2u(0u));
    let steps = min(u32(sample_steps(textureLoad(samples, min(vec2u(on_screen(square.corner)), textureDimensions(samples) - 1u), 0).xy) * 16.0) >> (2u * square.level), 0xffffu);
    let bits = rule | (u32(is_edge) << 8u) | (steps << 16u);
    textureStore(inspection, id.xy, vec4u(select(SQUARE_EMPTY | (u32(is_tile_edge) << 8u), bits, surface.depth > 0.0)));
}
