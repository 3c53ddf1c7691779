// Point, spot and directional lights, and their shadow maps.

#include lib/falloff
#include lib/grid
#include lib/math

struct Light {
    position: vec3f,
    // How its maps are laid out: LIGHT_SUN, LIGHT_CUBE, or neither for a spot.
    kind: u32,
    // Lux, or for a lamp lux at unit distance.
    intensity: vec3f,
    inverse_range: f32,
    right: vec3f,
    // A spot fades by saturate(cosine × scale + offset)², as in glTF.
    cone_scale: f32,
    up: vec3f,
    cone_offset: f32,
    forward: vec3f,
    first_tile: u32,
    // Depth is greater nearer the light: x / z for a lamp, and for a sun x × (z − a fit's w). A sun's y is the z of its first caster.
    depth: vec2f,
    tiles_in_row: u32,
    // The last of a sun's maps, and 0 for a lamp.
    last_map: u32,
    // A lamp's radius, or a sun's at unit distance.
    size: f32,
    // In texels. A map lies in the first corner of its tile.
    tile_side: u32,
    map_side: u32,
    unused: u32,
    // Offset and scale from the light's frame to a map, which runs from −1 to 1. A sun has a cascade
    // of them, from the finest; a lamp's maps share the first.
    fits: array<vec4f, MAX_CASCADES>,
}

@bound var<uniform> lights: array<Light, MAX_LIGHTS>;
@bound var shadow_maps: texture_depth_2d_array;
// What passes see-through surfaces, and the depth of the first of them.
@bound var tint_maps: texture_2d_array<f32>;
@bound var nearest: sampler;

// Texels by which a point is lifted off its surface. The four texels around it are then all
// within √2, and so behind it.
const NORMAL_OFFSET = 1.5;
// Texels whose depths differ by less than this many widths are taken for one surface.
const ONE_SURFACE = 24.0;

struct Incidence {
    towards: vec3f,
    // On a surface that faces the light.
    illuminance: vec3f,
}

// A point in a shadow map.
struct Projected {
    texel: vec2f,
    layer: u32,
    depth: f32,
    // A texel's width there, as a length and as a difference of depth.
    width: f32,
    depth_step: f32,
}

// The first of a sun's maps that holds a ball, with room to lift it.
fn cascade_at(index: u32, point: vec3f, radius: f32) -> u32 {
    let last = 1.0 - 16.0 / f32(lights[index].map_side);
    let local = vec2f(dot(lights[index].right, point), dot(lights[index].up, point));
    let z = dot(lights[index].forward, point);
    var map = 0u;
    for (; map < lights[index].last_map; map++) {
        let fit = lights[index].fits[map];
        if all(abs(local * fit.z + fit.xy) <= vec2f(last - radius * fit.z)) && z < fit.w {
            break;
        }
    }
    return map;
}

fn project_to_light(light: Light, cascade: u32, fit: vec4f, point: vec3f) -> Projected {
    let offset = point - light.position;
    var local = vec3f(dot(light.right, offset), dot(light.up, offset), dot(light.forward, offset));
    var map = cascade;
    if light.kind == LIGHT_CUBE {
        let size = abs(local);
        let axis = select(select(2u, 1u, size.y > size.z), 0u, size.x > max(size.y, size.z));
        local = select(select(local, local.zxy, axis == 1u), local.yzx, axis == 0u);
        map = 2u * axis + u32(local.z < 0.0);
        local.z = abs(local.z);
    }
    let is_sun = light.kind == LIGHT_SUN;
    let w = select(max(local.z, 1e-9), 1.0, is_sun);
    let side = f32(light.map_side);
    let last = 1.0 - 4.0 / side;
    let place = clamp(local.xy / w * fit.z + fit.xy, vec2f(-last), vec2f(last));
    // Rows hold a power of two of tiles.
    let tile = light.first_tile + map;
    let shift = firstTrailingBit(light.tiles_in_row);
    let corner = vec2u(tile, tile >> shift) & vec2u(light.tiles_in_row - 1u);
    let depth = select(light.depth.x / w, (local.z - fit.w) * light.depth.x, is_sun);
    let width = 2.0 * w / (fit.z * side);
    let texel = vec2f(corner * light.tile_side) + (place * vec2f(0.5, -0.5) + 0.5) * side;
    return Projected(texel, tile >> (2u * shift), depth, width, width * select(depth / w, -light.depth.x, is_sun));
}

// The radius of the penumbra that something at `depth` casts on a point. It is negative if that lies behind.
fn penumbra_of(light: Light, seen: Projected, depth: f32) -> f32 {
    return light.size * (depth - seen.depth) / select(seen.depth, -light.depth.x, light.kind == LIGHT_SUN);
}

// Of a light's centre.
struct Shadow {
    // The share that nothing solid stops, and what see-through surfaces make of that.
    passed: f32,
    tint: vec3f,
    // The radius of the penumbra of what stops it, and the width of a texel.
    penumbra: f32,
    width: f32,
}

// At a point of a surface. `away` leads at least one unit off it.
fn shadow_at(index: u32, point: vec3f, away: vec3f) -> Shadow {
    let light = lights[index];
    let cascade = cascade_at(index, point, 0.0);
    let fit = lights[index].fits[cascade];
    let lifted = point + away * (NORMAL_OFFSET * project_to_light(light, cascade, fit, point).width);
    let seen = project_to_light(light, cascade, fit, lifted);
    let corner = floor(seen.texel + 0.5);
    let along = seen.texel + 0.5 - corner;
    let depths = textureGather(shadow_maps, nearest, corner / f32(light.tile_side * light.tiles_in_row), seen.layer);
    let weights = vec4f(1.0 - along.x, along.x, along.x, 1.0 - along.x) * vec4f(along.yy, 1.0 - along.yy);
    // Where the four texels lie on one surface, its depth between them is exact. Testing each by
    // itself would let light under the foot of a thin wall.
    let foremost = max(max3(depths.xyz), depths.w);
    let range = foremost - min(min3(depths.xyz), depths.w);
    let tested = select(depths, vec4f(dot(depths, weights)), range < ONE_SURFACE * seen.depth_step);
    var shadow = Shadow(dot(step(tested, vec4f(seen.depth)), weights), vec3f(1.0), penumbra_of(light, seen, foremost), seen.width);
    if grid.has_tint != 0u {
        let tint = textureLoad(tint_maps, vec2u(seen.texel), seen.layer, 0);
        // Half precision keeps depth to a thousandth.
        shadow.tint = select(vec3f(1.0), tint.rgb, seen.depth * 1.002 < tint.a);
    }
    return shadow;
}

fn light_visibility(index: u32, point: vec3f, away: vec3f) -> vec3f {
    let shadow = shadow_at(index, point, away);
    return shadow.passed * shadow.tint;
}

// Before shadows. A lamp is taken to be at least the root of `least_square` away.
fn unshadowed(light: Light, point: vec3f, least_square: f32) -> Incidence {
    if light.kind == LIGHT_SUN {
        return Incidence(-light.forward, light.intensity);
    }
    let offset = light.position - point;
    let square = max(dot(offset, offset), 1e-12);
    let towards = offset * inverseSqrt(square);
    let fade = spot_fade(dot(light.forward, -towards), light.cone_scale, light.cone_offset);
    return Incidence(towards, light.intensity * (fade * range_window(square, light.inverse_range) / max(square, least_square)));
}

// One light on a surface that is seen, with a hard shadow. `normal` is the geometric one.
fn direct_light(index: u32, point: vec3f, normal: vec3f, to_eye: vec3f) -> Incidence {
    var incidence = unshadowed(lights[index], point, 0.0);
    if max3(incidence.illuminance) > 0.0 {
        // In a corner the normal runs along the other wall, but the way to the eye leaves both.
        incidence.illuminance *= light_visibility(index, point, normal + to_eye);
    }
    return incidence;
}
