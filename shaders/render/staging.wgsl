// What stands behind and under the subject, and how a picture is cut out of it.

#include lib/math

struct Stage {
    // The radiance that the eye sees in the sky's place.
    backdrop: vec3f,
    has_backdrop: u32,
    // Of a ground that is there for its shadows: above the eye in grid units, and unshaded.
    // The luminance is negative if there is none.
    ground_height: f32,
    ground_luminance: f32,
    // 0 for the whole picture, or one of the two below.
    cut: u32,
    // What the meter counts a pixel of the background for.
    background_weight: f32,
    // The radiance of white paper on open ground, and whether the meter goes by that.
    white: vec3f,
    meters_paper: u32,
}

@bound var<uniform> stage: Stage;

// The ground fades into the backdrop as its light comes this near to the open ground's, as shares
// of it. Otherwise the cones' noise would mottle the paper, and leave a veil in the alpha.
const FADE = vec2f(0.04, 0.16);

// The sign of a sample's alpha marks ground that has no glass before it.
const BARE_GROUND = 0x80000000u;

fn background(sky: vec3f) -> vec3f {
    return select(sky, stage.backdrop, stage.has_backdrop != 0u);
}

fn is_at_ground_level(offset: vec3f) -> bool {
    return stage.ground_luminance >= 0.0 && abs(offset.y - stage.ground_height) < 5e-4 * length(offset);
}

fn catches_shadows(offset: vec3f, face_normal: vec3f) -> bool {
    return face_normal.y > 0.999 && is_at_ground_level(offset);
}

// The share of a point of the ground that is shadow.
fn shadow_share(whole: vec3f) -> f32 {
    let lack = 1.0 - (luminance(whole) + TINY) / (stage.ground_luminance + TINY);
    return saturate(lack * smoothstep(FADE.x, FADE.y, lack));
}

// What a solid surface or the background shows. `whole` is all its light, whatever the layer.
fn cut_out(shown: vec3f, whole: vec3f, is_background: bool, is_caught: bool) -> vec3f {
    if stage.cut == CUT_ALPHA {
        return vec3f(select(f32(!is_background), shadow_share(whole), is_caught));
    }
    return select(shown, vec3f(0.0), stage.cut == CUT_LIGHT && (is_background || is_caught));
}

// The light that see-through surfaces add, or in the alpha layer the share that they hide.
fn laid_over(light: vec3f, through: vec3f) -> vec3f {
    return select(light, 1.0 - through, stage.cut == CUT_ALPHA);
}
