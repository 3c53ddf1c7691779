// A surface in four words, so that shading reads one texel:
//   x  the square root of the base colour, and the roughness
//   y  the emission, or UNLIT or HAS_EXTENSIONS
//   z  the shading normal in 24 bits, and the metalness
//   w  the face's normal in 24 bits, and the specular factor

#include lib/brdf
#include lib/packing

// Both normals are on the viewer's side.
struct Surface {
    finish: Finish,
    emission: vec3f,
    normal: vec3f,
    face_normal: vec3f,
    is_unlit: bool,
}

// No emission packs to these.
const UNLIT = 1u;
const HAS_EXTENSIONS = 2u;

fn pack_surface(surface: Surface, has_extensions: bool) -> vec4u {
    let finish = surface.finish;
    return vec4u(
        pack_color(finish.base, finish.roughness),
        select(select(pack_rgbe(surface.emission), HAS_EXTENSIONS, has_extensions), UNLIT, surface.is_unlit),
        pack_normal(surface.normal, finish.metallic),
        pack_normal(surface.face_normal, finish.specular),
    );
}

fn unpack_surface(words: vec4u) -> Surface {
    let color = unpack_color(words.x);
    let normal = unpack_normal(words.z);
    let face = unpack_normal(words.w);
    let finish = Finish(color.rgb, normal.w, color.a, face.w, 0.0, no_extensions(normal.xyz));
    return Surface(finish, unpack_rgbe(words.y), normal.xyz, face.xyz, words.y == UNLIT);
}

// A colour's square root, and a share.
fn pack_color(color: vec3f, share: f32) -> u32 {
    return pack4x8unorm(vec4f(sqrt(max(color, vec3f(0.0))), share));
}

fn unpack_color(bits: u32) -> vec4f {
    let roots = unpack4x8unorm(bits);
    return vec4f(roots.rgb * roots.rgb, roots.a);
}

// Twelve bits an axis of the octahedral map, and a share. An odd number of steps keeps the axes exact.
fn pack_normal(normal: vec3f, share: f32) -> u32 {
    let steps = vec3u(vec3f(to_octahedron(normal) * 2047.0 + 2047.0, saturate(share) * 255.0) + 0.5);
    return steps.x | (steps.y << 12u) | (steps.z << 24u);
}

fn unpack_normal(bits: u32) -> vec4f {
    let normal = from_octahedron((vec2f(vec2u(bits, bits >> 12u) & vec2u(4095u)) - 2047.0) / 2047.0);
    return vec4f(normal, f32(bits >> 24u) / 255.0);
}
