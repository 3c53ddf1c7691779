// The direct light of the lamps that have no shadow map.

#include lib/cone_paths
#include lib/lamps

const LAST_TURN = 0u;

fn trace_turn(path: u32, turn: u32, repeat: u32) {
    if path != NO_PATH {
        let start = start_of(path);
        let aim = aim_at_lamp(start.receiver, start.u.x, start.bits, true, 0.0);
        let gradient = gradient_along(start.receiver.lobe.normal, aim.cone.direction);
        let hit = trace_thin(aim.cone, own_height());
        add_to_path(path, aim.radiance * share_of_lamp(aim.cone, hit), gradient, 0.0, hit.steps);
    }
}
