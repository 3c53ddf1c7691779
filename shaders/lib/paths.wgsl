// The kernel that traces the cones of a list's squares. A thread has one cone and its path, in workgroup memory. A
// cone that is passed on, by a mirror or by what is very near, puts its path in the workgroup's queue, whose first
// threads take it up in the next turn. At the end the first cone of each square writes their mean.
//
// The including file defines LAST_TURN, and `trace_turn(path, turn, repeat)`, which every thread calls together. It or
// `lib/cone_paths` also defines `begin_path`, `earlier_sample` and `cones_a_turn`.

#include lib/gather
#include lib/noisy

// Whether red, green and blue have a path each.
override DISPERSES: bool = false;

struct Portion {
    // Each square's cones are traced `repeats` times in all, and this dispatch has these.
    first_repeat: u32,
    end_repeat: u32,
    repeats: u32,
    // Whether it adds to the `earlier_sample`.
    adds: u32,
}

struct Path {
    // Where its next cone starts, and that cone's random numbers.
    point: vec3f,
    bits: u32,
    radiance: vec3f,
    // The sum of visibilities in 255ths, and in the high half the steps.
    tally: u32,
    u: vec2f,
    geometric_normal: u32,
    lookout: u32,
    lobe_normal: u32,
    alpha: f32,
    // RGBE: what the next cone's light is multiplied by.
    tint: u32,
    // Whether its first lobe shows detail as small as a probe.
    is_sharp: u32,
    // Of diffuse light so far, and of the direction of the path's first cone.
    gradient: u32,
    first_gradient: u32,
    // Of glossy light: 1 over the distance to what the first cone met.
    nearness: f32,
    // Of diffuse light: see `Reading`.
    ceiling: f32,
}

@bound var<uniform> portion: Portion;
@bound var list: texture_2d<u32>;
// See `pack_sample`.
@bound var next_samples: texture_storage_2d<rg32uint, write>;
@bound var<storage, read_write> cone_count: atomic<u32>;

var<workgroup> paths: array<Path, 64>;
// By thread. Registers are scarce while it walks.
var<workgroup> own_cones: array<Listed, 64>;
// A ring of paths, and how many have ever been put in it.
var<workgroup> queue: array<u32, 64>;
var<workgroup> queued: atomic<u32>;
// That count at the start of a turn, in a form that may decide whether the workgroup goes on.
var<workgroup> queue_end: u32;

const NO_PATH = 64u;
// A start is moved towards the eye by these leaves, this share of its depth and this share of its
// pixel, so that neither rounding nor the rasterizer's snapping of corners puts it beyond a wall.
const PULL = vec3f(0.01, 2e-5, 1.0 / 16.0);
// Runs of this many frames are stratified together.
const FRAME_BITS = 5u;
// Light from lower over the horizon than this cosine would make the gradient all noise.
const LEAST_GRADIENT_COSINE = 0.3;

// One cone of a square.
struct Listed {
    shifted: vec2u,
    level: u32,
    count: u32,
    index: u32,
    // The list may have ended, or the pixel have nothing to trace.
    is_traced: bool,
}

// Large squares come first, so that no square's cones lie in two workgroups.
fn listed(number: u32) -> Listed {
    let cones = tallies[own_list()] * SQUARE_CONES;
    let ends = vec3u(cones.w + cones.z + cones.y, cones.w + cones.z, cones.w);
    let level = dot(vec3u(vec3u(number) < ends), vec3u(1u));
    let within = number - select(select(ends.x, ends.y, level == 1u), select(ends.z, 0u, level == 3u), level > 1u);
    let count = dot(SQUARE_CONES, vec4u(vec4u(level) == vec4u(0u, 1u, 2u, 3u)));
    let entry = textureLoad(list, list_texel(level, within >> firstTrailingBit(count)), 0).x;
    let index = within & (count - 1u);
    let is_listed = number < ends.x + cones.x;
    let pixel = Listed(square_corner(entry) + corner_offset(index).xy, 0u, 1u, 0u, is_listed && ((entry >> (28u + index)) & 1u) != 0u);
    if level == 0u {
        return pixel;
    }
    return Listed(square_corner(entry), level, count, index, is_listed);
}

// Where a path's next cone starts.
struct Start {
    receiver: Receiver,
    u: vec2f,
    bits: u32,
    is_sharp: bool,
}

fn start_of(path: u32) -> Start {
    let lookout = unpack_direction(paths[path].lookout);
    let lobe = Lobe(unpack_direction(paths[path].lobe_normal), lookout, select(DIFFUSE, paths[path].alpha, IS_GLOSSY));
    let receiver = Receiver(paths[path].point, unpack_direction(paths[path].geometric_normal), lookout, lobe);
    return Start(receiver, paths[path].u, paths[path].bits, paths[path].is_sharp != 0u);
}

// Puts a path in the queue.
fn send(path: u32, receiver: Receiver, u: vec2f, bits: u32, tint: vec3f) {
    paths[path].point = receiver.point;
    paths[path].bits = bits;
    paths[path].u = u;
    paths[path].geometric_normal = pack_direction(receiver.geometric_normal);
    paths[path].lookout = pack_direction(receiver.lobe.to_eye);
    paths[path].lobe_normal = pack_direction(receiver.lobe.normal);
    paths[path].alpha = receiver.lobe.alpha;
    paths[path].tint = pack_rgbe(tint);
    queue[atomicAdd(&queued, 1u) % 64u] = path;
}

fn send_from_screen(path: u32, cone: Listed, repeat: u32, band: u32) {
    // Cones are numbered along a Z curve, so any block of the screen over any run of frames has
    // stratified directions (Ahmed and Wonka 2020).
    let i = cone.index + repeat * cone.count;
    let seed = hash(screen.seed + hash((screen.frame >> FRAME_BITS) * 8u + cone.level * 2u + own_list()));
    let square_bits = hash((cone.shifted.x | (cone.shifted.y << 16u)) + hash(screen.frame + seed));
    let number = shuffle(morton_index(cone.shifted >> vec2u(cone.level)) * cone.count * portion.repeats + i, seed);
    let u = sobol((number << FRAME_BITS) | ((screen.frame ^ number) & ((1u << FRAME_BITS) - 1u)), hash(seed));
    // No two pixels of a run share a row or a column.
    let scattered = vec2u(i, (reverseBits(i) >> 29u) >> (TILE_LEVEL - cone.level)) ^ vec2u(square_bits >> 3u, square_bits);
    let pixel = on_screen(vec2i(cone.shifted + (scattered & vec2u((1u << cone.level) - 1u))) - vec2i(screen.grid_shift));

    let surface = guide_at(pixel);
    let to_eye = towards_eye(screen.rays, pixel);
    let point = point_on(screen.rays, pixel, surface.depth);
    let pull = dot(PULL, vec3f(grid.finest_leaf, surface.depth, pixel_width(surface.depth)));
    var receiver = Receiver(point + to_eye * pull, surface.geometric_normal, to_eye, Lobe(surface.normal, to_eye, DIFFUSE));
    if IS_GLOSSY && !IS_BODY {
        receiver.lobe = glossy_lobe(surface.normal, to_eye, surface.roughness);
    }
    let is_sharp = receiver.lobe.alpha != DIFFUSE && receiver.lobe.alpha <= SHARP_ALPHA;
    paths[path].is_sharp = u32(is_sharp);
    begin_path(path, surface, Start(receiver, u, hash(square_bits + i), is_sharp), band);
}

// By what share light from `direction` grows as the normal tilts. Glossy light has no use for it.
fn gradient_along(normal: vec3f, direction: vec3f) -> u32 {
    let cosine = dot(normal, direction);
    return select(pack_gradient((direction - normal * cosine) / max(cosine, LEAST_GRADIENT_COSINE)), 0u, IS_GLOSSY);
}

fn add_to_path(path: u32, light: vec3f, gradient: u32, visibility: f32, steps: u32) {
    let added = finite(light) * unpack_rgbe(paths[path].tint);
    let sum = paths[path].radiance + added;
    paths[path].radiance = sum;
    if !IS_GLOSSY {
        let share = luminance(added) / max(luminance(sum), TINY);
        paths[path].gradient = pack_gradient(mix(unpack_gradient(paths[path].gradient), unpack_gradient(gradient), share));
    }
    paths[path].tally += u32(visibility * 255.0 + 0.5) + (steps << 16u);
}

// Queues a path for the light that it still lacks, if any. Reading at the last turn leaves none.
fn pass_on(path: u32, share: vec3f, next: Receiver) {
    if max3(share) > 0.0 {
        let bits = hash(paths[path].bits + 0x9e3779b9u);
        send(path, next, unit_pair(hash(bits)), bits, share * unpack_rgbe(paths[path].tint));
    }
}

// Leaves this portion's share of the mean of a square's paths at its first pixel.
fn store_mean(cone: Listed, first: u32) {
    var radiance = vec3f(0.0);
    var gradient = vec3f(0.0);
    var nearness = 0.0;
    var tally = vec2u(0u);
    for (var path = first; path < first + cone.count; path++) {
        radiance += paths[path].radiance;
        gradient += unpack_gradient(paths[path].gradient) * luminance(paths[path].radiance);
        nearness += paths[path].nearness;
        tally += vec2u(paths[path].tally & 0xffffu, paths[path].tally >> 16u);
    }
    let cones = f32(cone.count * portion.repeats);
    var mean = Estimate(radiance / cones, gradient / cones, f32(tally.x) / (255.0 * cones));
    let pixel = on_screen(vec2i(cone.shifted) - vec2i(screen.grid_shift));
    if portion.adds != 0u {
        let bits = earlier_sample(pixel);
        let earlier = unpack_sample(bits);
        mean = Estimate(mean.radiance + earlier.radiance, mean.gradient + earlier.gradient * luminance(earlier.radiance), mean.visibility + earlier.visibility);
        tally.y += u32(sample_steps(bits));
        nearness = max(nearness, sample_nearness(bits) * f32(cone.count));
    }
    mean.gradient /= max(luminance(mean.radiance), TINY);
    textureStore(next_samples, pixel, vec4u(pack_sample(mean, nearness / f32(cone.count), tally.y), 0u, 0u));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    own_cones[lane] = listed(thread_index(id));
    paths[lane].radiance = vec3f(0.0);
    paths[lane].tally = 0u;
    paths[lane].gradient = 0u;
    paths[lane].nearness = 0.0;
    if lane == 0u {
        atomicStore(&queued, 0u);
    }
    var taken = 0u;
    let bands = select(1u, 3u, DISPERSES);
    for (var round = portion.first_repeat * bands; round < portion.end_repeat * bands; round++) {
        let repeat = round / bands;
        workgroupBarrier();
        let cone = own_cones[lane];
        if cone.is_traced {
            send_from_screen(lane, cone, repeat, round % bands);
        }
        for (var turn = 0u; turn <= LAST_TURN; turn++) {
            workgroupBarrier();
            if lane == 0u {
                queue_end = atomicLoad(&queued);
            }
            let end = workgroupUniformLoad(&queue_end);
            if end == taken {
                break;
            }
            let path = select(NO_PATH, queue[(taken + lane) % 64u], taken + lane < end);
            taken = end;
            workgroupBarrier();
            trace_turn(path, turn, repeat);
        }
    }
    workgroupBarrier();
    let cone = own_cones[lane];
    if cone.is_traced && cone.index == 0u {
        store_mean(cone, lane);
    }
    if lane == 0u {
        atomicAdd(&cone_count, taken * cones_a_turn());
    }
}
