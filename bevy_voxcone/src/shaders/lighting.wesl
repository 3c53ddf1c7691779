// Runs in Bevy's lighting, forward and deferred.

import bevy_pbr::render::{mesh_view_bindings as bindings, pbr_lighting::F_AB, pbr_types::PbrInput};

// The shares of even light that a GGX lobe reflects after one bounce among its facets, and after more.
struct Albedo {
    once: vec3f,
    repeatedly: vec3f,
}

// Fdez-Agüera 2019, from the split sum's scale and bias.
fn lobe_albedo(f0: vec3f, split_sum: vec2f) -> Albedo {
    // As in Bevy and Filament, a reflectance under 2% stands for a shadowed lobe.
    let once = (f0 * split_sum.x + split_sum.y) * saturate(50.0 * (f0.r + f0.g + f0.b) / 3.0);
    let escaping = (1.0 - split_sum.x - split_sum.y) * mix(f0, vec3f(1.0), 1.0 / 21.0);
    return Albedo(once, once * escaping / (1.0 - escaping));
}

fn reflected(in: PbrInput, albedo: vec3f, diffuse: vec3f, glossy: vec3f) -> vec3f {
    let material = in.material;
    let split_sum = F_AB(material.perceptual_roughness, max(dot(in.N, in.V), 1e-4));
    let dielectric = lobe_albedo(0.16 * material.reflectance * material.reflectance, split_sum);
    let metal = lobe_albedo(material.base_color.rgb, split_sum);
    let beneath = albedo * (1.0 - dielectric.once - dielectric.repeatedly);
    let scattered = beneath + mix(dielectric.repeatedly, metal.repeatedly, material.metallic);
    let mirrored = mix(dielectric.once, metal.once, material.metallic);
    var light = scattered * diffuse * in.diffuse_occlusion + mirrored * glossy * in.specular_occlusion;
    @if(STANDARD_MATERIAL_CLEARCOAT) {
        // One lobe is traced, so the coat reflects the base's.
        let fresnel = mix(0.04, 1.0, pow(1.0 - saturate(dot(in.clearcoat_N, in.V)), 5.0));
        light = mix(light, glossy * in.specular_occlusion, material.clearcoat * fresnel);
    }
    return light;
}

// The share by which two passes may round the same surface's depth apart.
const DEPTH_ROUNDING = 1e-4;

fn is_in_prepass(frag_coord: vec4f) -> bool {
    @if(DEPTH_PREPASS && !MULTISAMPLED)
    let depth = textureLoad(bindings::depth_prepass_texture, vec2u(frag_coord.xy), 0);
    @else
    let depth = frag_coord.z;
    return frag_coord.z <= depth * (1.0 + DEPTH_ROUNDING);
}

// In cd/m². `own` is Bevy's ambient and environment light, which stays where no light was delivered.
fn indirect_light(in: PbrInput, albedo: vec3f, own: vec3f) -> vec3f {
    var light = own;
    @if(MOTION_VECTOR_PREPASS && !MULTISAMPLED && !LIGHTMAP) {
        let texel = textureLoad(bindings::motion_vector_prepass_texture, vec2u(in.frag_coord.xy), 0);
        if texel.z != 0.0 {
            // A transparent surface is not in the prepass. It borrows the diffuse light of the surface
            // behind it, but not that one's reflections.
            let glossy = select(texel.z, texel.w, is_in_prepass(in.frag_coord));
            light = reflected(in, albedo, decode_radiance(texel.z), decode_radiance(glossy));
        }
    }
    return light;
}
