// Adds each square's cones to the history of its pixels.

#include lib/noisy

@bound var samples: texture_2d<u32>;
@bound var previous_guide: texture_2d<u32>;
@bound var history: texture_2d<u32>;
@bound var next_history: texture_storage_2d<rgba32uint, write>;
@bound var next_noisy: texture_storage_2d<rgba32uint, write>;

struct History {
    estimate: Estimate,
    // The standard error of the luminance, as a share of it.
    noise: f32,
    frames: f32,
}

// `dither`, from 0 to 1, rounds the coarse fields, so that small updates still add up.
fn pack_history(kept: History, dither: f32) -> vec4u {
    let gradient = pack_gradient(kept.estimate.gradient + (dither - 0.5) * (GRADIENT_RANGE / 511.0));
    let rest = vec3u(vec3f(saturate(vec2f(kept.estimate.visibility, sqrt(kept.noise / MOST_NOISE))) * 2046.0 + dither, kept.frames));
    return vec4u(pack_wide_color(kept.estimate.radiance), gradient, rest.x | (rest.y << 11u) | (rest.z << 22u));
}

fn unpack_history(bits: vec4u) -> History {
    let rest = vec2f(vec2i(vec2u(bits.w, bits.w >> 11u) & vec2u(2047u))) / 2046.0;
    let estimate = Estimate(unpack_wide_color(bits.xy), unpack_gradient(bits.z), rest.x);
    return History(estimate, rest.y * rest.y * MOST_NOISE, f32(i32(bits.w >> 22u)));
}

// A pixel of the last frame, and the frames for which its history may count.
struct Origin {
    pixel: vec2i,
    frames: f32,
}

// What a lobe sees lies at many distances, so its mean image follows all but this share of the eye's turn.
const UNFOLLOWED_TURN = 0.25;
// A disturbance along the mirror direction cuts the history of surfaces up to this roughness.
const MIRRORING_ROUGHNESS = 0.3;

// A reflection is kept for the frames that it takes to slide by a part of the lobe's width.
fn frames_at_turn(turn: f32, roughness: f32) -> f32 {
    return floor((roughness * roughness + 0.002) / (turn + 1e-6));
}

// A reflection slides over its surface as the eye moves. On a flat surface it moves as its virtual image
// does, which lies 1 / `nearness` behind. Of the pixels that showed the surface and
// that image, this gives the one whose lobe was nearer to this one's.
fn glossy_origin(pixel: vec2i, surface: Guide, point: vec3f, nearness: f32) -> Origin {
    let previous = pixel + surface.to_previous;
    let to_eye = towards_eye(screen.rays, pixel);
    let is_perspective = dot(screen.rays.direction[0], screen.rays.direction[0]) > 0.0;
    let from_before = select(towards_eye(screen.previous_rays, previous), normalize(screen.previous_rays.origin[2] - point), is_perspective);
    let turn = select(distance(from_before, to_eye), 0.0, screen.is_still != 0u);
    let was_glossy = surface.age > 0u && unpack_guide(textureLoad(previous_guide, previous, 0)).roughness < GLOSSY_ROUGHNESS.y;
    var origin = Origin(previous, select(0.0, frames_at_turn(turn, surface.roughness), was_glossy));

    let projected = screen.reproject * vec4f(point * nearness - to_eye, nearness);
    let place = projected.xy / max(projected.w, TINY);
    let candidate = on_screen(vec2i(clamp(place, vec2f(0.0), vec2f(screen.size))));
    let old = unpack_guide(textureLoad(previous_guide, candidate, 0));
    let apart = abs(dot(surface.geometric_normal, point_on(screen.previous_rays, candidate, old.depth) - point));
    let is_alike = old.depth > 0.0 && apart < pixel_width(surface.depth) && abs(old.roughness - surface.roughness) < 0.05 && old.roughness < GLOSSY_ROUGHNESS.y;
    let missed = min(distance(place, pixel_center(candidate).xy), FAR) * length(screen.rays.direction[1]) + 2.0 * distance(old.normal, surface.normal);
    let frames = frames_at_turn(max(missed, UNFOLLOWED_TURN * turn), surface.roughness);
    if is_alike && projected.w > 0.0 && screen.is_still == 0u && frames > origin.frames && origin.frames < steady_frames(point) {
        origin = Origin(candidate, frames);
    }
    if surface.roughness < MIRRORING_ROUGHNESS {
        origin.frames = min(origin.frames, steady_frames_along(point, reflect(-to_eye, surface.normal), 1.0 / max(nearness, TINY)));
    }
    return origin;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= screen.size) {
        return;
    }
    let pixel = vec2i(id.xy);
    let surface = guide_at(pixel);
    if surface.depth == 0.0 || (LOBE == 1u && surface.roughness >= GLOSSY_ROUGHNESS.y) {
        textureStore(next_noisy, pixel, vec4u(0u));
        return;
    }
    let found = textureLoad(samples, on_screen(square_at(id.xy).corner), 0);
    let fresh = Estimate(unpack_rgbe(found.x), select(unpack_gradient(found.y), vec3f(0.0), LOBE == 1u), bitcast<f32>(found.z));

    let bits = hash(id.x + (id.y << 16u) + hash(screen.frame ^ screen.seed));
    let point = point_on(screen.rays, pixel, surface.depth);
    var origin = Origin(pixel + surface.to_previous, select(FAR, 0.0, surface.age == 0u));
    if LOBE == 1u {
        origin = glossy_origin(pixel, surface, point, bitcast<f32>(found.y));
    }
    let old = unpack_history(textureLoad(history, origin.pixel, 0));
    let frames = min(min(old.frames, origin.frames), steady_frames(point));

    // Frame k counts k times, so the light of a cold start or of an old scene soon fades.
    let blend = 2.0 / (frames + 2.0);
    let radiance = mix(old.estimate.radiance, fresh.radiance, blend);
    let shares = vec2f(luminance(old.estimate.radiance), luminance(fresh.radiance)) / max(luminance(radiance), TINY);
    let gradient = mix(old.estimate.gradient, fresh.gradient, saturate(shares.y * blend));
    let estimate = Estimate(radiance, gradient, mix(old.estimate.visibility, fresh.visibility, blend));
    let errors = vec2f((1.0 - blend) * old.noise * shares.x, blend * (shares.y - shares.x));
    let noise = select(length(min(abs(errors), vec2f(MOST_NOISE))), 1.0, frames == 0.0);
    textureStore(next_history, pixel, pack_history(History(estimate, noise, min(frames + 1.0, 1023.0)), unit_float(bits)));

    var noisy = Noisy(estimate, min(noise, MOST_NOISE), surface.depth, surface.geometric_normal, surface.roughness);
    if LOBE == 1u {
        noisy.normal = surface.normal;
    }
    textureStore(next_noisy, pixel, pack_noisy(noisy));
}
