// The paper behind and under a subject. It is displayed in its own colour and with no tone curve, so white paper is white.

#include render/frame
#include render/staging

// Whether the picture is displayed with paper.
override HAS_PAPER: bool = false;

// The mean keeps the share of each pixel that shows paper in these bits of its alpha, where they change next to nothing.
const PAPER_BITS = 0xfffu;

// Glass may stand before it.
fn shows_paper(pixel: vec2u, depth: f32) -> bool {
    return depth == 0.0 || is_at_ground_level(pixel_offset(pixel, depth));
}

fn paper_share(mean: vec4f) -> f32 {
    return select(0.0, f32(bitcast<u32>(mean.a) & PAPER_BITS) / f32(PAPER_BITS), HAS_PAPER);
}

fn with_paper_share(mean: vec4f, share: f32) -> vec4f {
    return vec4f(mean.rgb, bitcast<f32>((bitcast<u32>(mean.a) & ~PAPER_BITS) | u32(share * f32(PAPER_BITS) + 0.5)));
}

// A pixel's light, in which bare ground has faded into the backdrop, and its share of paper. `samples` are the last frame's.
fn on_paper(mean: vec4f, pixel: vec2u, samples: texture_2d<u32>) -> vec4f {
    var light = mean.rgb;
    if HAS_PAPER && textureLoad(samples, pixel * frame.size / frame.output_size, 0).a >= BARE_GROUND {
        let apart = max3(abs(light - stage.backdrop)) / (max3(stage.backdrop) + TINY);
        light = mix(stage.backdrop, light, smoothstep(FADE.x, FADE.y, apart));
    }
    return vec4f(light, paper_share(mean));
}

// What the screen shows for paper whose exposed light is `exposed`.
fn paper_shown(exposed: vec3f) -> vec3f {
    return saturate(exposed / max(stage.white / luminance(stage.white), vec3f(1e-3)));
}
