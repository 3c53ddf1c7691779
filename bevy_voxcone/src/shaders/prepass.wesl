// Runs in StandardMaterial's prepass.

import bevy_pbr::{
    prepass::io::VertexOutput,
    render::{mesh_bindings::mesh, mesh_view_bindings::view, pbr_bindings, pbr_types},
};
import bevy_render::bindless::{bindless_samplers_filtering, bindless_textures_2d};

fn normal_with_roughness(normal: vec3f, in: VertexOutput) -> vec4f {
    @if(BINDLESS)
    let indices = pbr_bindings::material_indices[mesh[in.instance_index].material_and_lightmap_bind_group_slot & 0xffffu];
    @if(BINDLESS)
    let material = pbr_bindings::material_array[indices.material];
    @else
    let material = pbr_bindings::material;

    var roughness = material.perceptual_roughness;
    @if(VERTEX_UVS)
    if (material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_METALLIC_ROUGHNESS_TEXTURE_BIT) != 0u {
        var uv = vec2f(0.0);
        @if(VERTEX_UVS_B && (STANDARD_MATERIAL_METALLIC_ROUGHNESS_UV_B || !VERTEX_UVS_A))
        { uv = in.uv_b; }
        @else
        { uv = in.uv; }
        uv = (material.uv_transform * vec3f(uv, 1.0)).xy;
        @if(BINDLESS)
        let texel = textureSampleBias(
            bindless_textures_2d[indices.metallic_roughness_texture],
            bindless_samplers_filtering[indices.metallic_roughness_sampler],
            uv,
            view.mip_bias,
        );
        @else
        let texel = textureSampleBias(pbr_bindings::metallic_roughness_texture, pbr_bindings::metallic_roughness_sampler, uv, view.mip_bias);
        let has_two_channels = (material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_METALLIC_ROUGHNESS_RG_BIT) != 0u;
        roughness *= select(texel.g, texel.r, has_two_channels);
    }
    return encode_normal(normal, roughness);
}
