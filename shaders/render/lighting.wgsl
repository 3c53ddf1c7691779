// The light that leaves a surface of a G-buffer towards the eye.

#include lib/cache
#include lib/light_list
#include render/penumbra

// Whether there may be lamps without shadow maps.
override HAS_LAMPS: bool = true;

@bound var<uniform> exposure: vec4f;
// Diffuse and glossy light, as RGBE.
@bound var gathered_image: texture_2d<u32>;
@bound var lamp_image: texture_2d<f32>;

// Lamps without shadow maps make no highlights. Between these roughnesses, their glossy light comes to be spread
// evenly instead of left out.
const LAMP_ROUGHNESS = vec2f(0.2, 0.65);
// The cones of one lobe serve another less and less, up to this difference of roughness.
const SHARED_ROUGHNESS = 0.4;

// What the cones gathered.
struct Gathered {
    diffuse: vec3f,
    glossy: vec3f,
    lamps: vec3f,
    // Where lamps are sampled, probes hold the light of all of them, also of those few that have maps.
    is_from_probes: bool,
}

fn gathered_at(pixel: vec2u) -> Gathered {
    let bits = textureLoad(gathered_image, pixel, 0);
    var gathered = Gathered(unpack_rgbe(bits.x), unpack_rgbe(bits.y), vec3f(0.0), false);
    if HAS_LAMPS && grid.lamp_slots > 0u {
        gathered.lamps = textureLoad(lamp_image, pixel, 0).rgb;
    }
    return gathered;
}

struct Radiance {
    direct: vec3f,
    indirect: vec3f,
}

// The part of the albedo that takes the glossy cones' light. The rest takes the diffuse cones'.
fn traced_albedo(finish: Finish, brdf: Brdf) -> vec3f {
    if !EXTENDED {
        return brdf.glossy_albedo;
    }
    let likeness = 1.0 - smoothstep(0.0, SHARED_ROUGHNESS, abs(finish.roughness - finish.extensions.clearcoat_roughness));
    return select(brdf.glossy_albedo + brdf.coat_albedo * likeness, brdf.glossy_albedo * likeness + brdf.coat_albedo, traces_coat(finish));
}

// Interleaved gradient noise (Jimenez 2014), moved on along the R2 sequence.
fn pixel_noise(pixel: vec2u) -> vec2f {
    let place = vec2f(pixel % 1024u);
    return fract(vec2f(52.982918 * fract(dot(place, vec2f(0.06711056, 0.00583715))), dot(place, vec2f(0.7548777, 0.5698403))) + frame.noise);
}

// It weighs the lights of the workgroup's list. `noise` is a point of the unit square.
fn radiance_of(surface: Surface, brdf: Brdf, noise: vec2f, point: vec3f, gathered: Gathered) -> Radiance {
    if surface.is_unlit {
        return Radiance(surface.finish.base / exposure.x, vec3f(0.0));
    }
    let spread = smoothstep(LAMP_ROUGHNESS.x, LAMP_ROUGHNESS.y, surface.finish.roughness);
    let matte = brdf.diffuse_albedo + brdf.sheen_albedo;
    let traced = traced_albedo(surface.finish, brdf);
    var radiance = Radiance(
        surface.emission * (1.0 - brdf.coat_albedo) + (matte + brdf.glossy_albedo * spread) * gathered.lamps,
        (matte + max(brdf.glossy_albedo + brdf.coat_albedo - traced, vec3f(0.0))) * gathered.diffuse + traced * gathered.glossy,
    );
    let is_translucent = EXTENDED && max3(brdf.translucent_albedo) > 0.0;
    if is_translucent {
        radiance.indirect += brdf.translucent_albedo * cached_light(point, -surface.face_normal, probe_offset(noise));
    }
    for (var light = next_light(0u); light < grid.light_count; light = next_light(light + 1u)) {
        let incidence = unshadowed(lights[light], point, 0.0);
        let towards = incidence.towards;
        let size = lights[light].size * select(inverseSqrt(dot(lights[light].position - point, lights[light].position - point) + TINY), 1.0, lights[light].kind == LIGHT_SUN);
        var response = brdf_response(brdf, surface.finish.extensions, towards, size);
        var normal = surface.face_normal;
        // In a corner the normal runs along the other wall, but the way to the eye leaves both.
        var away = normal + brdf.to_eye;
        if is_translucent && dot(normal, towards) < 0.0 {
            response = brdf.translucent_albedo * (saturate(-dot(surface.normal, towards)) / PI);
            normal = -normal;
            away = normal + towards;
        }
        var reflected = incidence.illuminance * response;
        reflected *= f32(!gathered.is_from_probes || grid.lamp_slots == 0u || lights[light].kind == LIGHT_SUN);
        if max3(reflected) > 0.0 {
            reflected *= soft_visibility(light, point, normal, away, towards, noise);
        }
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
