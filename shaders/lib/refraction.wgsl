// The ray that leaves a pixel's glass, in four words.

#include lib/packing

struct Refracted {
    // From the surface that is seen to where the ray starts, and the normal there.
    step: vec3f,
    normal: vec3f,
    // A sheet has no direction of its own, but a roughness. That of a solid is 0.
    direction: vec3f,
    sheet_roughness: f32,
    // Of the light that the ray finds, what gets through the glass.
    share: vec3f,
}

fn pack_refracted(ray: Refracted) -> vec4u {
    let held = clamp(ray.step, vec3f(-60000.0), vec3f(60000.0));
    let side = pack4x8snorm(vec4f(0.0, 0.0, to_octahedron(ray.normal)));
    let heading = select(pack_direction(ray.direction) | 1u, bitcast<u32>(ray.sheet_roughness) & ~1u, ray.sheet_roughness > 0.0);
    return vec4u(pack2x16float(held.xy), pack2x16float(vec2f(held.z, 0.0)) | side, heading, pack_rgbe(ray.share));
}

fn unpack_refracted(words: vec4u) -> Refracted {
    let step = vec3f(unpack2x16float(words.x), unpack2x16float(words.y & 0xffffu).x);
    let roughness = bitcast<f32>(select(words.z, 0u, (words.z & 1u) != 0u));
    return Refracted(step, from_octahedron(unpack4x8snorm(words.y).zw), unpack_direction(words.z), roughness, unpack_rgbe(words.w));
}
