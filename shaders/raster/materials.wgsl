// The materials of `raster::Appearances`.

#include raster/textures

// Whether any material has a texture.
override HAS_MAPS: bool = true;

// As `scene::Extensions`.
struct MeshExtensions {
    specular_color: vec3f,
    ior: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    absorption: vec3f,
    thickness: f32,
    diffuse_transmission_color: vec3f,
    diffuse_transmission: f32,
    anisotropy_direction: vec2f,
    film_thickness: vec2f,
    anisotropy: f32,
    iridescence: f32,
    film_ior: f32,
    refracts: u32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    dispersion: f32,
}

struct MeshMaterial {
    base_color: vec4f,
    emission: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    specular: f32,
    transmission: f32,
    // The share of light that would pass at the best angle, if the surface were white and had no alpha.
    transmittance: vec3f,
    normal_scale: f32,
    // Its textures among `maps`, with the core's first.
    first_map: u32,
    map_count: u32,
    // MATERIAL_*.
    flags: u32,
    // The mean of `by_angle` over light from all directions.
    mean_share: f32,
    // The share of that which passes at other angles: a byte for each, evenly spaced by the root of the cosine.
    by_angle: array<u32, 4>,
    // What all of its lobes reflect on average, with a base colour of black and of white, and what it scatters through.
    black_albedo: vec3f,
    white_albedo: vec3f,
    translucency: vec3f,
    extensions: MeshExtensions,
}

@bound var<storage> materials: array<MeshMaterial>;

fn material_is(material: u32, flag: u32) -> bool {
    return (materials[material].flags & flag) != 0u;
}

// The base colour and alpha from the full image. A mip level would blur the alpha, and so change
// the share of a mask that is open. `color` is the vertices'.
fn sharp_color(material: u32, uvs: vec4f, color: vec4f) -> vec4f {
    var product = color * materials[material].base_color;
    if HAS_MAPS && material_is(material, MATERIAL_HAS_BASE_MAP) {
        let map = open_map(materials[material].first_map);
        product *= read_level(map, map_coordinates(map, uvs, 1.0), 0u, true);
    }
    return product;
}

// False for a material with no mask.
fn is_hole(material: u32, color: vec4f) -> bool {
    return color.a < materials[material].cutoff;
}

// The share of a pixel in which the surface is there at all.
fn coverage_of(material: u32, color: vec4f) -> f32 {
    return select(f32(!is_hole(material, color)), saturate(color.a), material_is(material, MATERIAL_BLENDS));
}

fn share_at_step(material: u32, step: u32) -> f32 {
    return f32((materials[material].by_angle[step / 4u] >> (8u * (step % 4u))) & 255u) / 255.0;
}

// Where a surface is there at all, and at the angle at which most light passes it.
fn transmittance_at_best(material: u32, color: vec4f) -> vec3f {
    let tint = select(color.rgb, sqrt(color.rgb), materials[material].extensions.thickness > 0.0);
    return saturate(tint * materials[material].transmittance);
}

// The share of light that goes straight through a surface, which it meets at this cosine.
fn transmittance_of(material: u32, color: vec4f, cosine: f32) -> vec3f {
    let place = 14.999 * sqrt(saturate(abs(cosine)));
    let share = mix(share_at_step(material, u32(place)), share_at_step(material, u32(place) + 1u), fract(place));
    return mix(vec3f(1.0), transmittance_at_best(material, color) * share, coverage_of(material, color));
}
