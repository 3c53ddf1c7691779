// Rasterizes meshes from the camera, and reads their materials.

#include lib/mesh
#include render/frame
#include render/packing

// A pipeline reads only the textures that its materials have.
override HAS_BASE_TEXTURE: bool;
override HAS_METALLIC_ROUGHNESS_TEXTURE: bool;
override HAS_NORMAL_TEXTURE: bool;
override HAS_EMISSION_TEXTURE: bool;
override MAP_SLOTS: u32;

// Rougher surfaces trace no glossy cones, so a rougher solid blurs no further. A sheet's ray has its own roughness.
const MOST_REFRACTING_ROUGHNESS = 0.54;

struct Varying {
    @builtin(position) @invariant clip: vec4f,
    @location(0) offset: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) tint: vec4f,
    @location(4) tangent: vec4f,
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

// The right and up of a normal map, and the normal: the mesh's own frame, or else the one that the
// texture's coordinates span (Schüler 2013).
fn tangent_frame(in: Varying, uv: vec2f, normal: vec3f, dx: vec3f, dy: vec3f) -> mat3x3f {
    let uv_dx = dpdx(uv);
    let uv_dy = dpdy(uv);
    let winding = sign(uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x);
    let is_given = any(in.tangent.xyz != vec3f(0.0));
    let right = select((dx * uv_dy.y - dy * uv_dx.y) * winding, in.tangent.xyz, is_given);
    let up = select((dx * uv_dy.x - dy * uv_dx.x) * winding, cross(normal, right) * in.tangent.w, is_given);
    let tangent = normalize_or(right - normal * dot(normal, right), vec3f(0.0));
    let across = cross(normal, tangent);
    return mat3x3f(tangent, across * sign(dot(across, up)), normal);
}

fn mapped_normal(axes: mat3x3f, texel: vec3f, scale: f32) -> vec3f {
    return normalize_or(axes * ((texel * 2.0 - 1.0) * vec3f(scale, scale, 1.0)), axes[2]);
}

// The texels of the extensions' slots, and then white for the maps that a material lacks.
alias Texels = array<vec4f, MAX_MAP_SLOTS + 1u>;

fn map_texels(uvs: vec4f) -> Texels {
    var texels: Texels;
    texels[MAX_MAP_SLOTS] = vec4f(1.0);
    if MAP_SLOTS > 0u {
        texels[0] = filtered(mesh_map_0, mesh_map_sampler_0, mesh_slot_uv(4u, uvs));
    }
    if MAP_SLOTS > 1u {
        texels[1] = filtered(mesh_map_1, mesh_map_sampler_1, mesh_slot_uv(5u, uvs));
    }
    if MAP_SLOTS > 2u {
        texels[2] = filtered(mesh_map_2, mesh_map_sampler_2, mesh_slot_uv(6u, uvs));
    }
    if MAP_SLOTS > 3u {
        texels[3] = filtered(mesh_map_3, mesh_map_sampler_3, mesh_slot_uv(7u, uvs));
    }
    if MAP_SLOTS > 4u {
        texels[4] = filtered(mesh_map_4, mesh_map_sampler_4, mesh_slot_uv(8u, uvs));
    }
    if MAP_SLOTS > 5u {
        texels[5] = filtered(mesh_map_5, mesh_map_sampler_5, mesh_slot_uv(9u, uvs));
    }
    if MAP_SLOTS > 6u {
        texels[6] = filtered(mesh_map_6, mesh_map_sampler_6, mesh_slot_uv(10u, uvs));
    }
    if MAP_SLOTS > 7u {
        texels[7] = filtered(mesh_map_7, mesh_map_sampler_7, mesh_slot_uv(11u, uvs));
    }
    return texels;
}

fn slot_of(map: u32) -> u32 {
    return select(MAX_MAP_SLOTS, mesh_material.map_slots[map / 4u][map % 4u], MAP_SLOTS > 0u);
}

// The frame of a map's own coordinates, or else of the normal map's. `normal` is the vertices'.
fn map_frame(in: Varying, map: u32, normal: vec3f) -> mat3x3f {
    let slot = select(4u + slot_of(map), 2u, slot_of(map) == MAX_MAP_SLOTS);
    return tangent_frame(in, mesh_slot_uv(slot, in.uvs), normal, dpdx(in.offset), dpdy(in.offset));
}

// The twin of `Extensions::apply`. `side` turns `smooth_normal`, the vertices', towards the viewer.
fn extended(core: Finish, in: Varying, smooth_normal: vec3f, side: f32, normal: vec3f, is_front: bool) -> Finish {
    var texels = map_texels(in.uvs);
    let given = mesh_material.extensions;
    let tilted = mapped_normal(map_frame(in, MAP_CLEARCOATNORMAL, smooth_normal), texels[slot_of(MAP_CLEARCOATNORMAL)].xyz, given.clearcoat_normal_scale);
    let coat_normal = select(tilted, smooth_normal, slot_of(MAP_CLEARCOATNORMAL) == MAX_MAP_SLOTS);

    let grain = texels[slot_of(MAP_ANISOTROPY)];
    let turn = select(grain.xy * 2.0 - 1.0, vec2f(1.0, 0.0), slot_of(MAP_ANISOTROPY) == MAX_MAP_SLOTS);
    let turned = turn.x * given.anisotropy_direction + turn.y * vec2f(-given.anisotropy_direction.y, given.anisotropy_direction.x);
    let along = map_frame(in, MAP_ANISOTROPY, smooth_normal) * vec3f(turned, 0.0);
    let bare = (given.ior - 1.0) / (given.ior + 1.0);

    var finish = core;
    finish.specular *= texels[slot_of(MAP_SPECULAR)].a;
    finish.transmission *= texels[slot_of(MAP_TRANSMISSION)].r;
    finish.extensions = Extensions(
        given.ior,
        given.dispersion,
        min(bare * bare * given.specular_color * texels[slot_of(MAP_SPECULARCOLOR)].rgb, vec3f(1.0)),
        given.clearcoat * texels[slot_of(MAP_CLEARCOAT)].r,
        given.clearcoat_roughness * texels[slot_of(MAP_CLEARCOATROUGHNESS)].g,
        coat_normal * side,
        given.sheen_color * texels[slot_of(MAP_SHEENCOLOR)].rgb,
        given.sheen_roughness * texels[slot_of(MAP_SHEENROUGHNESS)].a,
        given.anisotropy * grain.b,
        normalize_or(along - normal * dot(normal, along), basis_around(normal)[0]),
        given.iridescence * texels[slot_of(MAP_IRIDESCENCE)].r,
        given.film_ior,
        mix(given.film_thickness.x, given.film_thickness.y, texels[slot_of(MAP_FILMTHICKNESS)].g),
        given.thickness * max(texels[slot_of(MAP_THICKNESS)].g, 1e-3) / frame.voxel_size,
        given.absorption * frame.voxel_size,
        given.diffuse_transmission * texels[slot_of(MAP_DIFFUSETRANSMISSION)].a,
        given.diffuse_transmission_color * texels[slot_of(MAP_DIFFUSETRANSMISSIONCOLOR)].rgb,
        given.refracts != 0u,
        is_front,
    );
    return finish;
}

fn surface_at(in: Varying, is_front: bool) -> Surface {
    let dx = dpdx(in.offset);
    let dy = dpdy(in.offset);
    // The screen's y runs down, so this points at the viewer.
    let face_normal = normalize_or(cross(dy, dx), -frame.forward);
    let smooth_normal = normalize_or(in.normal, select(-face_normal, face_normal, is_front));
    // Not the winding's side, since a mesh's normals may point against that.
    let side = select(-1.0, 1.0, dot(smooth_normal, face_normal) >= 0.0);
    var normal = smooth_normal;
    if HAS_NORMAL_TEXTURE {
        let uv = mesh_slot_uv(2u, in.uvs);
        let texel = filtered(mesh_normal_texture, mesh_normal_sampler, uv).xyz;
        normal = mapped_normal(tangent_frame(in, uv, normal, dx, dy), texel, mesh_material.normal_scale);
    }
    normal *= side;

    var finish = Finish(in.tint.rgb, mesh_material.metallic, mesh_material.roughness, mesh_material.specular, mesh_material.transmission, no_extensions(normal));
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
    if EXTENDED {
        finish = extended(finish, in, smooth_normal, side, normal, is_front);
    }
    return Surface(finish, emission, normal, face_normal, mesh_material.unlit != 0u);
}

// The normal and roughness as `gi::Surfaces` wants them, with 1 where there is no glossy lobe.
fn traced_lobe(surface: Surface, to_eye: vec3f) -> vec4f {
    let finish = surface.finish;
    let more = finish.extensions;
    if more.refracts {
        return vec4f(surface.normal, min(finish.roughness, MOST_REFRACTING_ROUGHNESS));
    }
    if traces_coat(finish) {
        return vec4f(more.clearcoat_normal, more.clearcoat_roughness);
    }
    var normal = surface.normal;
    if more.anisotropy > 0.0 {
        // Brushed metal reflects as the cylinders of its grooves would (McAuley 2015).
        let groove = cross(normal, more.anisotropy_direction);
        let on_cylinder = normalize_or(to_eye - groove * dot(groove, to_eye), normal);
        normal = normalize_or(mix(normal, on_cylinder, more.anisotropy * more.anisotropy * finish.metallic), normal);
    }
    return vec4f(normal, select(1.0, finish.roughness, finish.specular + finish.metallic > 0.0 && !surface.is_unlit));
}
