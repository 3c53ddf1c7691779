// An image at another size. The twin of `resampled` in `trace::develop::optics`.

// One `pixel` of the image at `size`, by a tent that is as wide as two of the larger pixels.
fn resampled(image: texture_2d<f32>, image_size: vec2u, pixel: vec2u, size: vec2u) -> vec3f {
    let ratio = vec2f(image_size) / vec2f(size);
    let place = (vec2f(pixel) + 0.5) * ratio - 0.5;
    let radius = max(ratio, vec2f(1.0));
    let first = max(vec2i(ceil(place - radius)), vec2i(0));
    let last = min(vec2i(floor(place + radius)), vec2i(image_size) - 1);
    var sum = vec4f(0.0);
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            let tent = 1.0 - abs(vec2f(vec2i(x, y)) - place) / radius;
            sum += vec4f(textureLoad(image, vec2i(x, y), 0).rgb, 1.0) * (tent.x * tent.y);
        }
    }
    return sum.rgb / sum.a;
}
