// The light that leaves a surface towards the eye.

#include lib/lights
#include render/surface

// Whether there may be lamps without shadow maps.
override HAS_LAMPS: bool = true;

@bound var<uniform> exposure: vec4f;
@bound var diffuse_image: texture_2d<f32>;
@bound var glossy_image: texture_2d<f32>;
@bound var lamp_image: texture_2d<f32>;

// Those lamps make no highlights. Between these roughnesses, their glossy light comes to be spread
// evenly instead of left out.
const LAMP_ROUGHNESS = vec2f(0.2, 0.65);

// What the cones gathered.
struct Gathered {
    diffuse: vec3f,
    glossy: vec3f,
    lamps: vec3f,
}

fn gathered_at(pixel: vec2u) -> Gathered {
    var gathered = Gathered(textureLoad(diffuse_image, pixel, 0).rgb, textureLoad(glossy_image, pixel, 0).rgb, vec3f(0.0));
    if HAS_LAMPS && grid.lamp_slots > 0u {
        gathered.lamps = textureLoad(lamp_image, pixel, 0).rgb;
    }
    return gathered;
}

struct Radiance {
    direct: vec3f,
    indirect: vec3f,
}

fn radiance_of(surface: Surface, brdf: Brdf, point: vec3f, gathered: Gathered) -> Radiance {
    if surface.is_unlit {
        return Radiance(surface.finish.base / exposure.x, vec3f(0.0));
    }
    let spread = smoothstep(LAMP_ROUGHNESS.x, LAMP_ROUGHNESS.y, surface.finish.roughness);
    var radiance = Radiance(
        surface.emission + (brdf.diffuse_albedo + brdf.glossy_albedo * spread) * gathered.lamps,
        brdf.diffuse_albedo * gathered.diffuse + brdf.glossy_albedo * gathered.glossy,
    );
    for (var light = 0u; light < grid.light_count; light++) {
        let incidence = direct_light(light, point, surface.face_normal, brdf.to_eye);
        let reflected = incidence.illuminance * brdf_response(brdf, incidence.towards);
        if light < grid.first_sky_light {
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
