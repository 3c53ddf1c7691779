// The cones that are not drawn from a lobe: aimed at emitters or lamps, or fixed.

#include lib/classic
#include lib/lamps
#include lib/paths

// It runs before the lobes' own cones, which move the paths on.
@compute @workgroup_size(64)
fn trace_emitters(@builtin(global_invocation_id) id: vec3u) {
    if !has_path(id.x) {
        return;
    }
    let index = path_of(id.x);
    let start = start_of(index);
    let aim = aim_at_emitter(start.receiver, start.u, start.bits);
    let gradient = gradient_along(start.receiver.lobe.normal, aim.cone.direction);
    let hit = walk(aim.cone);
    add_to_path(index, aim.radiance * share_of_emitter(aim.cone, hit), gradient, 0.0, hit.steps, true);
}

// The direct light of the lamps that have no shadow map.
@compute @workgroup_size(64)
fn trace_lamps(@builtin(global_invocation_id) id: vec3u) {
    if !is_listed(id.x) {
        return;
    }
    let start = start_on_screen(id.x);
    let aim = aim_at_lamp(start.receiver, start.u.x, start.bits, true, 0.0);
    let gradient = gradient_along(start.receiver.lobe.normal, aim.cone.direction);
    let hit = walk(aim.cone);
    add_to_path(id.x, aim.radiance * share_of_lamp(aim.cone, hit), gradient, 0.0, hit.steps, true);
}

@compute @workgroup_size(64)
fn trace_classic(@builtin(global_invocation_id) id: vec3u) {
    if is_listed(id.x) {
        let found = classic_light(start_on_screen(id.x).receiver, turn.repeat);
        add_to_path(id.x, found.rgb, pack_gradient(vec3f(0.0)), found.a, 0u, true);
    }
}
