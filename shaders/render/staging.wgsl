// What stands behind and under the subject, and how a picture is cut out of it.

#include lib/math

struct Stage {
    // The radiance that the eye sees in the sky's place.
    backdrop: vec3f,
    has_backdrop: u32,
    // Of a ground of which only the shadows are kept: above the eye in grid units, and unshaded.
    // The luminance is negative if there is none.
    ground_height: f32,
    ground_luminance: f32,
    // 0 for the whole picture, or one of the two below.
    cut: u32,
    // What the meter counts a pixel of the background for.
    background_weight: f32,
}

@bound var<uniform> stage: Stage;

const CUT_LIGHT = 1u;
const CUT_ALPHA = 2u;
// A ground that is darker by less than this share is clear, or its noise would leave a veil.
const FAINTEST_SHADOW = 0.03;

fn background(sky: vec3f) -> vec3f {
    return select(sky, stage.backdrop, stage.has_backdrop != 0u);
}

fn catches_shadows(offset: vec3f, face_normal: vec3f) -> bool {
    return stage.ground_luminance >= 0.0 && face_normal.y > 0.999 && abs(offset.y - stage.ground_height) < 5e-4 * length(offset);
}

// What a solid surface or the background shows. `whole` is all its light, whatever the layer.
fn cut_out(shown: vec3f, whole: vec3f, is_background: bool, is_caught: bool) -> vec3f {
    if stage.cut == CUT_ALPHA {
        let shadow = saturate(1.0 - (luminance(whole) + TINY) / ((1.0 - FAINTEST_SHADOW) * stage.ground_luminance + TINY));
        return vec3f(select(f32(!is_background), shadow, is_caught));
    }
    return select(shown, vec3f(0.0), stage.cut == CUT_LIGHT && (is_background || is_caught));
}

// The light that see-through surfaces add, or in the alpha layer the share that they hide.
fn laid_over(light: vec3f, through: vec3f) -> vec3f {
    return select(light, 1.0 - through, stage.cut == CUT_ALPHA);
}
