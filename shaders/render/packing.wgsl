// A surface in four words, so that shading reads one texel:
//   x  the square root of the base colour, and the roughness
//   y  the emission, or UNLIT
//   z  the shading normal in 24 bits, and the metalness
//   w  the face's normal in 24 bits, and the specular factor
// Its extensions take eight more, which are 0 where a material has none.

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

// No emission packs to this.
const UNLIT = 1u;
// A byte holds a film's nanometres up to this.
const FILM_RANGE = 1275.0;
// The last word holds the thickness's high bits, ten bits of dispersion, and these flags.
const HAS_EXTENSIONS = 1u;
const REFRACTS = 2u;
const IS_FRONT = 4u;
const THICKNESS_BITS = 0xffffe000u;

fn pack_surface(surface: Surface) -> vec4u {
    let finish = surface.finish;
    return vec4u(
        pack_color(finish.base, finish.roughness),
        select(pack_rgbe(surface.emission), UNLIT, surface.is_unlit),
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

fn pack_extensions(more: Extensions) -> array<vec4u, 2> {
    let flags = HAS_EXTENSIONS | select(0u, REFRACTS, more.refracts) | select(0u, IS_FRONT, more.is_front);
    let film = vec3f(more.iridescence, 1.0 / more.film_ior, more.film_thickness / FILM_RANGE);
    let dispersion = u32(1023.0 * more.dispersion / (1.0 + more.dispersion) + 0.5);
    return array(
        vec4u(
            pack_color(more.reflectance, 1.0 / more.ior),
            pack_normal(more.clearcoat_normal, more.clearcoat),
            pack_color(more.sheen_color, more.sheen_roughness),
            pack_normal(more.anisotropy_direction, more.anisotropy),
        ),
        vec4u(
            pack4x8unorm(vec4f(film, more.clearcoat_roughness)),
            pack_color(more.diffuse_transmission_color, more.diffuse_transmission),
            pack_rgbe(more.absorption),
            (bitcast<u32>(more.thickness) & THICKNESS_BITS) | (dispersion << 3u) | flags,
        ),
    );
}

// A byte holds the reciprocal of an index of refraction, which may be as good as infinite.
fn unpack_ior(reciprocal: f32) -> f32 {
    return 1.0 / max(reciprocal, 1e-3);
}

fn unpack_extensions(first: vec4u, second: vec4u) -> Extensions {
    let reflectance = unpack_color(first.x);
    let coat = unpack_normal(first.y);
    let sheen = unpack_color(first.z);
    let anisotropy = unpack_normal(first.w);
    let film = unpack4x8unorm(second.x);
    let translucency = unpack_color(second.y);
    let dispersion = f32((second.w >> 3u) & 1023u);
    return Extensions(
        unpack_ior(reflectance.a), dispersion / max(1023.0 - dispersion, 0.5),
        reflectance.rgb, coat.w, film.w, coat.xyz, sheen.rgb, sheen.a, anisotropy.w, anisotropy.xyz,
        film.x, unpack_ior(film.y), film.z * FILM_RANGE, bitcast<f32>(second.w & THICKNESS_BITS), unpack_rgbe(second.z),
        translucency.a, translucency.rgb, (second.w & REFRACTS) != 0u, (second.w & IS_FRONT) != 0u,
    );
}

// A pixel of a G-buffer. `extensions` is read only if EXTENDED.
fn load_surface(packed: texture_2d<u32>, extensions: texture_2d_array<u32>, pixel: vec2u) -> Surface {
    var surface = unpack_surface(textureLoad(packed, pixel, 0));
    if EXTENDED {
        let second = textureLoad(extensions, pixel, 1, 0);
        if (second.w & HAS_EXTENSIONS) != 0u {
            surface.finish.extensions = unpack_extensions(textureLoad(extensions, pixel, 0, 0), second);
        }
    }
    return surface;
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
