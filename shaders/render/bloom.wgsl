// The light that a lens scatters: the picture is halved again and again, and the levels are averaged on the way back up.
// Each has as much light as the next on four times the area, so the glow falls with the square of the distance.

#include render/resampling

struct Step {
    source_size: vec2u,
    size: vec2u,
    // The share of the result that comes from `level`, which has its size.
    level_share: f32,
}

@bound var<uniform> bloom_step: Step;
@bound var source: texture_2d<f32>;
@bound var level: texture_2d<f32>;
@bound var next_level: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8)
fn resample(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < bloom_step.size) {
        var light = resampled(source, bloom_step.source_size, id.xy, bloom_step.size);
        if bloom_step.level_share > 0.0 {
            light = mix(light, textureLoad(level, id.xy, 0).rgb, bloom_step.level_share);
        }
        textureStore(next_level, id.xy, vec4f(light, 1.0));
    }
}
