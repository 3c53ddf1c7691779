// An à-trous filter (Dammertz et al. 2010) from wide steps to narrow, which averages a pixel with
// its neighbours on the same surface as far as their noise explains their difference. Its last
// pass writes the view's results.

#include lib/squares

// This pass's step, as a share of the widest.
override STEP: f32 = 1.0;

// For glossy light, the openness is replaced by the roughness.
@bound var noisy: texture_2d<u32>;
@bound var next_noisy: texture_storage_2d<rgba32uint, write>;
@bound var denoised_glossy: texture_2d<u32>;
@bound var diffuse: texture_storage_2d<rgba32float, write>;
@bound var glossy: texture_storage_2d<rgba32float, write>;
@bound var occlusion: texture_storage_2d<r32float, write>;

// A difference of this many standard errors is taken half for noise and half for detail.
const NOISE_TOLERANCE = 3.0;
// Neighbours shared some of their cones, so averaging them removes less noise than it seems to.
const SHARED_NOISE = 2.0;
// A tap is off the surface when it rises from it by this share of the step.
const PLANE_SLOPE = 0.5;

fn smoothed(pixel: vec2i, center: Noisy) -> Noisy {
    let point = point_on(screen.rays, pixel, center.depth);
    var step = max(STEP * screen.filter_step, 1.0);
    // Normals may differ by about 35°, or for a reflection by the width of its lobe.
    var sharpness = 5.0;
    if LOBE == 1u {
        let roughness = center.estimate.openness;
        step = max(step * saturate(2.0 * roughness), 1.0);
        sharpness = 1.0 / (0.02 + 0.5 * roughness * roughness);
    }
    // Each pixel turns its ring of taps, which leaves fine noise for the next pass, and no pattern.
    let angle = 2.0 * PI * unit_float(hash(u32(pixel.x + (pixel.y << 16u)) + hash(screen.frame + screen.seed) + u32(STEP * 64.0)));
    var arm = select(vec2f(cos(angle), sin(angle)), vec2f(1.0, 0.0), step < 2.0) * step * 1.2;
    let per_rise = 1.0 / (PLANE_SLOPE * step * pixel_width(center.depth));
    let own = luminance(center.estimate.radiance);
    let own_error = own * center.noise;

    var moved = vec4f(0.0);
    var gradient = center.estimate.gradient * own;
    var gradient_weight = own;
    var total = 1.0;
    var lent = 0.0;
    var variance = 0.0;
    for (var tap = 0u; tap < 8u; tap++) {
        let there = on_screen(pixel + vec2i(round(arm)));
        arm = vec2f(arm.x - arm.y, arm.x + arm.y) * sqrt(0.5);
        let other = unpack_noisy(textureLoad(noisy, there, 0));
        let rise = abs(dot(center.normal, point_on(screen.rays, there, other.depth) - point));
        let turn = other.normal - center.normal;
        let surface = select(0.0, saturate(1.0 - rise * per_rise) * saturate(1.0 - 0.5 * sharpness * dot(turn, turn)), other.depth > 0.0);

        // The weight is the same from both sides, and what it refuses stays with the pixel, so
        // bright samples are spread and never lost.
        let theirs = luminance(other.estimate.radiance);
        let error = theirs * other.noise;
        let explained = NOISE_TOLERANCE * NOISE_TOLERANCE * (own_error * own_error + error * error) + TINY;
        let weight = surface * (explained / (explained + (own - theirs) * (own - theirs)));
        moved += vec4f(other.estimate.radiance - center.estimate.radiance, other.estimate.openness - center.estimate.openness) * weight;
        gradient += other.estimate.gradient * (theirs * weight);
        gradient_weight += theirs * weight;
        total += surface;
        lent += weight;
        variance += weight * weight * error * error;
    }
    let radiance = max(center.estimate.radiance + moved.rgb / total, vec3f(0.0));
    let kept = (total - lent) * own_error;
    let error = min(sqrt(SHARED_NOISE * (variance + kept * kept)) / total, sqrt(variance / total + own_error * own_error));
    let openness = center.estimate.openness + select(moved.a / total, 0.0, LOBE == 1u);
    let estimate = Estimate(radiance, gradient / max(gradient_weight, TINY), openness);
    return Noisy(estimate, min(error / max(luminance(radiance), TINY), MOST_NOISE), center.depth, center.normal);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= screen.size) {
        return;
    }
    var bits = textureLoad(noisy, id.xy, 0);
    if bits.y != 0u {
        bits = pack_noisy(smoothed(vec2i(id.xy), unpack_noisy(bits)));
    }
    textureStore(next_noisy, id.xy, bits);
}

// The light on a surface with this normal, to first order.
fn tilted(light: Estimate, normal: vec3f) -> vec3f {
    return light.radiance * clamp(1.0 + dot(normal, light.gradient), 0.2, 1.8);
}

@compute @workgroup_size(8, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= screen.size) {
        return;
    }
    let pixel = vec2i(id.xy);
    let surface = guide_at(pixel);
    var light = Estimate(vec3f(0.0), vec3f(0.0), 1.0);
    var reflection = vec3f(0.0);
    if surface.depth > 0.0 {
        light = smoothed(pixel, unpack_noisy(textureLoad(noisy, pixel, 0))).estimate;
        // A rough lobe leans from the mirror direction towards the normal (Lagarde and de Rousiers 2014).
        let mirror = reflect(-towards_eye(screen.rays, pixel), surface.normal);
        let alpha = surface.roughness * surface.roughness;
        reflection = tilted(light, normalize(mix(surface.normal, mirror, (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)) + surface.normal * 1e-3));
        if surface.roughness < GLOSSY_ROUGHNESS.y {
            let traced = unpack_rgbe(textureLoad(denoised_glossy, pixel, 0).x);
            reflection = mix(traced, reflection, smoothstep(GLOSSY_ROUGHNESS.x, GLOSSY_ROUGHNESS.y, surface.roughness));
        }
    }
    textureStore(diffuse, pixel, vec4f(tilted(light, surface.normal), 1.0));
    textureStore(glossy, pixel, vec4f(reflection, 1.0));
    textureStore(occlusion, pixel, vec4f(saturate(light.openness)));
}
