// The paper behind and under a subject. It is displayed in its own colour and with no tone curve, so white paper is white.

#include render/frame
#include render/staging
#include render/tally

// Whether the picture is displayed with paper.
override HAS_PAPER: bool = false;

// Glass may stand before it.
fn shows_paper(pixel: vec2u, depth: f32) -> bool {
    return depth == 0.0 || is_at_ground_level(pixel_offset(pixel, depth));
}

// A pixel's light, in which bare ground has faded into the backdrop, and its share of paper. `samples` are the last frame's.
fn on_paper(mean: vec4f, pixel: vec2u, samples: texture_2d<u32>) -> vec4f {
    var light = mean.rgb;
    if HAS_PAPER && textureLoad(samples, pixel * frame.size / frame.output_size, 0).a >= BARE_GROUND {
        let apart = max3(abs(light - stage.backdrop)) / (max3(stage.backdrop) + TINY);
        light = mix(stage.backdrop, light, smoothstep(FADE.x, FADE.y, apart));
    }
    return vec4f(light, unpack_tally(mean.a).paper);
}

// What the screen shows for paper whose exposed light is `exposed`.
fn paper_shown(exposed: vec3f) -> vec3f {
    return saturate(exposed / max(stage.white / luminance(stage.white), vec3f(1e-3)));
}
