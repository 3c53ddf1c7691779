// The light that leaves a surface towards the eye. `Tracer::wgsl` comes before this.

#include render/surface

@bound var<uniform> exposure: vec4f;

struct Radiance {
    direct: vec3f,
    indirect: vec3f,
}

// `diffuse` and `glossy` are what the cones gathered.
fn radiance_of(surface: Surface, brdf: Brdf, point: vec3f, diffuse: vec3f, glossy: vec3f) -> Radiance {
    if surface.is_unlit {
        return Radiance(surface.finish.base / exposure.x, vec3f(0.0));
    }
    var radiance = Radiance(surface.emission, brdf.diffuse_albedo * diffuse + brdf.glossy_albedo * glossy);
    for (var light = 0u; light < voxcone_light_count(); light++) {
        let incidence = voxcone_direct(light, point, surface.face_normal, brdf.to_eye);
        let reflected = incidence.illuminance * brdf_response(brdf, incidence.towards);
        if light < voxcone_first_sky_light() {
            radiance.direct += reflected;
        } else {
            radiance.indirect += reflected;
        }
    }
    return radiance;
}

// The part that the layer shows in this column of pixels.
fn shown_part(radiance: Radiance, column: f32) -> vec3f {
    return radiance.direct * frame.direct_share + radiance.indirect * f32(column >= frame.split);
}
