// Adds this frame's samples to the picture, which may have more pixels than they are. At rest this
// is a running mean, and in motion temporal anti-aliasing (Karis 2014). Alpha holds a `Tally`.

#include render/edges
#include render/frame
#include render/paper

// What is done with the earlier picture.
override REUSE: u32;
override UPSAMPLES: bool;

@bound var<uniform> exposure: vec4f;
@bound var samples: texture_2d<u32>;
@bound var depth_image: texture_depth_2d;
// Two half floats.
@bound var motion_image: texture_2d<u32>;
@bound var previous_mean: texture_2d<f32>;
// The bits of floats.
@bound var next_mean: texture_storage_2d<rgba32uint, write>;

// The slope of Keys' cubic. His own is -0.5, which blurs more when it is applied frame after frame.
const SHARPNESS = -0.75;
// History that is read halfway between pixels is blurred most, and the samples gain this share.
const RESAMPLING_WEIGHT = 0.125;
// The variance of a box one pixel wide, which is the filter of a picture that is not upsampled.
const PIXEL_VARIANCE = 1.0 / 12.0;
// In motion few frames count, and a filter with no more variance than that would show their pattern.
const MOVING_VARIANCE = 1.0 / 4.0;
// The weight of a frame that has no sample near a pixel.
const LEAST_WEIGHT = 0.002;

struct Estimate {
    // The samples, weighed by how near the pixel they lie.
    color: vec3f,
    weight: f32,
    // For a pixel with no history.
    interpolated: vec3f,
    // The range of the samples.
    low: vec3f,
    high: vec3f,
}

// How far apart samples lie in the picture.
fn pixels_apart() -> vec2f {
    return vec2f(frame.output_size) / vec2f(frame.size);
}

fn inside(pixel: vec2i, size: vec2u) -> vec2u {
    return vec2u(clamp(pixel, vec2i(0), vec2i(size) - 1));
}

fn sample_at(pixel: vec2i) -> vec3f {
    return bitcast<vec4f>(textureLoad(samples, inside(pixel, frame.size), 0)).rgb;
}

// `place` is among the samples, whose centres lie at whole numbers.
fn upsampled(place: vec2f) -> Estimate {
    var sum = vec4f(0.0);
    var interpolated = vec3f(0.0);
    var low = vec3f(3e38);
    var high = vec3f(0.0);
    let variance = select(PIXEL_VARIANCE, MOVING_VARIANCE, REUSE == REUSE_REPROJECTED);
    for (var corner = 0u; corner < 4u; corner++) {
        let sample = floor(place) + vec2f(vec2u(corner & 1u, corner >> 1u));
        let color = sample_at(vec2i(sample));
        let tent = 1.0 - abs(sample - place);
        let apart = (sample - place) * pixels_apart();
        let gaussian = exp(-0.5 * dot(apart, apart) / variance) * (PIXEL_VARIANCE / variance);
        sum += vec4f(color, 1.0) * (gaussian + LEAST_WEIGHT * tent.x * tent.y);
        interpolated += color * (tent.x * tent.y);
        low = min(low, color);
        high = max(high, color);
    }
    return Estimate(sum.rgb / sum.a, sum.a, interpolated, low, high);
}

// That of the nearest surface around, so that an edge moves with what it is the edge of.
fn dilated_motion(center: vec2i) -> vec2f {
    var nearest = vec2u(center);
    var depth = textureLoad(depth_image, nearest, 0);
    for (var corner = 0u; corner < 4u; corner++) {
        let other = inside(center + 2 * vec2i(vec2u(corner & 1u, corner >> 1u)) - 1, frame.size);
        let other_depth = textureLoad(depth_image, other, 0);
        nearest = select(nearest, other, other_depth > depth);
        depth = max(depth, other_depth);
    }
    if frame.has_motion != 0u {
        return unpack2x16float(textureLoad(motion_image, nearest, 0).x);
    }
    return camera_motion(nearest, depth);
}

fn previous_at(first: vec2i, x: i32, y: i32) -> vec4f {
    return textureLoad(previous_mean, inside(first + vec2i(x, y), frame.output_size), 0);
}

// Keys' cubic convolution (1981). The four corners weigh least, and are left out.
fn previous_filtered(place: vec2f) -> vec4f {
    let first = vec2i(floor(place));
    let t = place - floor(place);
    let a = SHARPNESS * t * (1.0 - t) * (1.0 - t);
    let b = 1.0 + t * t * ((SHARPNESS + 2.0) * t - (SHARPNESS + 3.0));
    let d = SHARPNESS * t * t * (1.0 - t);
    let c = 1.0 - a - b - d;
    let sum = a.y * (b.x * previous_at(first, 0, -1) + c.x * previous_at(first, 1, -1))
        + b.y * (a.x * previous_at(first, -1, 0) + b.x * previous_at(first, 0, 0) + c.x * previous_at(first, 1, 0) + d.x * previous_at(first, 2, 0))
        + c.y * (a.x * previous_at(first, -1, 1) + b.x * previous_at(first, 0, 1) + c.x * previous_at(first, 1, 1) + d.x * previous_at(first, 2, 1))
        + d.y * (b.x * previous_at(first, 0, 2) + c.x * previous_at(first, 1, 2));
    return max(sum / (1.0 - (a.x + d.x) * (a.y + d.y)), vec4f(0.0));
}

fn exposed_peak(color: vec3f) -> f32 {
    return min(max3(color) * exposure.x, 1e30);
}

// What the screen showed around a place, interpolated.
fn previous_level(place: vec2f) -> f32 {
    var level = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2i(corner & 1, corner >> 1u);
        let previous = previous_at(vec2i(floor(place)), offset.x, offset.y);
        let tent = 1.0 - abs(vec2f(offset) - fract(place));
        level += tent.x * tent.y * photo_level(exposed_peak(previous.rgb)) * unpack_tally(previous.a).shown;
    }
    return level;
}

struct Mean {
    color: vec3f,
    tally: Tally,
}

fn averaged(pixel: vec2u, now: Estimate) -> Mean {
    let previous = textureLoad(previous_mean, pixel, 0);
    let kept = unpack_tally(previous.a);
    let weight = mix(kept.weight, now.weight, frame.weight);
    let blend = frame.weight * now.weight / weight;
    let color = previous.rgb + (now.color - previous.rgb) * blend;
    let level = mix(photo_level(exposed_peak(previous.rgb)) * kept.shown, photo_level(exposed_peak(now.color)), blend);
    return Mean(color, Tally(weight, 0.0, shown_share(level, exposed_peak(color))));
}

fn reprojected(pixel: vec2u, center: vec2i, now: Estimate) -> Mean {
    let place = vec2f(pixel) + dilated_motion(center) * pixels_apart();
    let was_seen = all(place > vec2f(-1.0)) && all(place < vec2f(frame.output_size));
    let source = select(vec2f(0.0), place, was_seen);
    let previous = previous_filtered(source);
    let left = sample_at(center - vec2i(1, 0));
    let right = sample_at(center + vec2i(1, 0));
    let above = sample_at(center - vec2i(0, 1));
    let below = sample_at(center + vec2i(0, 1));
    let low = min(min(min(left, right), min(above, below)), now.low);
    let high = max(max(max(left, right), max(above, below)), now.high);
    let held = clamp(previous.rgb, low, high);

    let blur = 4.0 * fract(place) * (1.0 - fract(place));
    let share = saturate(frame.weight + RESAMPLING_WEIGHT * max(blur.x, blur.y) / pixels_apart().x);
    let weights = vec2f(select(0.0, previous.a, was_seen) * (1.0 - share), now.weight * share);
    // History that lies as far outside the samples' range as that is wide was of something else.
    let outside = max3(abs(previous.rgb - held)) / max(max3(high - low), 1e-30);
    let doubt = select(1.0, smoothstep(0.0, 1.0, outside), was_seen);
    var color = now.color;
    var level: f32;
    if UPSAMPLES {
        color = mix(now.color, now.interpolated, doubt);
        level = photo_level(exposed_peak(color));
    } else {
        // Too few frames count to average the jitter away, so the samples are interpolated to the pixel's centre.
        let towards = abs(frame.jitter);
        let shares = vec3f(1.0 - towards.x - towards.y, towards);
        let near = mat3x3f(now.color, select(left, right, frame.jitter.x > 0.0), select(above, below, frame.jitter.y > 0.0));
        color = near * shares;
        level = dot(vec3f(photo_level(exposed_peak(near[0])), photo_level(exposed_peak(near[1])), photo_level(exposed_peak(near[2]))), shares);
    }
    let kept = weights.x * (1.0 - doubt) / (weights.x + weights.y);
    color += (held - color) * kept;
    level = mix(level, clamp(previous_level(source), photo_level(exposed_peak(low)), photo_level(exposed_peak(high))), kept);
    return Mean(color, Tally(weights.x + weights.y, 0.0, shown_share(level, exposed_peak(color))));
}

fn paper_at(sample: vec2i) -> f32 {
    let pixel = inside(sample, frame.size);
    return f32(shows_paper(pixel, textureLoad(depth_image, pixel, 0)));
}

// The share of a pixel that shows paper. Like its colour, it is a mean, which in motion is held to what lies around.
fn mean_paper(pixel: vec2u, center: vec2i) -> f32 {
    let now = paper_at(center);
    var previous = now;
    if REUSE == REUSE_AVERAGED {
        previous = unpack_tally(textureLoad(previous_mean, pixel, 0).a).paper;
    } else if REUSE == REUSE_REPROJECTED {
        let around = now + paper_at(center + vec2i(1, 0)) + paper_at(center - vec2i(1, 0)) + paper_at(center + vec2i(0, 1)) + paper_at(center - vec2i(0, 1));
        let place = vec2i(round(vec2f(pixel) + dilated_motion(center) * pixels_apart()));
        previous = select(unpack_tally(previous_at(place, 0, 0).a).paper, now, around == 5.0 * now);
    }
    return mix(previous, now, frame.weight);
}

@compute @workgroup_size(8, 8)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= frame.output_size) {
        return;
    }
    var center = vec2i(pixel);
    var now: Estimate;
    if UPSAMPLES {
        let place = (vec2f(pixel) + 0.5) / pixels_apart() + frame.jitter - 0.5;
        center = vec2i(inside(vec2i(round(place)), frame.size));
        now = upsampled(place);
    } else {
        let color = sample_at(center);
        now = Estimate(color, 1.0, color, color, color);
    }
    var mean = Mean(now.interpolated, Tally(now.weight, 0.0, 1.0));
    if REUSE == REUSE_AVERAGED {
        mean = averaged(pixel, now);
    } else if REUSE == REUSE_REPROJECTED {
        mean = reprojected(pixel, center, now);
    }
    if HAS_PAPER {
        mean.tally.paper = mean_paper(pixel, center);
    }
    textureStore(next_mean, pixel, bitcast<vec4u>(vec4f(mean.color, pack_tally(mean.tally))));
}
