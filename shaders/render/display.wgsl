// Turns the mean into sRGB. While things move, the mean holds a single jittered frame, and edges
// are smoothed by blending with the last display instead (Karis 2014).

#include render/frame
#include render/tone

override CODING: u32;
override PERSISTS: bool;
override HAS_SQUARES: bool;

@bound var<uniform> exposure: vec4f;
@bound var mean: texture_2d<f32>;
@bound var depth_image: texture_depth_2d;
@bound var squares_image: texture_2d<u32>;
@bound var previous_display: texture_2d<f32>;
@bound var linear_sampler: sampler;
@bound var next_display: texture_storage_2d<rgba8unorm, write>;

fn coded(value: vec3f) -> vec3f {
    if CODING == CODING_LIGHT {
        return srgb_encoded(tone_mapped(value * exposure.x, frame.tone_map));
    } else if CODING == CODING_COLOR {
        return srgb_encoded(value);
    } else if CODING == CODING_DEPTH {
        return value * exposure.x;
    } else if CODING == CODING_LUMINANCE {
        let range = frame.luminance_range;
        return heat_color((log2(max(luminance(value), 1e-30)) - range.x) / (range.y - range.x));
    } else if CODING == CODING_STEPS {
        return heat_color(value.x / HOTTEST_STEPS);
    }
    return value;
}

fn mean_at(pixel: vec2i) -> vec3f {
    return textureLoad(mean, clamp(pixel, vec2i(0), vec2i(frame.size) - 1), 0).rgb;
}

// What was shown of this point before, held within the colours that are around it now.
fn with_history(pixel: vec2u, value: vec3f, color: vec3f) -> vec3f {
    let clip = frame.previous_clip_from_clip * vec4f(pixel_ndc(pixel), textureLoad(depth_image, pixel, 0), 1.0);
    let uv = clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5;
    let previous = textureSampleLevel(previous_display, linear_sampler, uv, 0.0).rgb;
    let left = mean_at(vec2i(pixel) + vec2i(-1, 0));
    let right = mean_at(vec2i(pixel) + vec2i(1, 0));
    let above = mean_at(vec2i(pixel) + vec2i(0, -1));
    let below = mean_at(vec2i(pixel) + vec2i(0, 1));
    let low = coded(min(min(min(left, right), min(above, below)), value));
    let high = coded(max(max(max(left, right), max(above, below)), value));
    let was_seen = clip.w > 0.0 && all(uv == saturate(uv));
    return select(color, mix(color, clamp(previous, min(low, color), max(high, color)), frame.persistence), was_seen);
}

fn with_squares(pixel: vec2u, color: vec3f) -> vec3f {
    let bits = textureLoad(squares_image, pixel, 0).r;
    let side = f32(max(bits & 255u, 1u));
    let is_edge = (bits & 256u) != 0u && (bits & 255u) != 0u;
    // The smaller a square is, the more cones it costs, and the hotter it is drawn.
    return mix(color, heat_color(1.0 - log2(side) / 5.0), select(0.0, 0.6, is_edge));
}

@compute @workgroup_size(8, 8)
fn display(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= frame.size) {
        return;
    }
    let value = textureLoad(mean, pixel, 0).rgb;
    var color = coded(value);
    if PERSISTS {
        color = with_history(pixel, value, color);
    }
    if HAS_SQUARES {
        color = with_squares(pixel, color);
    }
    textureStore(next_display, pixel, vec4f(color, 1.0));
}
