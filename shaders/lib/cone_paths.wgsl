// Paths whose steps are cones.

#include lib/exact
#include lib/paths

// Whether each cone from a lobe comes with one that is aimed at an emitter.
override HAS_EMITTERS: bool = false;

// See `pack_sample`.
@bound var earlier_samples: texture_2d<u32>;

fn earlier_sample(pixel: vec2i) -> vec2u {
    return textureLoad(earlier_samples, pixel, 0).xy;
}

fn begin_path(path: u32, surface: Guide, start: Start, band: u32) {
    // What is seen through glass that bends is left to rays.
    if !(IS_BODY && surface.refracts) {
        var receiver = start.receiver;
        if !IS_EXACT {
            receiver.point += receiver.geometric_normal * lag_above(receiver.point, receiver.geometric_normal);
        }
        send(path, receiver, start.u, start.bits, vec3f(1.0));
    }
}

// How far above a path's start its own surface may lie.
fn own_height() -> f32 {
    return OWN_HEIGHT * grid.finest_leaf;
}

// It comes first in a turn, since the lobe's own cone moves the path on. Every thread calls it together.
fn trace_emitter(path: u32, turn: u32) {
    if HAS_EMITTERS && path != NO_PATH {
        let start = start_of(path);
        let aim = aim_at_emitter(start.receiver, start.u, start.bits);
        let gradient = select(paths[path].first_gradient, gradient_along(start.receiver.lobe.normal, aim.cone.direction), turn == 0u);
        let hit = trace_thin(aim.cone, own_height());
        add_to_path(path, aim.radiance * share_of_emitter(aim.cone, hit), gradient, 0.0, hit.steps);
    }
    workgroupBarrier();
}

fn cones_a_turn() -> u32 {
    return 1u + u32(HAS_EMITTERS);
}
