// The light that arrives at the solid surfaces: as a layer, and as a meter held to one pixel.

#include lib/sky
#include render/reading
#include render/sample
#include render/solid
#include render/staging

fn luminance_of(surface: Surface, pixel: vec2u, offset: vec3f) -> f32 {
    let brdf = brdf_of(surface.finish, surface.normal, to_eye_from(offset));
    let radiance = radiance_of(surface, brdf, pixel_noise(pixel), frame.eye + offset, gathered_at(pixel));
    return luminance(radiance.direct + radiance.indirect);
}

// A white Lambert surface shows 1/π of what arrives.
fn lux_at(pixel: vec2u, offset: vec3f) -> f32 {
    let surface = unpack_surface(textureLoad(packed_image, pixel, 0));
    let white = Finish(vec3f(1.0), 0.0, 1.0, 0.0, 0.0, no_extensions(surface.normal));
    return PI * luminance_of(Surface(white, vec3f(0.0), surface.normal, surface.face_normal, false), pixel, offset);
}

@compute @workgroup_size(8, 8)
fn illuminance(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let depth = begin_lighting(id.xy, thread);
    if any(id.xy >= frame.size) {
        return;
    }
    var lux = 0.0;
    if depth != 0.0 {
        lux = lux_at(id.xy, pixel_offset(id.xy, depth));
    }
    store_sample(id.xy, vec4f(lux));
}

@compute @workgroup_size(1)
fn meter_surface() {
    let pixel = min(vec2u(reading.xy * vec2f(frame.size)), frame.size - 1u);
    let depth = textureLoad(depth_image, pixel, 0);
    let offset = pixel_offset(pixel, depth);
    if depth == 0.0 {
        reading = vec4f(0.0, luminance(background(sky_for_eye(-to_eye_from(offset)))), reading.z, 0.0);
    } else {
        let surface = solid_surface(pixel);
        reading = vec4f(lux_at(pixel, offset), luminance_of(surface, pixel, offset), reading.z, 1.0);
    }
}
