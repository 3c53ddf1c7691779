// A smaller copy of an image. Each texel is the mean of a grid of samples over what it covers.

@group(0) @binding(0) var image: texture_2d<f32>;
// The copy's size, and the samples along each side of a texel.
@group(0) @binding(1) var<uniform> grid: vec4f;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var sum = vec4f(0.0);
    for (var y = 0.5; y < grid.w; y += 1.0) {
        for (var x = 0.5; x < grid.z; x += 1.0) {
            let uv = (floor(pixel.xy) + vec2f(x, y) / grid.zw) / grid.xy;
            sum += textureLoad(image, vec2u(uv * vec2f(textureDimensions(image))), 0);
        }
    }
    return sum / (grid.z * grid.w);
}
