// The lights that reach any point of a workgroup of 64 threads. Every thread begins the list, includes its points and
// ends the list, and can then go through it with `next_light`.

#include lib/lights

// With few lights it costs less to weigh them all, and the list is left out.
override LISTS_LIGHTS: bool = false;

// The box around the points: the complement of its least corner, and then its greatest, as `ordered` gives them.
var<workgroup> lit_box: array<atomic<u32>, 6>;
var<workgroup> listed_lights: array<atomic<u32>, MAX_LIGHTS / 32u>;

fn begin_light_list(thread: u32) {
    if LISTS_LIGHTS {
        if thread < MAX_LIGHTS / 32u {
            atomicStore(&listed_lights[thread], 0u);
            atomicStore(&lit_box[thread % 6u], 0u);
        }
        workgroupBarrier();
    }
}

fn include_in_light_list(point: vec3f) {
    if LISTS_LIGHTS {
        let bits = ordered(point);
        atomicMax(&lit_box[0], ~bits.x);
        atomicMax(&lit_box[1], ~bits.y);
        atomicMax(&lit_box[2], ~bits.z);
        atomicMax(&lit_box[3], bits.x);
        atomicMax(&lit_box[4], bits.y);
        atomicMax(&lit_box[5], bits.z);
    }
}

fn reaches_box(light: u32, low: vec3f, high: vec3f) -> bool {
    let position = lights[light].position;
    let is_in_range = distance(clamp(position, low, high), position) * lights[light].inverse_range < 1.0;
    // A spot's fade, towards the point of the box's sphere that is nearest to its axis.
    let to_center = 0.5 * (low + high) - position;
    let per_length = inverseSqrt(dot(to_center, to_center) + TINY);
    let sine = 0.5 * distance(low, high) * per_length;
    let cosine = sqrt(saturate(1.0 - sine * sine));
    let along = dot(lights[light].forward, to_center) * per_length;
    let nearest = select(along * cosine + sqrt(saturate(1.0 - along * along)) * sine, 1.0, sine >= 1.0 || along >= cosine);
    return lights[light].kind == LIGHT_SUN || (is_in_range && nearest * lights[light].cone_scale + lights[light].cone_offset > -1e-3);
}

fn end_light_list(thread: u32) {
    if LISTS_LIGHTS {
        workgroupBarrier();
        let low = ~vec3u(atomicLoad(&lit_box[0]), atomicLoad(&lit_box[1]), atomicLoad(&lit_box[2]));
        let high = vec3u(atomicLoad(&lit_box[3]), atomicLoad(&lit_box[4]), atomicLoad(&lit_box[5]));
        for (var light = thread; light < grid.light_count && high.x != 0u; light += 64u) {
            if reaches_box(light, from_ordered(low), from_ordered(high)) {
                atomicOr(&listed_lights[light / 32u], 1u << (light % 32u));
            }
        }
        workgroupBarrier();
    }
}

// The first listed light from `first` on, or at least `grid.light_count` if there is none.
fn next_light(first: u32) -> u32 {
    var light = first;
    // Reading the count in this loop crashes lavapipe 26. No light beyond it is listed.
    while LISTS_LIGHTS && light < MAX_LIGHTS {
        let rest = atomicLoad(&listed_lights[light / 32u]) >> (light % 32u);
        if rest != 0u {
            return light + firstTrailingBit(rest);
        }
        light = (light | 31u) + 1u;
    }
    return light;
}
