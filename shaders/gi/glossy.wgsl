// Glossy cones, and those of a see-through surface's body. They are walked first and lit afterwards, since the two
// together would need more registers than suit a GPU.

#include lib/cone_paths

// Whether rays have already found what the sharp lobes show, all but their cones that are aimed at emitters.
override LEAVES_SHARP: bool = false;

// By path.
var<workgroup> ends: array<End, 64>;

const LAST_TURN = MAX_MIRRORS;

fn cone_from(start: Start) -> Cone {
    return lobe_cone(start.receiver, start.u, start.bits, spread_for(start.receiver.lobe));
}

fn light_path(path: u32, turn: u32) {
    let start = start_of(path);
    let cone = cone_from(start);
    let hit = hit_at(cone, ends[path]);
    if turn == 0u {
        paths[path].nearness = select(1.0 / max(hit.distance, grid.finest_leaf), 0.0, hit.level == MISSED);
    }
    let reading = reading_for(IS_BODY && start.receiver.lobe.alpha == DIFFUSE, start.is_sharp, turn, start.bits);
    let found = lobe_light(cone, hit, lobe_density(start.receiver.lobe, cone.direction), reading);
    add_to_path(path, found.radiance, 0u, 0.0, hit.steps);
    pass_on(path, found.tint, found.next);
}

fn trace_turn(path: u32, turn: u32, repeat: u32) {
    trace_emitter(path, turn);
    let is_walked = path != NO_PATH && !(LEAVES_SHARP && paths[path % 64u].is_sharp != 0u);
    if is_walked {
        ends[path] = find_end(cone_from(start_of(path)));
    }
    workgroupBarrier();
    if is_walked {
        light_path(path, turn);
    }
}
