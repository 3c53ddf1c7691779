// Uses every resource of `gi/host` from each stage, so that the bind group's layout can be read from it.

#include gi/host

fn use_all() -> vec3f {
    let up = vec3f(0.0, 1.0, 0.0);
    return voxcone_direct(0u, up, up, up).illuminance + voxcone_sky(up) + voxcone_diffuse(up, up, up.xy);
}

@compute @workgroup_size(1)
fn every_resource() {
    _ = use_all();
}

@fragment
fn every_resource_of_fragments() {
    _ = use_all();
}
