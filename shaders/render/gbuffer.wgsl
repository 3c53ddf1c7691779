// Writes the nearest solid surface of each pixel.

#include render/packing

struct Texels {
    @location(0) packed: vec4u,
    // These two are for the tracer.
    @location(1) normal: vec4f,
    @location(2) roughness: f32,
}

fn texels(surface: Surface) -> Texels {
    return Texels(pack_surface(surface), vec4f(surface.normal, 0.0), traced_roughness(surface));
}

// It has no `discard`, so the depth test can come before it.
@fragment
fn opaque(in: Varying, @builtin(front_facing) is_front: bool) -> Texels {
    return texels(surface_at(in, is_front));
}

@fragment
fn masked(in: Varying, @builtin(front_facing) is_front: bool) -> Texels {
    let surface = surface_at(in, is_front);
    if mesh_is_hole(sharp_color(in)) {
        discard;
    }
    return texels(surface);
}

// The parts of see-through materials that are not see-through.
@fragment
fn solid(in: Varying, @builtin(front_facing) is_front: bool) -> Texels {
    let surface = surface_at(in, is_front);
    if !is_solid(sharp_color(in)) {
        discard;
    }
    return texels(surface);
}
