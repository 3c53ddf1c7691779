// How a lamp fades, as in KHR_lights_punctual.

// `cosine` is from a spot's axis.
fn spot_fade(cosine: f32, scale: f32, offset: f32) -> f32 {
    let fade = saturate(cosine * scale + offset);
    return fade * fade;
}

// At the root of `square` from the lamp.
fn range_window(square: f32, inverse_range: f32) -> f32 {
    let reach = square * inverse_range * inverse_range;
    return saturate(1.0 - reach * reach);
}
