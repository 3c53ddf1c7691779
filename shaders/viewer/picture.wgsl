// Stretches the picture over the viewport.

// For a target that encodes sRGB itself. The picture is encoded already.
override DECODES: bool;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the viewport.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    return Corner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

@fragment
fn color(corner: Corner) -> @location(0) vec4f {
    let value = textureSampleLevel(picture, picture_sampler, corner.uv, 0.0).rgb;
    if DECODES {
        // IEC 61966-2-1.
        return vec4f(select(pow((value + 0.055) / 1.055, vec3f(2.4)), value / 12.92, value <= vec3f(0.04045)), 1.0);
    }
    return vec4f(value, 1.0);
}
