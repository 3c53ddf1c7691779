// Evaluates each pixel's material once, for the cones and for shading.

#include render/layers
#include render/surface

@bound var depth_image: texture_depth_2d;
@bound var next_packed: texture_storage_2d<rgba32uint, write>;
// These two are as `GuideSource::Packed` has them.
@bound var next_lobes: texture_storage_2d<rg32uint, write>;
@bound var next_motion: texture_storage_2d<r32uint, write>;

fn store_lobe(pixel: vec2u, surface: Surface, offset: vec3f, is_bent: bool) {
    let lobe = traced_lobe(surface, to_eye_from(offset));
    // Glass behind a matte layer stays sharp.
    let roughness = select(lobe.w, min(lobe.w, surface.finish.roughness) * f32(surface.finish.transmission > 0.0), is_bent);
    let rest = u32(saturate(roughness) * 255.0 + 0.5) | (u32(is_bent) << 8u);
    textureStore(next_lobes, pixel, vec4u(pack_direction(lobe.xyz), rest, 0u, 0u));
}

@compute @workgroup_size(8, 8)
fn solid(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= frame.size) {
        return;
    }
    let depth = textureLoad(depth_image, pixel, 0);
    var motion = camera_motion(pixel, depth);
    if depth > 0.0 {
        let fragment = fragment_at(textureLoad(identities, pixel, 0).x, pixel);
        if frame.has_motion != 0u && fragment.triangle.instance.earlier != 0u {
            motion = motion_from(frame.previous_clip_from_offset * vec4f(earlier_offset(fragment), 1.0), pixel);
        }
        var surface = surface_of(fragment);
        // A layer that shows no light takes glass for solid.
        surface.finish.extensions.refracts = false;
        textureStore(next_packed, pixel, pack_surface(surface, EXTENDED && material_is(fragment.triangle.instance.material, MATERIAL_EXTENDED)));
        store_lobe(pixel, surface, fragment.offset, false);
    }
    if frame.has_motion != 0u {
        textureStore(next_motion, pixel, vec4u(pack2x16float(motion)));
    }
}

// For the nearest see-through surface, whose shading evaluates it again.
@compute @workgroup_size(8, 8)
fn clear(@builtin(global_invocation_id) id: vec3u) {
    let identity = textureLoad(identities, id.xy, 0).x;
    if all(id.xy < frame.size) && identity != 0u {
        let fragment = fragment_at(identity, id.xy);
        store_lobe(id.xy, surface_of(fragment), fragment.offset, EXTENDED && (bends(identity) || bends_behind(id.xy)));
    }
}
