// Writes each pixel's nearest solid surface, or the next see-through one.

#include render/surface

// See-through surfaces are peeled off in turn, from behind the last one to before the solid.
@bound var peeled_depth: texture_depth_2d;
@bound var solid_depth: texture_depth_2d;

struct Targets {
    @location(0) packed: vec4u,
    // For the tracer: the normal, and then bytes of the roughness, the coverage and the transmission.
    @location(1) lobe: vec2u,
}

fn targets(in: Varying, surface: Surface, coverage: f32) -> Targets {
    let lobe = traced_lobe(surface, to_eye_from(in.offset));
    return Targets(pack_surface(surface), vec2u(pack_direction(lobe.xyz), pack4x8unorm(vec4f(lobe.w, coverage, surface.finish.transmission, 0.0))));
}

// It has no `discard`, so the depth test can come before it.
@fragment
fn opaque(in: Varying, @builtin(front_facing) is_front: bool) -> Targets {
    return targets(in, surface_at(in, is_front), 1.0);
}

@fragment
fn masked(in: Varying, @builtin(front_facing) is_front: bool) -> Targets {
    let surface = surface_at(in, is_front);
    if mesh_is_hole(sharp_color(in)) {
        discard;
    }
    return targets(in, surface, 1.0);
}

// The parts of see-through materials that are not see-through.
@fragment
fn solid(in: Varying, @builtin(front_facing) is_front: bool) -> Targets {
    let surface = surface_at(in, is_front);
    if !is_solid(sharp_color(in)) {
        discard;
    }
    return targets(in, surface, 1.0);
}

fn is_unpeeled(in: Varying, color: vec4f) -> bool {
    let pixel = vec2u(in.clip.xy);
    let is_between = in.clip.z > textureLoad(solid_depth, pixel, 0) && in.clip.z < textureLoad(peeled_depth, pixel, 0);
    return is_between && mesh_coverage(color) > 0.0 && !is_solid(color);
}

@fragment
fn peel(in: Varying, @builtin(front_facing) is_front: bool) -> Targets {
    let surface = surface_at(in, is_front);
    let color = sharp_color(in);
    if !is_unpeeled(in, color) {
        discard;
    }
    return targets(in, surface, mesh_coverage(color));
}

// What is left after the last peel lets this through. Blending multiplies it up, in any order.
@fragment
fn remainder(in: Varying) -> @location(0) vec4f {
    let color = sharp_color(in);
    if !is_unpeeled(in, color) {
        discard;
    }
    return vec4f(mesh_transmittance(color), 1.0);
}

struct ExtensionTargets {
    @location(0) first: vec4u,
    @location(1) second: vec4u,
}

// Only materials that have extensions are drawn, where their depth is the G-buffer's.
@fragment
fn extensions(in: Varying, @builtin(front_facing) is_front: bool) -> ExtensionTargets {
    let words = pack_extensions(surface_at(in, is_front).finish.extensions);
    return ExtensionTargets(words[0], words[1]);
}
