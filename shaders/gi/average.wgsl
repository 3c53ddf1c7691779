// The first cone of each square takes the mean of its paths, and leaves it at the square's first pixel.
// The batch's queues are emptied for the next.

#include lib/paths

// See `pack_sample`. Each lobe has the spare that its history does not take.
@bound var diffuse_samples: texture_storage_2d<rg32uint, write>;
@bound var glossy_samples: texture_storage_2d<rgba32uint, write>;
@bound var<storage, read_write> other_queue: Queue;

fn empty_queues(thread: u32) {
    if thread == 0u {
        atomicStore(&next_queue.count, 0u);
        atomicStore(&next_queue.groups[0], 0u);
        atomicStore(&other_queue.count, 0u);
        atomicStore(&other_queue.groups[0], 0u);
    }
}

@compute @workgroup_size(1)
fn between_repeats() {
    empty_queues(0u);
}

fn mean_of(first: u32, count: u32) -> vec4u {
    var radiance = vec3f(0.0);
    var gradient = vec3f(0.0);
    var nearness = 0.0;
    var tally = vec2u(0u);
    for (var index = first; index < first + count; index++) {
        radiance += paths[index].radiance;
        gradient += unpack_gradient(paths[index].gradient) * luminance(paths[index].radiance);
        nearness += select(0.0, bitcast<f32>(paths[index].gradient), LOBE == 1u);
        tally += vec2u(paths[index].tally & 0xffffu, paths[index].tally >> 16u);
    }
    let cones = f32(count * turn.repeats);
    let found = Estimate(radiance / cones, gradient / max(luminance(radiance), TINY), f32(tally.x) / (255.0 * cones));
    return vec4u(pack_sample(found, nearness / f32(count), tally.y), 0u, 0u);
}

fn first_pixel(cone: Listed) -> vec2i {
    return on_screen(vec2i(cone.shifted) - vec2i(screen.grid_shift));
}

@compute @workgroup_size(64)
fn diffuse(@builtin(global_invocation_id) id: vec3u) {
    empty_queues(id.x);
    let cone = listed(id.x);
    if cone.is_traced && cone.index == 0u {
        textureStore(diffuse_samples, first_pixel(cone), mean_of(id.x, cone.count));
    }
}

@compute @workgroup_size(64)
fn glossy(@builtin(global_invocation_id) id: vec3u) {
    empty_queues(id.x);
    let cone = listed(id.x);
    if cone.is_traced && cone.index == 0u {
        textureStore(glossy_samples, first_pixel(cone), mean_of(id.x, cone.count));
    }
}
