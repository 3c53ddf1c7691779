// A cube map as an equirectangular panorama, with +Y at the top and −Z in the middle.

struct Unfolding {
    map_from_world: mat4x4f,
    size: vec2f,
    // Along each side of a texel.
    samples: vec2f,
}

@group(0) @binding(0) var cube: texture_cube<f32>;
@group(0) @binding(1) var nearest: sampler;
@group(0) @binding(2) var<uniform> unfolding: Unfolding;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var sum = vec4f(0.0);
    for (var y = 0.5; y < unfolding.samples.y; y += 1.0) {
        for (var x = 0.5; x < unfolding.samples.x; x += 1.0) {
            let uv = (floor(pixel.xy) + vec2f(x, y) / unfolding.samples) / unfolding.size;
            let around = radians(360.0) * (uv.x - 0.5);
            let down = radians(180.0) * uv.y;
            let direction = vec4f(sin(around) * sin(down), cos(down), -cos(around) * sin(down), 0.0);
            let radiance = textureSampleLevel(cube, nearest, (unfolding.map_from_world * direction).xyz, 0.0).rgb;
            // Each sample counts by its solid angle.
            sum += vec4f(radiance, 1.0) * sin(down);
        }
    }
    return sum / sum.w;
}
