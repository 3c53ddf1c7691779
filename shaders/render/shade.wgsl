// Lights each pixel's solid surface once, and puts the sky behind it.

#include lib/sky
#include render/sample
#include render/solid
#include render/staging

override HAS_UNLIT: bool;

// The diffuse cones' light: RGBE, for mirrors and glass.
@bound var next_screen_light: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let pixel = id.xy;
    let depth = begin_lighting(pixel, thread);
    if any(pixel >= frame.size) {
        return;
    }
    let offset = pixel_offset(pixel, depth);
    let to_eye = to_eye_from(offset);
    var radiance: Radiance;
    var is_metered = true;
    var unmetered = vec3f(0.0);
    var is_caught = false;
    if depth == 0.0 {
        radiance.direct = background(sky_for_eye(-to_eye));
    } else {
        let surface = solid_surface(pixel);
        let brdf = brdf_of(surface.finish, surface.normal, to_eye);
        let gathered = gathered_at(pixel);
        textureStore(next_screen_light, pixel, vec4u(pack_rgbe(gathered.diffuse)));
        radiance = radiance_of(surface, brdf, pixel_noise(pixel), frame.eye + offset, gathered);
        is_metered = !surface.is_unlit;
        is_caught = catches_shadows(offset, surface.face_normal);
        if HAS_UNLIT {
            // What undoes the exposure must not set it, so the meter takes mirrors for matte.
            unmetered = traced_albedo(surface.finish, brdf) * (gathered.glossy - gathered.diffuse);
        }
    }
    let whole = radiance.direct + radiance.indirect;
    // All light is metered, so that the layers share one exposure.
    let color = cut_out(shown_part(radiance, f32(pixel.x)), whole, depth == 0.0, is_caught);
    store_marked_sample(pixel, vec4f(color, select(0.0, luminance(whole - unmetered), is_metered)), select(0u, BARE_GROUND, is_caught));
}
