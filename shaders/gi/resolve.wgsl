// Brings the denoised blocks back to pixels, and writes the view's results. A pixel's own history
// takes over wherever no block shows its surface.

#include lib/history

// For a see-through surface, the first two have its body light.
@bound var diffuse_history: texture_2d<u32>;
@bound var diffuse_blocks: texture_2d<u32>;
@bound var glossy_history: texture_2d<u32>;
@bound var glossy_blocks: texture_2d<u32>;
@bound var diffuse: texture_storage_2d<rgba32float, write>;
@bound var glossy: texture_storage_2d<rgba32float, write>;
@bound var occlusion: texture_storage_2d<r32float, write>;
// The first two as RGBE.
@bound var packed: texture_storage_2d<rg32uint, write>;

// The pixel's own weight among blocks whose weights add up to 1 on an even surface.
const LAST_RESORT = 0.002;
// A sliver that has no history yet is better lit by its surroundings than by one cone: they get this
// weight, times the square of its noise, if they are within the second number of pixel widths.
const SURROUNDINGS = vec2f(0.01, 8.0);
// Reflections keep all of their pixels up to the first roughness, and none from the second.
const SHARP_ROUGHNESS = vec2f(0.05, 0.2);

fn resolved(pixel: vec2i, surface: Guide, history: texture_2d<u32>, blocks: texture_2d<u32>, is_glossy: bool) -> Estimate {
    let center = noisy_pixel(unpack_history(textureLoad(history, pixel, 0), is_glossy), surface, is_glossy);
    let likeness = likeness_to(pixel, center, 3.0, is_glossy);
    let halving = block_side() - 1;
    let towards = ((pixel & vec2i(1)) * 2 - 1) * halving;
    let last = last_block();
    let need = select(SURROUNDINGS.x * center.noise * center.noise, 0.0, is_glossy);
    let per_depth = 1.0 / (SURROUNDINGS.y * pixel_width(center.depth));
    var pool = pooled(Pool(), center, LAST_RESORT);
    for (var slot = 0u; slot < 4u; slot++) {
        let offset = corner_offset(slot).xy;
        let block = clamp((pixel >> vec2u(u32(halving))) + towards * vec2i(offset), vec2i(0), last);
        let other = unpack_noisy(textureLoad(blocks, block, 0));
        let bilinear = 0.75 - 0.5 * vec2f(offset);
        let nearness = select(0.0, saturate(1.0 - abs(other.depth - center.depth) * per_depth), other.depth > 0.0);
        pool = pooled(pool, other, bilinear.x * bilinear.y * (resemblance(likeness, block_pixel(block), other) + need * nearness));
    }
    let own = select(0.0, 1.0 - smoothstep(SHARP_ROUGHNESS.x, SHARP_ROUGHNESS.y, center.roughness), is_glossy);
    let light = pool_mean(pool, center).estimate;
    return Estimate(mix(light.radiance, center.estimate.radiance, own), light.gradient, light.visibility);
}

// The light on a surface with this normal, to first order.
fn tilted(light: Estimate, normal: vec3f) -> vec3f {
    return light.radiance * clamp(1.0 + dot(normal, light.gradient), 0.2, 1.8);
}

struct Results {
    diffuse: vec3f,
    glossy: vec3f,
    occlusion: f32,
}

fn results_at(pixel: vec2i) -> Results {
    let surface = guide_at(pixel);
    var light = Estimate(vec3f(0.0), vec3f(0.0), 1.0);
    var reflection = vec3f(0.0);
    if surface.depth > 0.0 {
        if IS_BODY {
            light = resolved(pixel, as_body(surface), diffuse_history, diffuse_blocks, true);
        } else {
            light = resolved(pixel, surface, diffuse_history, diffuse_blocks, false);
        }
        // A rough lobe leans from the mirror direction towards the normal (Lagarde and de Rousiers 2014).
        let mirror = reflect(-towards_eye(screen.rays, pixel), surface.normal);
        let alpha = surface.roughness * surface.roughness;
        reflection = tilted(light, normalize(mix(surface.normal, mirror, (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)) + surface.normal * 1e-3));
        if surface.roughness < GLOSSY_ROUGHNESS.y {
            let traced = resolved(pixel, surface, glossy_history, glossy_blocks, true).radiance;
            reflection = mix(traced, reflection, smoothstep(GLOSSY_ROUGHNESS.x, GLOSSY_ROUGHNESS.y, surface.roughness));
        }
    }
    return Results(tilted(light, surface.normal), reflection, saturate(light.visibility));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < screen.size) {
        let results = results_at(vec2i(id.xy));
        textureStore(diffuse, id.xy, vec4f(results.diffuse, 1.0));
        textureStore(glossy, id.xy, vec4f(results.glossy, 1.0));
        textureStore(occlusion, id.xy, vec4f(results.occlusion));
    }
}

@compute @workgroup_size(8, 8)
fn main_packed(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < screen.size) {
        let results = results_at(vec2i(id.xy));
        textureStore(packed, id.xy, vec4u(pack_rgbe(results.diffuse), pack_rgbe(results.glossy), 0u, 0u));
    }
}

@compute @workgroup_size(8, 8)
fn occlusion_alone(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < screen.size) {
        textureStore(occlusion, id.xy, vec4f(results_at(vec2i(id.xy)).occlusion));
    }
}

// The light of lamps with no shadow map has been denoised as diffuse light is.
@compute @workgroup_size(8, 8)
fn lamps(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= screen.size) {
        return;
    }
    let surface = guide_at(vec2i(id.xy));
    var light = vec3f(0.0);
    if surface.depth > 0.0 {
        light = tilted(resolved(vec2i(id.xy), surface, diffuse_history, diffuse_blocks, false), surface.normal);
    }
    textureStore(diffuse, id.xy, vec4f(light, 1.0));
}
