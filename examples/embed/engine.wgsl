// `Tracer::wgsl(1)` comes before this.

struct Camera {
    clip_from_world: mat4x4f,
    position: vec3f,
}

@group(0) @binding(0) var<uniform> camera: Camera;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
    @location(3) emission: vec3f,
    // Roughness, metalness and transmission.
    @location(4) finish: vec3f,
}

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
    @location(3) emission: vec3f,
    // Roughness, metalness and transmission.
    @location(4) finish: vec3f,
}

struct Texels {
    // With the cosine to the eye.
    @location(0) normal: vec4f,
    @location(1) roughness: f32,
    // With the metalness.
    @location(2) albedo: vec4f,
    @location(3) direct: vec4f,
}

@vertex
fn vertex(in: Vertex) -> Varying {
    return Varying(camera.clip_from_world * vec4f(in.position, 1.0), in.position, in.normal, in.albedo, in.emission, in.finish);
}

// An engine may keep its own direct light and shadows. This one borrows voxcone's.
@fragment
fn surface(in: Varying, @builtin(front_facing) is_front: bool) -> Texels {
    let normal = normalize(select(-in.normal, in.normal, is_front));
    let to_eye = normalize(camera.position - in.position);
    let matte = in.albedo * (1.0 - in.finish.y);
    var direct = in.emission;
    for (var light = 0u; light < voxcone_light_count(); light++) {
        let incidence = voxcone_direct(light, voxcone_grid_point(in.position), normal, to_eye);
        direct += matte / radians(180.0) * incidence.illuminance * max(dot(normal, incidence.towards), 0.0);
    }
    return Texels(vec4f(normal, dot(normal, to_eye)), in.finish.x, vec4f(in.albedo, in.finish.y), vec4f(direct, 1.0));
}

@group(0) @binding(1) var solid_depth: texture_depth_2d;
@group(0) @binding(2) var solid_normal: texture_2d<f32>;
@group(0) @binding(3) var solid_albedo: texture_2d<f32>;
@group(0) @binding(4) var diffuse: texture_2d<f32>;
@group(0) @binding(5) var glossy: texture_2d<f32>;
@group(0) @binding(6) var glass_depth: texture_depth_2d;
@group(0) @binding(7) var glass_normal: texture_2d<f32>;
@group(0) @binding(8) var glass_color: texture_2d<f32>;
@group(0) @binding(9) var through_glass: texture_2d<f32>;
@group(0) @binding(10) var glass_reflection: texture_2d<f32>;
@group(0) @binding(11) var direct: texture_2d<f32>;
@group(0) @binding(12) var<storage, read_write> picture: array<vec4f>;

// What glass of index 1.5 reflects square on.
const GLASS_REFLECTANCE = 0.04;

// Schlick's formula.
fn reflectance(square_on: vec3f, cosine: f32) -> vec3f {
    return mix(square_on, vec3f(1.0), pow(1.0 - saturate(cosine), 5.0));
}

fn solid_light(pixel: vec2u) -> vec3f {
    let albedo = textureLoad(solid_albedo, pixel, 0);
    let matte = albedo.rgb * textureLoad(diffuse, pixel, 0).rgb;
    let metal = reflectance(albedo.rgb, textureLoad(solid_normal, pixel, 0).w) * textureLoad(glossy, pixel, 0).rgb;
    return textureLoad(direct, pixel, 0).rgb + mix(matte, metal, albedo.a);
}

// A solid's colour is what its two surfaces pass together, so the front one takes the root.
fn glass_light(pixel: vec2u) -> vec3f {
    let passed = sqrt(textureLoad(glass_color, pixel, 0).rgb) * textureLoad(through_glass, pixel, 0).rgb;
    let share = reflectance(vec3f(GLASS_REFLECTANCE), textureLoad(glass_normal, pixel, 0).w);
    return mix(passed, textureLoad(glass_reflection, pixel, 0).rgb, share);
}

@compute @workgroup_size(8, 8)
fn compose(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(direct);
    if all(id.xy < size) {
        let is_glass = textureLoad(glass_depth, id.xy, 0) < textureLoad(solid_depth, id.xy, 0);
        picture[id.y * size.x + id.x] = vec4f(select(solid_light(id.xy), glass_light(id.xy), is_glass), 1.0);
    }
}
