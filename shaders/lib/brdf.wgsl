// glTF's metallic-roughness model: Lambert under a GGX lobe. The diffuse part gets only the light
// that the lobe leaves, as in the voxels, so that no surface gains energy.

#include lib/math

// `math::ggx::ALBEDO`.
@bound var lobe_table: texture_2d<f32>;
@bound var linear_sampler: sampler;

// A light of no size would have a highlight of no size on a perfect mirror.
const LEAST_LIT_ROUGHNESS = 0.04;

struct Finish {
    base: vec3f,
    metallic: f32,
    roughness: f32,
    specular: f32,
}

// A finish as one viewer sees it.
struct Brdf {
    normal: vec3f,
    to_eye: vec3f,
    cos_view: f32,
    alpha_squared: f32,
    f0: vec3f,
    f90: f32,
    diffuse_albedo: vec3f,
    glossy_albedo: vec3f,
}

fn brdf_of(finish: Finish, normal: vec3f, to_eye: vec3f) -> Brdf {
    let cos_view = clamp(dot(normal, to_eye), 1e-3, 1.0);
    let size = f32(LOBE_TABLE_SIZE);
    let at = (vec2f(cos_view, finish.roughness) * (size - 1.0) + 0.5) / size;
    let lobe = textureSampleLevel(lobe_table, linear_sampler, at, 0.0).xy;
    let reflected = finish.specular * (DIELECTRIC_F0 * lobe.x + lobe.y);
    let f0 = mix(vec3f(DIELECTRIC_F0 * finish.specular), finish.base, finish.metallic);
    let f90 = mix(finish.specular, 1.0, finish.metallic);
    let roughness = max(finish.roughness, LEAST_LIT_ROUGHNESS);
    let alpha = roughness * roughness;
    let diffuse = finish.base * ((1.0 - finish.metallic) * (1.0 - reflected));
    return Brdf(normal, to_eye, cos_view, alpha * alpha, f0, f90, diffuse, f0 * lobe.x + f90 * lobe.y);
}

// The radiance sent to the eye for each lux that arrives from `towards`.
fn brdf_response(brdf: Brdf, towards: vec3f) -> vec3f {
    let cos_light = saturate(dot(brdf.normal, towards));
    let sum = towards + brdf.to_eye;
    let half = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    let a2 = brdf.alpha_squared;
    // Trowbridge and Reitz 1975. The sine comes from a cross product, which stays exact near 0.
    let tilt = cross(brdf.normal, half);
    let spread = mix(a2, 1.0, dot(tilt, tilt));
    let distribution = a2 / (spread * spread);
    // Smith's height-correlated masking (Heitz 2014), over 4 cos cos.
    let cosines = vec2f(brdf.cos_view, cos_light);
    let visibility = 0.5 / dot(cosines.yx, sqrt(mix(cosines * cosines, vec2f(1.0), a2)));
    // Schlick 1994.
    let grazing = 1.0 - saturate(dot(brdf.to_eye, half));
    let fresnel = mix(brdf.f0, vec3f(brdf.f90), grazing * grazing * grazing * grazing * grazing);
    return (brdf.diffuse_albedo + fresnel * (distribution * visibility)) * (cos_light / PI);
}
