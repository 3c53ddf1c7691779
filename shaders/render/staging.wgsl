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
}

@bound var<uniform> stage: Stage;

// The ground fades into the backdrop as its light comes this near to the open ground's, as shares
// of it. Otherwise the cones' noise would mottle the paper, and leave a veil in the alpha.
const FADE = vec2f(0.04, 0.16);

fn background(sky: vec3f) -> vec3f {
    return select(sky, stage.backdrop, stage.has_backdrop != 0u);
}

fn catches_shadows(offset: vec3f, face_normal: vec3f) -> bool {
    return stage.ground_luminance >= 0.0 && face_normal.y > 0.999 && abs(offset.y - stage.ground_height) < 5e-4 * length(offset);
}

// The light that a point of the ground shows, over what it gets, and the share of it that is shadow.
fn caught(whole: vec3f) -> vec2f {
    let ratio = (luminance(whole) + TINY) / (stage.ground_luminance + TINY);
    let kept = mix(1.0, ratio, smoothstep(FADE.x, FADE.y, abs(1.0 - ratio)));
    return vec2f(kept / max(ratio, 1e-6), saturate(1.0 - kept));
}

// What a solid surface or the background shows. `whole` is all its light, whatever the layer.
fn cut_out(shown: vec3f, whole: vec3f, is_background: bool, is_caught: bool) -> vec3f {
    let ground = select(vec2f(1.0, f32(!is_background)), caught(whole), is_caught);
    if stage.cut == CUT_ALPHA {
        return vec3f(ground.y);
    }
    return select(shown * ground.x, vec3f(0.0), stage.cut == CUT_LIGHT && (is_background || is_caught));
}

// The light that see-through surfaces add, or in the alpha layer the share that they hide.
fn laid_over(light: vec3f, through: vec3f) -> vec3f {
    return select(light, 1.0 - through, stage.cut == CUT_ALPHA);
}
