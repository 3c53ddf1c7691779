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
}

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
    @location(3) emission: vec3f,
}

struct Texels {
    @location(0) normal: vec4f,
    @location(1) roughness: f32,
    @location(2) albedo: vec4f,
    @location(3) direct: vec4f,
}

@vertex
fn vertex(in: Vertex) -> Varying {
    return Varying(camera.clip_from_world * vec4f(in.position, 1.0), in.position, in.normal, in.albedo, in.emission);
}

// An engine may keep its own direct light and shadows. This one borrows voxcone's.
@fragment
fn surface(in: Varying, @builtin(front_facing) is_front: bool) -> Texels {
    let normal = select(-in.normal, in.normal, is_front);
    let to_eye = normalize(camera.position - in.position);
    var direct = in.emission;
    for (var light = 0u; light < voxcone_light_count(); light++) {
        let incidence = voxcone_direct(light, voxcone_grid_point(in.position), normal, to_eye);
        direct += in.albedo / radians(180.0) * incidence.illuminance * max(dot(normal, incidence.towards), 0.0);
    }
    return Texels(vec4f(normal, 0.0), 1.0, vec4f(in.albedo, 1.0), vec4f(direct, 1.0));
}

@group(0) @binding(1) var albedo: texture_2d<f32>;
@group(0) @binding(2) var direct: texture_2d<f32>;
@group(0) @binding(3) var diffuse: texture_2d<f32>;
@group(0) @binding(4) var<storage, read_write> picture: array<vec4f>;

@compute @workgroup_size(8, 8)
fn compose(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(albedo);
    if all(id.xy < size) {
        let bounced = textureLoad(albedo, id.xy, 0) * textureLoad(diffuse, id.xy, 0);
        picture[id.y * size.x + id.x] = textureLoad(direct, id.xy, 0) + bounced;
    }
}
