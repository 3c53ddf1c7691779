// A surface in four words, so that shading reads one texel:
//   x  the square root of the base colour, and the roughness
//   y  the emission, or UNLIT
//   z  the shading normal in 24 bits, and the metalness
//   w  the face's normal in 24 bits, and the specular factor

#include lib/packing
#include render/surface

// No emission packs to this.
const UNLIT = 1u;

fn pack_surface(surface: Surface) -> vec4u {
    let finish = surface.finish;
    let factors = vec2u(saturate(vec2f(finish.metallic, finish.specular)) * 255.0 + 0.5) << vec2u(24u);
    return vec4u(
        pack4x8unorm(vec4f(sqrt(max(finish.base, vec3f(0.0))), finish.roughness)),
        select(pack_rgbe(surface.emission), UNLIT, surface.is_unlit),
        pack_normal(surface.normal) | factors.x,
        pack_normal(surface.face_normal) | factors.y,
    );
}

fn unpack_surface(words: vec4u) -> Surface {
    let color = unpack4x8unorm(words.x);
    let factors = vec2f(words.zw >> vec2u(24u)) / 255.0;
    let finish = Finish(color.rgb * color.rgb, factors.x, color.a, factors.y);
    return Surface(finish, unpack_rgbe(words.y), unpack_normal(words.z), unpack_normal(words.w), words.y == UNLIT);
}

// Twelve bits an axis of the octahedral map. An odd number of steps keeps the axes exact.
fn pack_normal(normal: vec3f) -> u32 {
    let steps = vec2u(to_octahedron(normal) * 2047.0 + 2047.5);
    return steps.x | (steps.y << 12u);
}

fn unpack_normal(bits: u32) -> vec3f {
    return from_octahedron((vec2f(vec2u(bits, bits >> 12u) & vec2u(4095u)) - 2047.0) / 2047.0);
}
