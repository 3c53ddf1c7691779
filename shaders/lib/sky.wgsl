// Light from outside, as RGBE panoramas. A uniform sky is one texel.

#include lib/grid
#include lib/packing

// As the eye sees it.
@bound var sky_picture: texture_2d<u32>;
// Small, and without the suns that became lights.
@bound var sky_glow: texture_2d<u32>;

fn panorama_place(direction: vec3f) -> vec2f {
    return vec2f(0.5 + atan2(direction.x, -direction.z + 1e-20) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn sky_for_cones(direction: vec3f) -> vec3f {
    let size = textureDimensions(sky_glow);
    if size.x == 1u {
        return grid.sky_tint;
    }
    let texel = min(vec2u(panorama_place(direction) * vec2f(size)), size - 1u);
    return unpack_rgbe(textureLoad(sky_glow, texel, 0).x) * grid.sky_tint;
}

fn sky_for_eye(direction: vec3f) -> vec3f {
    let size = vec2i(textureDimensions(sky_picture));
    if size.x == 1 {
        return grid.sky_tint;
    }
    let place = panorama_place(direction) * vec2f(size) - 0.5;
    var sum = vec3f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let texel = vec2i(floor(place)) + vec2i(corner_offset(corner).xy);
        let weight = 1.0 - abs(vec2f(texel) - place);
        let wrapped = vec2i((texel.x + size.x) % size.x, clamp(texel.y, 0, size.y - 1));
        sum += unpack_rgbe(textureLoad(sky_picture, wrapped, 0).x) * weight.x * weight.y;
    }
    return sum * grid.sky_tint;
}
