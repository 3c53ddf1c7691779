// Cuts a viewport out of Bevy's prepass, forward or deferred, and decodes it.

// Its corner and size.
@group(0) @binding(0) var<uniform> viewport: vec4f;
@group(0) @binding(1) var depths: texture_depth_2d;
@group(0) @binding(2) var normals: texture_2d<f32>;
@group(0) @binding(3) var motions: texture_2d<f32>;
@group(0) @binding(4) var deferred: texture_2d<u32>;

struct Surface {
    @location(0) normal: vec4f,
    @location(1) roughness: f32,
    @location(2) motion: vec2f,
    @builtin(frag_depth) depth: f32,
}

// From 12 bits for each coordinate of an octahedral map (Cigolle et al. 2014).
fn deferred_normal(bits: u32) -> vec3f {
    let flat = vec2f(vec2u(bits, bits >> 12u) & vec2u(0xfffu)) * (2.0 / 4095.0) - 1.0;
    let height = 1.0 - abs(flat.x) - abs(flat.y);
    let folded = (1.0 - abs(flat.yx)) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0));
    return vec3f(select(flat, folded, height < 0.0), height);
}

@fragment
fn main(@builtin(position) position: vec4f) -> Surface {
    let pixel = vec2u(position.xy + viewport.xy);
    let forward = textureLoad(normals, pixel, 0);
    let material = textureLoad(deferred, min(pixel, textureDimensions(deferred) - 1u), 0);
    let is_deferred = any(material != vec4u(0u));
    let normal = select(forward.xyz * 2.0 - 1.0, deferred_normal(material.w), is_deferred);
    return Surface(
        vec4f(normalize(normal), 0.0),
        select(decode_roughness(forward), unpack4x8unorm(material.x).w, is_deferred),
        // Bevy's vectors point from the last frame to this one, in shares of the viewport.
        -textureLoad(motions, pixel, 0).xy * viewport.zw,
        // A surface with a lightmap is left out, and so keeps Bevy's light.
        select(textureLoad(depths, pixel, 0), 0.0, ((material.w >> 24u) & LIGHTMAP_FLAG) != 0u),
    );
}
