// Packs a view's light for Bevy's materials. A sun in the sky's panorama is a light of its own to
// voxcone, and part of the environment light to Bevy, so it is added here, with its shadow.

struct Camera {
    grid_from_clip: mat4x4f,
    corner: vec2f,
    size: vec2f,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var depths: texture_depth_2d;
@group(0) @binding(2) var normals: texture_2d<f32>;
@group(0) @binding(3) var roughnesses: texture_2d<f32>;
@group(0) @binding(4) var diffuse_light: texture_2d<f32>;
@group(0) @binding(5) var glossy_light: texture_2d<f32>;
@group(0) @binding(6) var motions: texture_2d<f32>;

const PI = radians(180.0);
// Bevy's own, which keeps a highlight finite.
const LEAST_ROUGHNESS = 0.089;

fn grid_point(ndc: vec2f, depth: f32) -> vec3f {
    let point = camera.grid_from_clip * vec4f(ndc, depth, 1.0);
    return point.xyz / point.w;
}

// The density of the directions that GGX's normals reflect the eye's ray into (Walter et al. 2007).
fn lobe_density(normal: vec3f, to_eye: vec3f, to_light: vec3f, roughness: f32) -> f32 {
    let halfway = normalize(to_eye + to_light);
    let cosine = saturate(dot(normal, halfway));
    let alpha_squared = pow(max(roughness, LEAST_ROUGHNESS), 4.0);
    let spread = 1.0 + cosine * cosine * (alpha_squared - 1.0);
    return alpha_squared * cosine / (4.0 * PI * spread * spread * max(dot(to_eye, halfway), 1e-3));
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let motion = textureLoad(motions, vec2u(position.xy), 0).xy;
    let place = position.xy - camera.corner;
    let pixel = vec2u(place);
    let depth = textureLoad(depths, pixel, 0);
    if depth == 0.0 {
        return vec4f(motion, 0.0, 0.0);
    }
    var diffuse = textureLoad(diffuse_light, pixel, 0).rgb;
    var glossy = textureLoad(glossy_light, pixel, 0).rgb;

    let ndc = (place / camera.size - 0.5) * vec2f(2.0, -2.0);
    let point = grid_point(ndc, depth);
    let to_eye = normalize(grid_point(ndc, 1.0) - point);
    let normal = textureLoad(normals, pixel, 0).xyz;
    let roughness = textureLoad(roughnesses, pixel, 0).x;
    for (var i = voxcone_first_sky_light(); i < voxcone_light_count(); i++) {
        let sun = voxcone_direct(i, point, normal, to_eye);
        let cosine = dot(normal, sun.towards);
        if cosine > 0.0 {
            diffuse += sun.illuminance * cosine / PI;
            glossy += sun.illuminance * lobe_density(normal, to_eye, sun.towards, roughness);
        }
    }
    return vec4f(motion, encode_radiance(diffuse), encode_radiance(glossy));
}
