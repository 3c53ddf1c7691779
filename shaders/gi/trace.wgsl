// The cones that are not drawn from a lobe: aimed at emitters or lamps, or fixed. And each square's mean.

#include lib/classic
#include lib/lamps
#include lib/paths

// At each square's first pixel: RGBE radiance, gradient as in `Path`, visibility and steps.
@bound var next_samples: texture_storage_2d<rgba32uint, write>;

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

// The first cone of each square takes the mean of its paths.
@compute @workgroup_size(64)
fn average(@builtin(global_invocation_id) id: vec3u) {
    let cone = listed(id.x);
    if !is_listed(id.x) || cone.index != 0u {
        return;
    }
    var radiance = vec3f(0.0);
    var gradient = vec3f(0.0);
    var nearness = 0.0;
    var tally = vec2u(0u);
    for (var index = id.x; index < id.x + cone.count; index++) {
        radiance += paths[index].radiance;
        gradient += unpack_gradient(paths[index].gradient) * luminance(paths[index].radiance);
        nearness += select(0.0, bitcast<f32>(paths[index].gradient), LOBE == 1u);
        tally += vec2u(paths[index].tally & 0xffffu, paths[index].tally >> 16u);
    }
    let cones = f32(cone.count * turn.repeats);
    let visibility = f32(tally.x) / (255.0 * cones);
    let second = select(pack_gradient(gradient / max(luminance(radiance), TINY)), bitcast<u32>(nearness / f32(cone.count)), LOBE == 1u);
    let mean = vec4u(pack_rgbe(radiance / cones), second, bitcast<u32>(visibility), tally.y);
    textureStore(next_samples, on_screen(vec2i(cone.shifted) - vec2i(screen.grid_shift)), mean);
}
