// The scene from a light's view: the depth of what stops light, and the tint of what passes it.

#include raster/pull

struct Painted {
    @builtin(position) position: vec4f,
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) material: u32,
}

@fragment
fn masked(in: Painted) {
    if is_hole(in.material, sharp_color(in.material, in.uvs, in.color)) {
        discard;
    }
}

@fragment
fn see_through(in: Painted) -> @location(0) vec4f {
    return vec4f(transmittance_of(in.material, sharp_color(in.material, in.uvs, in.color)), in.position.z);
}
