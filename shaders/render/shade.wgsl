// Lights each pixel once, and puts the sky behind it and see-through surfaces before it.

#include lib/sky
#include render/packing
#include render/lighting
#include render/sample

override HAS_TRANSPARENCY: bool;
override HAS_UNLIT: bool;

@bound var depth_image: texture_depth_2d;
@bound var packed_image: texture_2d<u32>;
// The light of see-through surfaces, then the share that they let through.
@bound var transparency: texture_2d_array<f32>;

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= frame.size) {
        return;
    }
    let depth = textureLoad(depth_image, pixel, 0);
    let offset = pixel_offset(pixel, depth);
    let to_eye = to_eye_from(offset);
    var radiance: Radiance;
    var is_metered = true;
    var unmetered = vec3f(0.0);
    if depth == 0.0 {
        radiance.direct = sky_for_eye(-to_eye);
    } else {
        let surface = unpack_surface(textureLoad(packed_image, pixel, 0));
        let brdf = brdf_of(surface.finish, surface.normal, to_eye);
        let gathered = gathered_at(pixel);
        radiance = radiance_of(surface, brdf, frame.eye + offset, gathered);
        is_metered = !surface.is_unlit;
        if HAS_UNLIT {
            // What undoes the exposure must not set it, so the meter takes mirrors for matte.
            unmetered = brdf.glossy_albedo * (gathered.glossy - gathered.diffuse);
        }
    }
    // All light is metered, so that the layers share one exposure.
    var whole = max(radiance.direct + radiance.indirect - unmetered, vec3f(0.0));
    var color = shown_part(radiance, f32(pixel.x));
    if HAS_TRANSPARENCY {
        let light = textureLoad(transparency, pixel, 0, 0).rgb / frame.transparency_scale;
        let through = textureLoad(transparency, pixel, 1, 0).rgb;
        whole = whole * through + light;
        color = color * through + light;
    }
    store_sample(pixel, vec4f(color, select(0.0, luminance(whole), is_metered)));
}
