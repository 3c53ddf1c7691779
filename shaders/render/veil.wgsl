// See-through surfaces: the light that they add, and the share that they let through.

#include render/lighting

@bound var solid_depth: texture_depth_2d;

const HALF_MAX = 65504.0;

struct Veil {
    // Alpha is the share of farther see-through surfaces that this one hides.
    @location(0) light: vec4f,
    @location(1) through: vec4f,
}

fn is_drawn(in: Varying, color: vec4f) -> bool {
    return mesh_coverage(color) > 0.0 && !is_solid(color) && in.clip.z > textureLoad(solid_depth, vec2u(in.clip.xy), 0);
}

// Finds the nearest of them, which is blended last whatever order the triangles have.
@fragment
fn nearest(in: Varying) {
    if !is_drawn(in, sharp_color(in)) {
        discard;
    }
}

// The R2 sequence over the pixels (Roberts 2018), shifted each frame.
fn pixel_noise(pixel: vec2f) -> vec2f {
    return fract(vec2f(dot(pixel, vec2f(0.754878, 0.56984)), dot(pixel, vec2f(0.682328, 0.465571))) + frame.noise);
}

@fragment
fn lit(in: Varying, @builtin(front_facing) is_front: bool) -> Veil {
    let surface = surface_at(in, is_front);
    let color = sharp_color(in);
    if !is_drawn(in, color) {
        discard;
    }
    let point = frame.eye + in.offset;
    var brdf = brdf_of(surface.finish, surface.normal, to_eye_from(in.offset));
    let passed = brdf.diffuse_albedo * mesh_material.transmission;
    brdf.diffuse_albedo -= passed;
    let noise = pixel_noise(in.clip.xy);
    var diffuse = vec3f(0.0);
    var glossy = vec3f(0.0);
    if any(brdf.diffuse_albedo > vec3f(0.0)) {
        diffuse = voxcone_diffuse(point, surface.normal, noise);
    }
    if any(brdf.glossy_albedo > vec3f(0.0)) {
        glossy = voxcone_glossy(point, surface.normal, brdf.to_eye, surface.finish.roughness, noise);
    }
    let coverage = mesh_coverage(color);
    let light = shown_part(radiance_of(surface, brdf, point, diffuse, glossy), in.clip.x) * coverage;
    let through = mix(vec3f(1.0), passed, coverage);
    let hidden = 1.0 - dot(through, vec3f(1.0 / 3.0));
    return Veil(vec4f(min(light * frame.veil_scale, vec3f(HALF_MAX)), hidden), vec4f(through, 1.0));
}
