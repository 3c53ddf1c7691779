// Diffuse light by the textbook's cones, one in each repeat.

#include lib/classic
#include lib/cone_paths

const LAST_TURN = 0u;

fn trace_turn(path: u32, turn: u32, repeat: u32) {
    if path != NO_PATH {
        let found = classic_light(start_of(path).receiver, repeat);
        add_to_path(path, found.rgb, pack_gradient(vec3f(0.0)), found.a, 0u);
    }
}
