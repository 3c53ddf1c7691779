// A pixel that a window covers by a tenth is as white as the window once its mean light is tone mapped, which makes
// stairs of the edge. So the picture shows the mean of its samples' screen levels, and keeps the light as it is.

#include lib/math
#include render/tally
#include render/tone

// The tally's `shown`, from the mean `level` of the samples and the exposed `peak` of their mean light.
fn shown_share(level: f32, peak: f32) -> f32 {
    return saturate((level + TINY) / (photo_level(peak) + TINY));
}

fn is_bright_edge(mean: vec4f) -> bool {
    return unpack_tally(mean.a).shown < 1.0;
}

// One of the four pixels beside this one, in a picture of `size`.
fn pixel_beside(pixel: vec2u, side: i32, size: vec2u) -> vec2i {
    let step = select(vec2i(1, 0), vec2i(0, 1), side > 1) * (2 * (side & 1) - 1);
    return clamp(vec2i(pixel) + step, vec2i(0), vec2i(size) - 1);
}

// The `mean`, with the light that gives its samples' mean level at this `exposure`. `beside` are the four pixels' around it.
fn with_smooth_edge(mean: vec4f, beside: mat4x3f, exposure: f32) -> vec4f {
    let peak = max3(mean.rgb);
    var darkest = mean.rgb;
    var highest = peak;
    for (var side = 0; side < 4; side++) {
        darkest = select(darkest, beside[side], max3(beside[side]) < max3(darkest));
        highest = max(highest, max3(beside[side]));
    }
    // Noise also spreads a pixel's samples, and must not darken it. It leaves no contrast with the pixels around.
    let lowest = max3(darkest);
    let shown = max(unpack_tally(mean.a).shown, 2.0 * lowest / (highest + TINY) - 1.0);
    let wanted = min(photo_peak(photo_level(peak * exposure) * shown) / exposure, peak);
    // Towards the dark side's colour, or else the bright side's would leave a fringe.
    let light = mix(darkest, mean.rgb, saturate((wanted - lowest) / (peak - lowest + TINY)));
    return vec4f(light * min(wanted / (lowest + TINY), 1.0), mean.a);
}
