// Lines in the scene, hidden by the surfaces of the picture under them.

// The picture may have fewer pixels than the window, so on a slanting surface its depth is off by
// about this share.
const DEPTH_TOLERANCE = 0.015;

const OPACITY = 0.75;

struct Placement {
    view_from_local: mat4x4f,
    clip_from_view: mat4x4f,
    view_from_clip: mat4x4f,
    // How far behind a surface a line still shows, in x.
    slack: vec4f,
}

@group(0) @binding(0) var<uniform> placement: Placement;
@group(0) @binding(1) var depth_image: texture_depth_2d;

struct End {
    @builtin(position) position: vec4f,
    @location(0) clip: vec4f,
    @location(1) depth: f32,
    @location(2) color: vec3f,
}

@vertex
fn corner(@location(0) local: vec3f, @location(1) color: vec4f) -> End {
    let in_view = placement.view_from_local * vec4f(local, 1.0);
    let clip = placement.clip_from_view * in_view;
    return End(clip, clip, -in_view.z, color.rgb);
}

@fragment
fn color(end: End) -> @location(0) vec4f {
    let size = textureDimensions(depth_image);
    let uv = saturate(end.clip.xy / end.clip.w * vec2f(0.5, -0.5) + 0.5);
    // Depth is reversed, so 0 is the sky.
    let stored = textureLoad(depth_image, min(vec2u(uv * vec2f(size)), size - 1u), 0);
    let surface = placement.view_from_clip * vec4f(0.0, 0.0, stored, 1.0);
    if stored > 0.0 && end.depth > -surface.z / surface.w * (1.0 + DEPTH_TOLERANCE) + placement.slack.x {
        discard;
    }
    return vec4f(end.color, OPACITY);
}
