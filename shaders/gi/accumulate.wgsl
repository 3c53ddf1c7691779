// Adds each square's cones to the history of its pixels, and joins those into the denoiser's blocks.

#include lib/drift
#include lib/history

@bound var samples: texture_2d<u32>;
@bound var history: texture_2d<u32>;
@bound var next_diffuse: texture_storage_2d<rgba32uint, write>;
@bound var next_glossy: texture_storage_2d<rg32uint, write>;
@bound var next_blocks: texture_storage_2d<rgba32uint, write>;

// The workgroup's pixels, packed.
var<workgroup> pixels: array<vec4u, 64>;

// A pixel of the last frame, and the frames for which its history may count.
struct Origin {
    pixel: vec2i,
    frames: f32,
}

// What a lobe sees lies at many distances, so its mean image follows all but this share of the eye's turn.
const UNFOLLOWED_TURN = 0.25;
// As a share of a lobe's width. More smears a reflection, and less leaves it noisy.
const TOLERATED_SLIDE = 0.6;
// A disturbance along the mirror direction cuts the history of surfaces up to this roughness.
const MIRRORING_ROUGHNESS = 0.3;

// A history that is surely wrong by more than this share loses frames in proportion.
const TOLERATED_LAG = 0.1;
// A drift that is only likely is corrected by at most this share in a frame, or its noise would flicker.
const MOST_DRIFT_GAIN = 0.5;

// The share of the drift by which a history is rescaled. While the light is known to `change` by so much in a frame,
// a measurement is believed as far as the lag that this must cause exceeds its noise, as in a Kalman filter.
fn drift_gain(drift: Drift, frames: f32, change: f32) -> f32 {
    let lag = change * frames / 3.0;
    return max(drift.certainty, MOST_DRIFT_GAIN * lag * lag / (lag * lag + drift.variance + TINY));
}

fn surface_at(pixel: vec2i) -> Guide {
    if IS_BODY {
        return as_body(guide_at(pixel));
    }
    return guide_at(pixel);
}

// A reflection is kept for the frames that it takes to slide by a part of the lobe's width. `turn` is in radians a frame.
fn frames_at_turn(turn: f32, roughness: f32) -> f32 {
    return floor(TOLERATED_SLIDE * (roughness * roughness + 0.002) / (turn + 1e-6));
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
    var origin = Origin(previous, select(0.0, frames_at_turn(turn, surface.roughness), surface.was_glossy));

    let projected = screen.reproject * vec4f(point * nearness - to_eye, nearness);
    let place = projected.xy / max(projected.w, TINY);
    let candidate = on_screen(vec2i(clamp(place, vec2f(0.0), vec2f(screen.size))));
    // What that pixel showed, if it was this surface, is found again in this frame.
    let eye = screen.previous_rays.origin * pixel_center(candidate);
    let ray = screen.previous_rays.direction * pixel_center(candidate);
    let now = place_of(eye + ray * (dot(surface.geometric_normal, point - eye) / min(dot(surface.geometric_normal, ray), -1e-6)));
    let there = on_screen(vec2i(now.xy));
    let old = surface_at(there);
    let apart = abs(dot(surface.geometric_normal, point_on(screen.rays, there, old.depth) - point));
    let was_shown = now.z > 0.0 && old.was_glossy && all(abs(there + old.to_previous - candidate) <= vec2i(2));
    let is_alike = was_shown && apart < pixel_width(surface.depth) && abs(old.roughness - surface.roughness) < 0.05;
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

fn accumulated(pixel: vec2i, surface: Guide) -> History {
    let square = square_at(vec2u(pixel));
    let found = textureLoad(samples, on_screen(square.corner), 0).xy;
    let fresh = unpack_sample(found);

    let point = point_on(screen.rays, pixel, surface.depth);
    var origin = Origin(pixel + surface.to_previous, select(FAR, 0.0, surface.age == 0u));
    if IS_GLOSSY {
        origin = glossy_origin(pixel, surface, point, sample_nearness(found));
    }
    // Where the last frame had no such light, the texture holds something else.
    var old = unpack_history(select(vec4u(0u), textureLoad(history, origin.pixel, 0), origin.frames > 0.0), IS_GLOSSY);
    let drift = drift_at(pixel);
    let steady = steady_frames(point);
    // As the eye nears a surface, one pixel's history is spread over several.
    let magnification = max((screen.reproject * vec4f(point, 1.0)).w / (screen.project * vec4f(point, 1.0)).w, 1.0);
    let share = min(TOLERATED_LAG / (certain_error(drift) + TINY), 1.0) / (magnification * magnification);
    let trusted = floor(old.frames * share + select(dither_at(vec2u(pixel)), 0.5, screen.is_still != 0u));
    let frames = min(min(trusted, origin.frames), steady);
    if !IS_GLOSSY {
        old.estimate.radiance *= 1.0 + drift.excess * drift_gain(drift, frames, change_along(point, vec3f(0.0), 0.0));
    }

    // Frame k counts k times, so the light of a cold start or of an old scene soon fades.
    let blend = 2.0 / (frames + 2.0);
    let radiance = mix(old.estimate.radiance, fresh.radiance, blend);
    let shares = vec2f(luminance(old.estimate.radiance), luminance(fresh.radiance)) / max(luminance(radiance), TINY);
    let gradient = mix(old.estimate.gradient, fresh.gradient, saturate(shares.y * blend));
    let estimate = Estimate(radiance, gradient, mix(old.estimate.visibility, fresh.visibility, blend));
    let errors = vec2f((1.0 - blend) * old.noise * magnification * shares.x, blend * (shares.y - shares.x) * blocks_across(square.level));
    let noise = select(length(min(abs(errors), vec2f(MOST_NOISE))), blocks_across(square.level), frames == 0.0);
    return History(estimate, noise, min(frames + 1.0, 1023.0));
}

fn dither_at(pixel: vec2u) -> f32 {
    return unit_float(hash(pixel.x + (pixel.y << 16u) + hash(screen.frame ^ screen.seed)));
}

fn shared_pixel(pixel: vec2i) -> vec4u {
    return pixels[(pixel.x & 7) + 8 * (pixel.y & 7)];
}

fn joined(block: vec2i) -> vec4u {
    let pixel = block_pixel(block);
    if shared_pixel(pixel).y == 0u {
        return vec4u(0u);
    }
    let center = unpack_noisy(shared_pixel(pixel));
    let likeness = likeness_to(pixel, center, 2.0, IS_GLOSSY);
    var pool = pooled(Pool(), center, 1.0);
    for (var slot = 1u; slot < u32(block_side() * block_side()); slot++) {
        let there = on_screen(pixel ^ vec2i(corner_offset(slot).xy));
        let other = unpack_noisy(shared_pixel(there));
        pool = pooled(pool, other, resemblance(likeness, there, other));
    }
    return pack_noisy(pool_mean(pool, center));
}

// A pixel without such light has none of it, in no frames.
fn accumulate(pixel: vec2u, thread: u32) -> History {
    let surface = surface_at(on_screen(vec2i(pixel)));
    var kept = History();
    var bits = vec4u(0u);
    if all(pixel < screen.size) && surface.depth > 0.0 && (!IS_GLOSSY || surface.roughness < GLOSSY_ROUGHNESS.y) {
        kept = accumulated(vec2i(pixel), surface);
        bits = pack_noisy(noisy_pixel(kept, surface, IS_GLOSSY));
    }
    pixels[thread] = bits;
    return kept;
}

fn join_blocks(pixel: vec2u, thread: u32) {
    workgroupBarrier();
    // The first threads take a block each, so that the others' lanes end together.
    let halving = u32(block_side() - 1);
    let across = 8u >> halving;
    let block = vec2i(pixel / 8u * across + vec2u(thread & (across - 1u), thread >> (3u - halving)));
    if thread < across * across && all(block <= last_block()) {
        textureStore(next_blocks, block, joined(block));
    }
}

@compute @workgroup_size(8, 8)
fn diffuse(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let pixel = listed_bounds(own_list()).xy + id.xy;
    let kept = accumulate(pixel, thread);
    if all(pixel < screen.size) {
        textureStore(next_diffuse, pixel, pack_diffuse_history(kept, dither_at(pixel)));
    }
    join_blocks(pixel, thread);
}

@compute @workgroup_size(8, 8)
fn glossy(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let pixel = listed_bounds(own_list()).xy + id.xy;
    let kept = accumulate(pixel, thread);
    if all(pixel < screen.size) {
        textureStore(next_glossy, pixel, pack_glossy_history(kept, dither_at(pixel)));
    }
    join_blocks(pixel, thread);
}
