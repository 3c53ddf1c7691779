// Keeps the mean, and turns it into sRGB.

#include render/frame
#include render/tone

override CODING: u32;
override HAS_SQUARES: bool;

@bound var<uniform> exposure: vec4f;
@bound var next_mean: texture_2d<u32>;
@bound var mean: texture_storage_2d<rgba32float, write>;
@bound var finished_mean: texture_2d<f32>;
@bound var squares_image: texture_2d<u32>;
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

fn with_squares(pixel: vec2u, color: vec3f) -> vec3f {
    let bits = textureLoad(squares_image, pixel * frame.size / frame.output_size, 0).r;
    let side = f32(max(bits & 255u, 1u));
    let is_edge = (bits & 256u) != 0u && (bits & 255u) != 0u;
    // The smaller a square is, the more cones it costs, and the hotter it is drawn.
    return mix(color, heat_color(1.0 - log2(side) / 5.0), select(0.0, 0.6, is_edge));
}

fn display(pixel: vec2u, value: vec3f) {
    var color = coded(value);
    if HAS_SQUARES {
        color = with_squares(pixel, color);
    }
    textureStore(next_display, pixel, vec4f(color, 1.0));
}

@compute @workgroup_size(8, 8)
fn keep_and_display(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.output_size) {
        let value = bitcast<vec4f>(textureLoad(next_mean, id.xy, 0));
        textureStore(mean, id.xy, value);
        display(id.xy, value.rgb);
    }
}

@compute @workgroup_size(8, 8)
fn display_again(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.output_size) {
        display(id.xy, textureLoad(finished_mean, id.xy, 0).rgb);
    }
}
