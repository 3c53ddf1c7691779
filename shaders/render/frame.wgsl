// What every pass knows of the frame. An offset is a point relative to the eye, in grid units.

#include lib/math

struct Frame {
    // Both include the jitter.
    clip_from_offset: mat4x4f,
    offset_from_clip: mat4x4f,
    // To the last frame, and neither includes it.
    previous_clip_from_clip: mat4x4f,
    previous_clip_from_offset: mat4x4f,
    eye: vec3f,
    is_parallel: u32,
    forward: vec3f,
    voxel_size: f32,
    // Of the samples, and of the picture that they add up to.
    size: vec2u,
    output_size: vec2u,
    // How far the samples' picture is shifted, in its pixels with y down.
    jitter: vec2f,
    // The log2 of the luminance at each end of the heat ramp.
    luminance_range: vec2f,
    // A point of the unit square. Those of successive frames cover it evenly.
    noise: vec2f,
    // This frame's share of the mean.
    weight: f32,
    // Left of this pixel column there is no indirect light.
    split: f32,
    // 0 hides direct light.
    direct_share: f32,
    // Added to mip levels, so that a still picture grows as sharp as its samples allow.
    texture_bias: f32,
    // How far the exposure moves towards what is metered.
    adaptation: f32,
    // 0 for automatic exposure.
    fixed_exposure: f32,
    compensation: f32,
    tone_map: u32,
    // One of FILTER_*.
    texture_filter: u32,
    // Whether anything but the camera has moved since the last frame.
    has_motion: u32,
}

@bound var<uniform> frame: Frame;

// A photographer's grey card.
const MIDDLE_GREY = 0.18;
// A motion that leads out of any picture, within half precision.
const OUT_OF_VIEW = 60000.0;

fn pixel_ndc(pixel: vec2u) -> vec2f {
    return (vec2f(pixel) + 0.5) / vec2f(frame.size) * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
}

fn ndc_pixel(ndc: vec2f) -> vec2f {
    return (ndc * vec2f(0.5, -0.5) + 0.5) * vec2f(frame.size);
}

fn place_in_picture(offset: vec3f) -> vec2f {
    let clip = frame.clip_from_offset * vec4f(offset, 1.0);
    return ndc_pixel(clip.xy / clip.w);
}

fn nearest_pixel(place: vec2f) -> vec2u {
    return vec2u(clamp(place, vec2f(0.0), vec2f(frame.size - 1u)));
}

// Where a pixel's surface was in the last frame, less where it is, in pixels and without jitter.
fn motion_from(previous_clip: vec4f, pixel: vec2u) -> vec2f {
    let motion = ndc_pixel(previous_clip.xy / previous_clip.w) - (vec2f(pixel) + 0.5 - frame.jitter);
    return select(vec2f(OUT_OF_VIEW), clamp(motion, vec2f(-OUT_OF_VIEW), vec2f(OUT_OF_VIEW)), previous_clip.w > 0.0);
}

// The motion of a surface at rest.
fn camera_motion(pixel: vec2u, depth: f32) -> vec2f {
    let ndc = pixel_ndc(pixel) - frame.jitter / vec2f(frame.size) * vec2f(2.0, -2.0);
    return motion_from(frame.previous_clip_from_clip * vec4f(ndc, depth, 1.0), pixel);
}

// Depth is reversed, and 0 where nothing was drawn; there this gives a point on the near plane.
fn pixel_offset(pixel: vec2u, depth: f32) -> vec3f {
    let offset = frame.offset_from_clip * vec4f(pixel_ndc(pixel), select(depth, 1.0, depth == 0.0), 1.0);
    return offset.xyz / offset.w;
}

fn to_eye_from(offset: vec3f) -> vec3f {
    return -select(normalize(offset), frame.forward, frame.is_parallel != 0u);
}
