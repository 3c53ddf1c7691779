// Adds each square's cones to the history of its pixels, found again by reprojection.

#include lib/noisy

@bound var samples: texture_2d<u32>;
@bound var previous_guide: texture_2d<u32>;
// Where each pixel was in the previous frame, from where it is now.
@bound var motion: texture_2d<f32>;
@bound var history: texture_2d<u32>;
@bound var next_history: texture_storage_2d<rgba32uint, write>;
@bound var next_noisy: texture_storage_2d<rgba32uint, write>;

// A point was seen before if it lies within this many pixel widths of the old pixel's plane…
const SAME_PLANE = 1.0;
// …and the normals agree to this cosine.
const SAME_NORMAL = 0.8;
// Pixels within which a motion vector is taken for the camera's own.
const LEAST_MOTION = 0.05;
// A history may span frames in which the light changes by this much in all. Its mean lags by a third
// of that, and the change is an upper bound.
const TOLERATED_CHANGE = 0.3;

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

// The previous frame's pixel that showed this point, or −1. Light is smooth, so one pixel picked
// at random does for a bilinear mix, and its neighbours are tried only if it is another surface.
fn find_previous(pixel: vec2i, point: vec3f, surface: Guide, dither: vec2f) -> vec2i {
    let projected = screen.reproject * vec4f(point, 1.0);
    var place = projected.xy / projected.w;
    // How many pixels the surface has moved by itself. It may have moved as far off its plane.
    var moved = 0.0;
    if screen.has_motion != 0u {
        let given = vec2f(pixel) + 0.5 + textureLoad(motion, pixel, 0).xy + screen.jitter_step;
        moved = select(0.0, distance(given, place), distance(given, place) > LEAST_MOTION);
        place = select(place, given, moved > 0.0);
    }
    let first = select(vec2i(floor(place + dither - 0.5)), pixel, screen.is_still != 0u && moved == 0.0);
    let towards = select(vec2i(-1), vec2i(1), place > vec2f(first) + 0.5);
    let is_visible = projected.w > 0.0 && all(abs(place - 0.5 * vec2f(screen.size)) < 0.5 * vec2f(screen.size) + 1.0);
    let tolerance = (SAME_PLANE + 2.0 * moved) * pixel_width(surface.depth);
    var found = vec2i(-1);
    for (var tap = 0u; tap < 4u && found.x < 0 && is_visible; tap++) {
        let candidate = on_screen(first + towards * vec2i(corner_offset(tap).xy));
        let old = unpack_guide(textureLoad(previous_guide, candidate, 0));
        let apart = abs(dot(surface.geometric_normal, point_on(screen.previous_rays, candidate, old.depth) - point));
        let is_glossy = LOBE == 0u || old.roughness < GLOSSY_ROUGHNESS.y;
        if old.depth > 0.0 && apart < tolerance && dot(old.geometric_normal, surface.geometric_normal) > SAME_NORMAL && is_glossy {
            found = candidate;
        }
    }
    return found;
}

// A reflection slides over its surface as the eye moves. It is kept for the frames that it takes
// to slide by a part of the lobe's width.
fn glossy_history_limit(pixel: vec2i, previous: vec2i, point: vec3f, roughness: f32) -> f32 {
    let is_perspective = dot(screen.rays.direction[0], screen.rays.direction[0]) > 0.0;
    let from_before = select(towards_eye(screen.previous_rays, previous), normalize(screen.previous_rays.origin[2] - point), is_perspective);
    let turn = distance(from_before, towards_eye(screen.rays, pixel));
    return select((roughness * roughness + 0.002) / (turn + 1e-6), FAR, screen.is_still != 0u);
}

// The frames for which the light at a point has been about the same. The twin of `Disturbance::at`.
fn steady_frames(point: vec3f) -> f32 {
    var amount = screen.disturbance;
    for (var i = 0u; i < screen.disturbance_count; i++) {
        let sphere = screen.disturbances[2u * i];
        let offset = (point - sphere.xyz) / sphere.w;
        amount += screen.disturbances[2u * i + 1u].x / (1.0 + dot(offset, offset));
    }
    return min(floor(TOLERATED_CHANGE / (amount + TINY)), screen.history_limit);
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
    let fresh = Estimate(unpack_rgbe(found.x), unpack_gradient(found.y), bitcast<f32>(found.z));

    let bits = hash(id.x + (id.y << 16u) + hash(screen.frame ^ screen.seed));
    let point = point_on(screen.rays, pixel, surface.depth);
    let previous = find_previous(pixel, point, surface, unit_pair(bits));
    let old = unpack_history(textureLoad(history, max(previous, vec2i(0)), 0));
    var frames = select(min(old.frames, steady_frames(point)), 0.0, previous.x < 0);
    if LOBE == 1u {
        frames = min(frames, floor(glossy_history_limit(pixel, previous, point, surface.roughness)));
    }

    // Frame k counts k times, so the light of a cold start or of an old scene soon fades.
    let blend = 2.0 / (frames + 2.0);
    let radiance = mix(old.estimate.radiance, fresh.radiance, blend);
    let shares = vec2f(luminance(old.estimate.radiance), luminance(fresh.radiance)) / max(luminance(radiance), TINY);
    let gradient = mix(old.estimate.gradient, fresh.gradient, saturate(shares.y * blend));
    let estimate = Estimate(radiance, gradient, mix(old.estimate.visibility, fresh.visibility, blend));
    let errors = vec2f((1.0 - blend) * old.noise * shares.x, blend * (shares.y - shares.x));
    let noise = select(length(min(abs(errors), vec2f(MOST_NOISE))), 1.0, frames == 0.0);
    textureStore(next_history, pixel, pack_history(History(estimate, noise, min(frames + 1.0, 1023.0)), unit_float(hash(bits))));

    var noisy = Noisy(estimate, min(noise, MOST_NOISE), surface.depth, surface.geometric_normal, surface.roughness);
    if LOBE == 1u {
        noisy.normal = surface.normal;
    }
    textureStore(next_noisy, pixel, pack_noisy(noisy));
}
