// The vertices and materials of `gpu::geometry`.

struct MeshInstance {
    // The rows of the transform to grid space.
    @location(0) row_x: vec4f,
    @location(1) row_y: vec4f,
    @location(2) row_z: vec4f,
    // The normal of the solid that the instance lies on, or zero. w is -1 for a mirrored instance, else 1.
    @location(3) facing: vec4f,
    // Bit 0: the mesh has `uv` and `color_root`. Bit 1: `other_uv` and `normal`. Bit 2: `tangent`.
    @location(4) stream_bits: u32,
}

struct MeshVertex {
    @location(5) position: vec3f,
    @location(6) uv: vec2f,
    @location(7) color_root: vec4f,
}

// Only for cameras.
struct MeshShading {
    @location(8) other_uv: vec2f,
    @location(9) normal: vec4f,
    @location(10) tangent: vec4f,
}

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
    // The share of light that would pass if the surface were white and had no alpha.
    transmittance: vec3f,
    normal_scale: f32,
    blends: u32,
    unlit: u32,
    unused: vec2u,
    extensions: MeshExtensions,
    // By `scene::Map`, which of the extensions' slots it reads; MAX_MAP_SLOTS if none.
    map_slots: array<vec4u, 4>,
    // Two rows of each texture's transform. w is 1 where it applies to the other coordinates.
    uv_rows: array<vec4f, 2u * (4u + MAX_MAP_SLOTS)>,
}

@group(1) @binding(0) var<uniform> mesh_material: MeshMaterial;
@group(1) @binding(1) var mesh_base_texture: texture_2d<f32>;
@group(1) @binding(2) var mesh_base_sampler: sampler;
@group(1) @binding(3) var mesh_metallic_roughness_texture: texture_2d<f32>;
@group(1) @binding(4) var mesh_metallic_roughness_sampler: sampler;
@group(1) @binding(5) var mesh_normal_texture: texture_2d<f32>;
@group(1) @binding(6) var mesh_normal_sampler: sampler;
@group(1) @binding(7) var mesh_emission_texture: texture_2d<f32>;
@group(1) @binding(8) var mesh_emission_sampler: sampler;
@group(1) @binding(9) var mesh_map_0: texture_2d<f32>;
@group(1) @binding(10) var mesh_map_sampler_0: sampler;
@group(1) @binding(11) var mesh_map_1: texture_2d<f32>;
@group(1) @binding(12) var mesh_map_sampler_1: sampler;
@group(1) @binding(13) var mesh_map_2: texture_2d<f32>;
@group(1) @binding(14) var mesh_map_sampler_2: sampler;
@group(1) @binding(15) var mesh_map_3: texture_2d<f32>;
@group(1) @binding(16) var mesh_map_sampler_3: sampler;
@group(1) @binding(17) var mesh_map_4: texture_2d<f32>;
@group(1) @binding(18) var mesh_map_sampler_4: sampler;
@group(1) @binding(19) var mesh_map_5: texture_2d<f32>;
@group(1) @binding(20) var mesh_map_sampler_5: sampler;
@group(1) @binding(21) var mesh_map_6: texture_2d<f32>;
@group(1) @binding(22) var mesh_map_sampler_6: sampler;
@group(1) @binding(23) var mesh_map_7: texture_2d<f32>;
@group(1) @binding(24) var mesh_map_sampler_7: sampler;

// In grid space.
fn mesh_position(instance: MeshInstance, corner: MeshVertex) -> vec3f {
    return vec4f(corner.position, 1.0) * mat3x4f(instance.row_x, instance.row_y, instance.row_z);
}

// Of unit length, or zero where the face's own normal is wanted.
fn mesh_normal(instance: MeshInstance, shading: MeshShading) -> vec3f {
    let local = select(vec3f(0.0), round(shading.normal.xyz * 1023.0) - 511.0, (instance.stream_bits & 2u) != 0u);
    let scale = inverseSqrt(dot(instance.row_x.xyz, instance.row_x.xyz) + dot(instance.row_y.xyz, instance.row_y.xyz));
    let x = instance.row_x.xyz * scale;
    let y = instance.row_y.xyz * scale;
    let z = instance.row_z.xyz * scale;
    // The cofactors are the inverse transpose, times the determinant.
    let normal = local * mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    return normal * instance.facing.w * inverseSqrt(max(dot(normal, normal), 1e-30));
}

// Of unit length, or zero where the mesh has none, and then its handedness.
fn mesh_tangent(instance: MeshInstance, shading: MeshShading) -> vec4f {
    let local = select(vec4f(0.0), shading.tangent, (instance.stream_bits & 4u) != 0u);
    let tangent = local.xyz * mat3x3f(instance.row_x.xyz, instance.row_y.xyz, instance.row_z.xyz);
    return vec4f(tangent * inverseSqrt(max(dot(tangent, tangent), 1e-30)), local.w * instance.facing.w);
}

fn mesh_uv(instance: MeshInstance, corner: MeshVertex) -> vec2f {
    return select(vec2f(0.0), corner.uv, (instance.stream_bits & 1u) != 0u);
}

fn mesh_other_uv(instance: MeshInstance, shading: MeshShading) -> vec2f {
    return select(vec2f(0.0), shading.other_uv, (instance.stream_bits & 2u) != 0u);
}

// Where the texture of a slot is read. `uvs` holds `mesh_uv` and then `mesh_other_uv`.
fn mesh_slot_uv(slot: u32, uvs: vec4f) -> vec2f {
    let u = mesh_material.uv_rows[2u * slot];
    let v = mesh_material.uv_rows[2u * slot + 1u];
    let uv = vec3f(select(uvs.xy, uvs.zw, u.w > 0.0), 1.0);
    return vec2f(dot(u.xyz, uv), dot(v.xyz, uv));
}

fn mesh_base_uv(instance: MeshInstance, corner: MeshVertex) -> vec2f {
    return mesh_slot_uv(0u, mesh_uv(instance, corner).xyxy);
}

// The vertex's colour times the material's.
fn mesh_tint(instance: MeshInstance, corner: MeshVertex) -> vec4f {
    let root = select(vec4f(1.0), corner.color_root, (instance.stream_bits & 1u) != 0u);
    return root * root * mesh_material.base_color;
}

// The base colour and alpha from the full image. A mip level would blur the alpha, and so change
// the share of a mask that is open.
fn mesh_sharp_color(base_uv: vec2f, tint: vec4f) -> vec4f {
    return tint * textureSampleLevel(mesh_base_texture, mesh_base_sampler, base_uv, 0.0);
}

// False for a material with no mask.
fn mesh_is_hole(color: vec4f) -> bool {
    return color.a < mesh_material.cutoff;
}

// The share of a pixel in which the surface is there at all.
fn mesh_coverage(color: vec4f) -> f32 {
    return select(f32(!mesh_is_hole(color)), saturate(color.a), mesh_material.blends != 0u);
}

// The share of light that passes a see-through surface, as the voxelizer reckons it.
fn mesh_transmittance(color: vec4f) -> vec3f {
    let tint = select(color.rgb, sqrt(color.rgb), mesh_material.extensions.thickness > 0.0);
    return mix(vec3f(1.0), saturate(tint * mesh_material.transmittance), mesh_coverage(color));
}
