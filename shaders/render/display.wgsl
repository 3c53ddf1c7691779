// Copies this frame's mean back into the picture, and turns the picture into sRGB.

#include render/edges
#include render/look
#include render/paper
#include render/resampling
#include render/tone

override CODING: u32;
override HAS_SQUARES: bool;
override IS_DEFOCUSED: bool = false;
override HAS_BLOOM: bool = false;

@bound var<uniform> exposure: vec4f;
@bound var next_mean: texture_2d<u32>;
@bound var mean: texture_storage_2d<rgba32float, write>;
@bound var finished_mean: texture_2d<f32>;
@bound var samples: texture_2d<u32>;
@bound var defocused: texture_2d<f32>;
@bound var glow: texture_2d<f32>;
@bound var<uniform> glow_size: vec2u;
@bound var squares_image: texture_2d<u32>;
@bound var next_display: texture_storage_2d<rgba8unorm, write>;

// `paper` is the share of the pixel that shows it.
fn coded(value: vec3f, paper: f32) -> vec3f {
    if CODING == CODING_LIGHT {
        let exposed = min(value * exposure.x, vec3f(1e30));
        var shown = tone_mapped(balanced(exposed, exposure.z), frame.tone_map);
        if HAS_PAPER {
            shown = mix(saturate(shown), paper_shown(exposed), paper);
        }
        return srgb_encoded(shown);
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
    var colors = array(SQUARE_COLOR_EMPTY, SQUARE_COLOR_SURROUNDED, SQUARE_COLOR_YOUNG, SQUARE_COLOR_PIXEL);
    // Its edge is drawn, and its inside tinted.
    return mix(color, unpack4x8unorm(colors[bits & 3u]).rgb, select(0.1, 0.6, (bits & 256u) != 0u));
}

// `value` is as `on_paper` gives it.
fn display(pixel: vec2u, value: vec4f) {
    var color = coded(value.rgb, value.a);
    if HAS_SQUARES {
        color = with_squares(pixel, color);
    }
    textureStore(next_display, pixel, vec4f(color, 1.0));
}

@compute @workgroup_size(8, 8)
fn keep_and_display(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.output_size) {
        var value = bitcast<vec4f>(textureLoad(next_mean, id.xy, 0));
        textureStore(mean, id.xy, value);
        if CODING == CODING_LIGHT && is_bright_edge(value) {
            var beside = mat4x3f();
            for (var side = 0; side < 4; side++) {
                beside[side] = bitcast<vec3f>(textureLoad(next_mean, pixel_beside(id.xy, side, frame.output_size), 0).rgb);
            }
            value = with_smooth_edge(value, beside, exposure.x);
        }
        display(id.xy, on_paper(value, id.xy, samples));
    }
}

@compute @workgroup_size(8, 8)
fn keep(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.output_size) {
        textureStore(mean, id.xy, bitcast<vec4f>(textureLoad(next_mean, id.xy, 0)));
    }
}

@compute @workgroup_size(8, 8)
fn display_finished(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.output_size) {
        var value = textureLoad(finished_mean, id.xy, 0);
        if CODING == CODING_LIGHT && is_bright_edge(value) {
            var beside = mat4x3f();
            for (var side = 0; side < 4; side++) {
                beside[side] = textureLoad(finished_mean, pixel_beside(id.xy, side, frame.output_size), 0).rgb;
            }
            value = with_smooth_edge(value, beside, exposure.x);
        }
        value = on_paper(value, id.xy, samples);
        if IS_DEFOCUSED {
            value = textureLoad(defocused, id.xy, 0);
        }
        if HAS_BLOOM {
            value = vec4f(mix(value.rgb, resampled(glow, glow_size, id.xy, frame.output_size), look.bloom), value.a);
        }
        display(id.xy, value);
    }
}
