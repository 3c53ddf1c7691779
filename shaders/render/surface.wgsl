// Rasterizes meshes from the camera, and reads their materials.

#include lib/mesh
#include lib/brdf
#include render/frame

// A pipeline reads only the textures that its materials have.
override HAS_BASE_TEXTURE: bool;
override HAS_METALLIC_ROUGHNESS_TEXTURE: bool;
override HAS_NORMAL_TEXTURE: bool;
override HAS_EMISSION_TEXTURE: bool;

struct Varying {
    @builtin(position) @invariant clip: vec4f,
    @location(0) offset: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) tint: vec4f,
    @location(4) tangent: vec4f,
}

// Both normals are on the viewer's side.
struct Surface {
    finish: Finish,
    emission: vec3f,
    normal: vec3f,
    face_normal: vec3f,
    is_unlit: bool,
}

@vertex
fn vertex(instance: MeshInstance, corner: MeshVertex, shading: MeshShading) -> Varying {
    let offset = mesh_position(instance, corner) - frame.eye;
    let uvs = vec4f(mesh_uv(instance, corner), mesh_other_uv(instance, shading));
    let origin = vec3f(instance.row_x.w, instance.row_y.w, instance.row_z.w) - frame.eye;
    let faces_away = dot(instance.facing.xyz, to_eye_from(origin)) < -FACING_MARGIN;
    let clip = select(frame.clip_from_offset * vec4f(offset, 1.0), vec4f(2.0, 0.0, 0.0, 1.0), faces_away);
    return Varying(clip, offset, mesh_normal(instance, shading), uvs, mesh_tint(instance, corner), mesh_tangent(instance, shading));
}

fn sharp_color(in: Varying) -> vec4f {
    if HAS_BASE_TEXTURE {
        return mesh_sharp_color(mesh_slot_uv(0u, in.uvs), in.tint);
    }
    return in.tint;
}

// Whether a see-through material hides everything behind it here, to within eight bits.
fn is_solid(color: vec4f) -> bool {
    return mesh_coverage(color) > 0.998 && mesh_material.transmission == 0.0;
}

fn filtered(image: texture_2d<f32>, image_sampler: sampler, uv: vec2f) -> vec4f {
    return textureSampleBias(image, image_sampler, uv, frame.texture_bias);
}

fn normalize_or(vector: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(squared), squared > 1e-36);
}

// Tilts a normal in the mesh's own frame, or else in the one that the texture's coordinates span
// (Schüler 2013).
fn mapped_normal(in: Varying, normal: vec3f, dx: vec3f, dy: vec3f) -> vec3f {
    let uv = mesh_slot_uv(2u, in.uvs);
    let tilt = filtered(mesh_normal_texture, mesh_normal_sampler, uv).xyz * 2.0 - 1.0;
    let uv_dx = dpdx(uv);
    let uv_dy = dpdy(uv);
    let winding = sign(uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x);
    let is_given = any(in.tangent.xyz != vec3f(0.0));
    let right = select((dx * uv_dy.y - dy * uv_dx.y) * winding, in.tangent.xyz, is_given);
    let up = select((dx * uv_dy.x - dy * uv_dx.x) * winding, cross(normal, right) * in.tangent.w, is_given);
    let tangent = normalize_or(right - normal * dot(normal, right), vec3f(0.0));
    let across = cross(normal, tangent);
    let sideways = tangent * tilt.x + across * (sign(dot(across, up)) * tilt.y);
    return normalize_or(sideways * mesh_material.normal_scale + normal * tilt.z, normal);
}

fn surface_at(in: Varying, is_front: bool) -> Surface {
    var finish = Finish(in.tint.rgb, mesh_material.metallic, mesh_material.roughness, mesh_material.specular);
    if HAS_BASE_TEXTURE {
        finish.base *= filtered(mesh_base_texture, mesh_base_sampler, mesh_slot_uv(0u, in.uvs)).rgb;
    }
    if HAS_METALLIC_ROUGHNESS_TEXTURE {
        let texel = filtered(mesh_metallic_roughness_texture, mesh_metallic_roughness_sampler, mesh_slot_uv(1u, in.uvs));
        finish.roughness *= texel.g;
        finish.metallic *= texel.b;
    }
    var emission = mesh_material.emission;
    if HAS_EMISSION_TEXTURE {
        emission *= filtered(mesh_emission_texture, mesh_emission_sampler, mesh_slot_uv(3u, in.uvs)).rgb;
    }
    let dx = dpdx(in.offset);
    let dy = dpdy(in.offset);
    // The screen's y runs down, so this points at the viewer.
    let face_normal = normalize_or(cross(dy, dx), -frame.forward);
    var normal = normalize_or(in.normal, select(-face_normal, face_normal, is_front));
    // Not the winding's side, since a mesh's normals may point against that.
    let side = select(-1.0, 1.0, dot(normal, face_normal) >= 0.0);
    if HAS_NORMAL_TEXTURE {
        normal = mapped_normal(in, normal, dx, dy);
    }
    return Surface(finish, emission, normal * side, face_normal, mesh_material.unlit != 0u);
}

// As `gi::Surfaces` wants it: 1 where there is no specular lobe.
fn traced_roughness(surface: Surface) -> f32 {
    let is_glossy = surface.finish.specular + surface.finish.metallic > 0.0 && !surface.is_unlit;
    return select(1.0, surface.finish.roughness, is_glossy);
}
