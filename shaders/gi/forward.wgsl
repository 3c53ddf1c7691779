// The light at any point, for a host's own shaders. `Tracer::wgsl` turns `host_` into `voxcone_`,
// and hides every other name declared here or in the included files behind `voxcone_own_`.

#include lib/gather
#include lib/lights

// Cones that one call of `diffuse` traces.
const FORWARD_CONES = 4u;

fn host_grid_point(world: vec3f) -> vec3f {
    return (world - grid.world_origin) / grid.voxel_size;
}

fn host_light_count() -> u32 {
    return grid.light_count;
}

fn host_first_sky_light() -> u32 {
    return grid.first_sky_light;
}

fn host_direct(index: u32, point: vec3f, normal: vec3f, to_eye: vec3f) -> Incidence {
    let light = lights[index];
    var incidence = unshadowed(light, point, 0.0);
    if max3(incidence.illuminance) > 0.0 {
        // In a corner the normal runs along the other wall, but the way to the eye leaves both.
        incidence.illuminance *= light_visibility(light, point, normal + to_eye);
    }
    return incidence;
}

fn host_sky(direction: vec3f) -> vec3f {
    return sky_for_eye(normalize(direction));
}

fn noise_bits(noise: vec2f) -> u32 {
    return hash(bitcast<u32>(noise.x) ^ hash(bitcast<u32>(noise.y)));
}

fn host_diffuse(point: vec3f, normal: vec3f, noise: vec2f) -> vec3f {
    let receiver = Receiver(point, normal, normal, Lobe(normal, normal, DIFFUSE));
    let seed = noise_bits(noise);
    var sum = vec3f(0.0);
    for (var i = 0u; i < FORWARD_CONES; i++) {
        sum += gather(receiver, sobol(i, seed), hash(seed + i)).radiance;
    }
    return sum / f32(FORWARD_CONES);
}

fn host_glossy(point: vec3f, normal: vec3f, to_eye: vec3f, roughness: f32, noise: vec2f) -> vec3f {
    let receiver = Receiver(point, normal, to_eye, glossy_lobe(normal, to_eye, roughness));
    return gather(receiver, fract(noise), noise_bits(noise)).radiance;
}

// Uses every resource, so that the bind group's layout can be read from it.
fn use_all() -> vec3f {
    let up = vec3f(0.0, 1.0, 0.0);
    return host_direct(0u, up, up, up).illuminance + host_sky(up) + host_diffuse(up, up, up.xy);
}

@compute @workgroup_size(1)
fn every_resource() {
    _ = use_all();
}

@fragment
fn every_resource_of_fragments() {
    _ = use_all();
}
