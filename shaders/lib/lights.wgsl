// Point, spot and directional lights, and their shadow maps.

#include lib/grid
#include lib/math

struct Light {
    position: vec3f,
    // LIGHT_SUN, LIGHT_BEAM or LIGHT_CUBE: how its maps are laid out.
    kind: u32,
    // Lux, or for a lamp lux at one leaf's distance.
    intensity: vec3f,
    inverse_range: f32,
    right: vec3f,
    // A spot fades by saturate(cosine × scale + offset)², as in glTF.
    cone_scale: f32,
    up: vec3f,
    cone_offset: f32,
    forward: vec3f,
    first_tile: u32,
    // Scale and offset from the light's frame to a map, which runs from −1 to 1.
    fine: vec4f,
    // A sun's second map, for what the first does not hold.
    coarse: vec4f,
    // Depth is greater nearer the light: z × x + y for a sun, and x / z for a lamp.
    depth: vec2f,
    tiles_in_row: u32,
    // The last of a sun's maps.
    last_map: u32,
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

fn project_to_light(light: Light, point: vec3f) -> Projected {
    let offset = point - light.position;
    var local = vec3f(dot(light.right, offset), dot(light.up, offset), dot(light.forward, offset));
    var map = 0u;
    if light.kind == LIGHT_CUBE {
        let size = abs(local);
        let axis = select(select(2u, 1u, size.y > size.z), 0u, size.x > max(size.y, size.z));
        local = select(select(local, local.zxy, axis == 1u), local.yzx, axis == 0u);
        map = 2u * axis + u32(local.z < 0.0);
        local.z = abs(local.z);
    }
    let is_sun = light.kind == LIGHT_SUN;
    let w = select(max(local.z, 1e-6), 1.0, is_sun);
    let side = textureDimensions(shadow_maps).x / light.tiles_in_row;
    let last = 1.0 - 4.0 / f32(side);
    var fit = light.fine;
    if is_sun && any(abs(local.xy * fit.xy + fit.zw) > vec2f(last)) {
        fit = light.coarse;
        map = light.last_map;
    }
    let place = clamp(local.xy / w * fit.xy + fit.zw, vec2f(-last), vec2f(last));
    // Rows hold a power of two of tiles.
    let tile = light.first_tile + map;
    let shift = firstTrailingBit(light.tiles_in_row);
    let corner = vec2u(tile, tile >> shift) & vec2u(light.tiles_in_row - 1u);
    let depth = select(light.depth.x / w, local.z * light.depth.x + light.depth.y, is_sun);
    let width = 2.0 * w / (min(fit.x, fit.y) * f32(side));
    let texel = (vec2f(corner) + place * vec2f(0.5, -0.5) + 0.5) * f32(side);
    return Projected(texel, tile >> 2u * shift, depth, width, width * select(depth / w, -light.depth.x, is_sun));
}

// The share of the light that reaches a point of a surface. `away` leads at least one unit off it.
fn light_visibility(light: Light, point: vec3f, away: vec3f) -> vec3f {
    let seen = project_to_light(light, point + away * (NORMAL_OFFSET * project_to_light(light, point).width));
    let corner = floor(seen.texel + 0.5);
    let along = seen.texel + 0.5 - corner;
    let depths = textureGather(shadow_maps, nearest, corner / vec2f(textureDimensions(shadow_maps)), seen.layer);
    let weights = vec4f(1.0 - along.x, along.x, along.x, 1.0 - along.x) * vec4f(along.yy, 1.0 - along.yy);
    // Where the four texels lie on one surface, its depth between them is exact. Testing each by
    // itself would let light under the foot of a thin wall.
    let range = max(max3(depths.xyz), depths.w) - min(min3(depths.xyz), depths.w);
    let tested = select(depths, vec4f(dot(depths, weights)), range < ONE_SURFACE * seen.depth_step);
    var passed = vec3f(dot(step(tested, vec4f(seen.depth)), weights));
    if grid.has_tint != 0u {
        let tint = textureLoad(tint_maps, vec2u(seen.texel), seen.layer, 0);
        // Half precision keeps depth to a thousandth.
        passed *= select(vec3f(1.0), tint.rgb, seen.depth * 1.002 < tint.a);
    }
    return passed;
}

// Before shadows. A lamp is taken to be at least the root of `least_square` away.
fn unshadowed(light: Light, point: vec3f, least_square: f32) -> Incidence {
    if light.kind == LIGHT_SUN {
        return Incidence(-light.forward, light.intensity);
    }
    let offset = light.position - point;
    let square = max(dot(offset, offset), 1e-12);
    let towards = offset * inverseSqrt(square);
    let cone = saturate(dot(light.forward, -towards) * light.cone_scale + light.cone_offset);
    let reach = square * light.inverse_range * light.inverse_range;
    return Incidence(towards, light.intensity * (cone * cone * saturate(1.0 - reach * reach) / max(square, least_square)));
}
