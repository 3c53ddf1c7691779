// The light at any point, for a host's own shaders. It sees only the names that start with `voxcone_`:
// the library mangles all others.

#include lib/gather
#include lib/lights

// Cones that one call of `voxcone_diffuse` traces.
const HOST_CONES = 4u;

struct voxcone_Incidence {
    towards: vec3f,
    illuminance: vec3f,
}

fn voxcone_grid_point(world: vec3f) -> vec3f {
    return (world - grid.world_origin) / grid.voxel_size;
}

fn voxcone_light_count() -> u32 {
    return grid.light_count;
}

fn voxcone_first_sky_light() -> u32 {
    return grid.first_sky_light;
}

fn voxcone_direct(index: u32, point: vec3f, normal: vec3f, to_eye: vec3f) -> voxcone_Incidence {
    let incidence = direct_light(index, point, normal, to_eye);
    return voxcone_Incidence(incidence.towards, incidence.illuminance);
}

fn voxcone_sky(direction: vec3f) -> vec3f {
    return sky_for_eye(normalize(direction));
}

// In one thread, what a view spreads over several kernels.
fn gather(surface: Receiver, first_u: vec2f, first_bits: u32) -> vec3f {
    var found = Found(vec3f(0.0), 0.0, 1.0, vec3f(1.0), surface);
    var tint = vec3f(1.0);
    var sum = vec3f(0.0);
    for (var turn = 0u; max3(tint) > 0.0; turn++) {
        let receiver = found.next;
        let bits = select(hash(first_bits + turn), first_bits, turn == 0u);
        let u = select(unit_pair(hash(bits)), first_u, turn == 0u);
        let reading = reading_for(surface.lobe.alpha == DIFFUSE, surface.lobe.alpha <= SHARP_ALPHA, turn, bits);
        let cone = lobe_cone(receiver, u, bits, spread_for(receiver.lobe));
        found = lobe_light(cone, walk(cone), lobe_density(receiver.lobe, cone.direction), reading);
        sum += found.radiance * tint;
        if grid.emitter_count > 0u {
            let aim = aim_at_emitter(receiver, u, bits);
            sum += aim.radiance * tint * share_of_emitter(aim.cone, walk(aim.cone));
        }
        tint *= found.tint;
    }
    return sum;
}

fn noise_bits(noise: vec2f) -> u32 {
    return hash(bitcast<u32>(noise.x) ^ hash(bitcast<u32>(noise.y)));
}

fn voxcone_diffuse(point: vec3f, normal: vec3f, noise: vec2f) -> vec3f {
    let receiver = Receiver(point, normal, normal, Lobe(normal, normal, DIFFUSE));
    let seed = noise_bits(noise);
    var sum = vec3f(0.0);
    for (var i = 0u; i < HOST_CONES; i++) {
        sum += gather(receiver, sobol(i, seed), hash(seed + i));
    }
    return sum / f32(HOST_CONES);
}

fn voxcone_glossy(point: vec3f, normal: vec3f, to_eye: vec3f, roughness: f32, noise: vec2f) -> vec3f {
    return gather(Receiver(point, normal, to_eye, glossy_lobe(normal, to_eye, roughness)), fract(noise), noise_bits(noise));
}
