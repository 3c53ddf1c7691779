// See-through surfaces: the light that they add, and the share that they let through. The
// nearest has a G-buffer and cones of its own; those behind it read the light that the octree holds.

#include lib/cache
#include render/lighting

@bound var solid_depth: texture_depth_2d;

const HALF_MAX = 65504.0;

struct Transparency {
    // Alpha is the share of farther see-through surfaces that this one hides.
    @location(0) light: vec4f,
    @location(1) through: vec4f,
}

fn is_drawn(in: Varying, color: vec4f) -> bool {
    return mesh_coverage(color) > 0.0 && !is_solid(color) && in.clip.z > textureLoad(solid_depth, vec2u(in.clip.xy), 0);
}

// For the tracer.
struct Nearest {
    @location(0) normal: vec4f,
    @location(1) roughness: f32,
}

// Finds the nearest of them, which is blended last whatever order the triangles have.
@fragment
fn find_nearest(in: Varying, @builtin(front_facing) is_front: bool) -> Nearest {
    let surface = surface_at(in, is_front);
    if !is_drawn(in, sharp_color(in)) {
        discard;
    }
    return Nearest(vec4f(surface.normal, 0.0), traced_roughness(surface));
}

@fragment
fn light_nearest(in: Varying, @builtin(front_facing) is_front: bool) -> Transparency {
    return lit(in, surface_at(in, is_front), gathered_at(vec2u(in.clip.xy)));
}

@fragment
fn light_others(in: Varying, @builtin(front_facing) is_front: bool) -> Transparency {
    let surface = surface_at(in, is_front);
    let cached = cached_light(frame.eye + in.offset, surface.face_normal);
    return lit(in, surface, Gathered(cached, cached, vec3f(0.0)));
}

fn lit(in: Varying, surface: Surface, gathered: Gathered) -> Transparency {
    let color = sharp_color(in);
    if !is_drawn(in, color) {
        discard;
    }
    var brdf = brdf_of(surface.finish, surface.normal, to_eye_from(in.offset));
    let passed = brdf.diffuse_albedo * mesh_material.transmission;
    brdf.diffuse_albedo -= passed;
    let coverage = mesh_coverage(color);
    let light = shown_part(radiance_of(surface, brdf, frame.eye + in.offset, gathered), in.clip.x) * coverage;
    let through = mix(vec3f(1.0), passed, coverage);
    let hidden = 1.0 - dot(through, vec3f(1.0 / 3.0));
    return Transparency(vec4f(min(light * frame.transparency_scale, vec3f(HALF_MAX)), hidden), vec4f(through, 1.0));
}
