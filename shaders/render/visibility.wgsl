// Writes which triangle each pixel shows: the nearest solid one, or the next see-through one.

#include raster/pull

// See-through surfaces are peeled off in turn, from behind the last one to before the solid.
override IS_NEAREST: bool = false;

@bound var peeled_depth: texture_depth_2d;
@bound var solid_depth: texture_depth_2d;

// The mean cosine at which a view meets a body's surfaces, each counted by its area on the screen.
const MEAN_COSINE = 2.0 / 3.0;

struct Plain {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) identity: u32,
}

@vertex
fn plain(@builtin(vertex_index) index: u32) -> Plain {
    let pulled = pull(index);
    return Plain(pulled.in_view, pulled.identity);
}

// It has no `discard`, so the depth test can come before it.
@fragment
fn opaque(@location(0) @interpolate(flat) identity: u32) -> @location(0) u32 {
    return identity;
}

struct Painted {
    // Each peel must give a surface the same depth.
    @builtin(position) @invariant position: vec4f,
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) material: u32,
    @location(3) @interpolate(flat) identity: u32,
}

@vertex
fn painted(@builtin(vertex_index) index: u32) -> Painted {
    let pulled = pull(index);
    let paint = paint_of(pulled);
    return Painted(pulled.in_view, paint.uvs, paint.color, paint.material, pulled.identity);
}

// One pipeline draws one-sided and two-sided materials alike.
fn is_seen(in: Painted, is_front: bool) -> bool {
    return is_front || !material_is(in.material, MATERIAL_ONE_SIDED);
}

// Whether a see-through material hides everything behind it here, to within eight bits.
fn is_solid(material: u32, color: vec4f) -> bool {
    return coverage_of(material, color) > 0.998 && materials[material].transmission == 0.0;
}

@fragment
fn masked(in: Painted, @builtin(front_facing) is_front: bool) -> @location(0) u32 {
    if !is_seen(in, is_front) || is_hole(in.material, sharp_color(in.material, in.uvs, in.color)) {
        discard;
    }
    return in.identity;
}

// The parts of see-through materials that are not see-through.
@fragment
fn solid(in: Painted, @builtin(front_facing) is_front: bool) -> @location(0) u32 {
    if !is_seen(in, is_front) || !is_solid(in.material, sharp_color(in.material, in.uvs, in.color)) {
        discard;
    }
    return in.identity;
}

fn is_unpeeled(in: Painted, is_front: bool, color: vec4f) -> bool {
    let pixel = vec2u(in.position.xy);
    let is_behind_last = IS_NEAREST || in.position.z < textureLoad(peeled_depth, pixel, 0);
    let is_between = is_behind_last && in.position.z > textureLoad(solid_depth, pixel, 0);
    return is_between && is_seen(in, is_front) && coverage_of(in.material, color) > 0.0 && !is_solid(in.material, color);
}

// The pipeline chooses which channel is written.
@fragment
fn peel(in: Painted, @builtin(front_facing) is_front: bool) -> @location(0) vec2u {
    if !is_unpeeled(in, is_front, sharp_color(in.material, in.uvs, in.color)) {
        discard;
    }
    return vec2u(in.identity);
}

// What is left after the last peel lets this through. Blending multiplies it up, in any order.
@fragment
fn remainder(in: Painted, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = sharp_color(in.material, in.uvs, in.color);
    if !is_unpeeled(in, is_front, color) {
        discard;
    }
    return vec4f(transmittance_of(in.material, color, MEAN_COSINE), 1.0);
}
