// The cones of the listed squares, one a thread. Each cone has a path, to which the kernels add in turn. A
// cone that is passed on, by a mirror or by what is very near, puts its path in a queue for the next turn.

#include lib/gather
#include lib/noisy

// Whether the paths come from the queue, and start where they were left.
override IS_ONWARD: bool = false;
// Whether they start where the view leaves glass.
override IS_REFRACTED: bool = false;

struct Turn {
    // Cones are traced in batches, for which there are paths.
    first_cone: u32,
    // Each square's cones are traced this many times, and this is the number of those before.
    repeats: u32,
    repeat: u32,
    // How often the paths have been passed on.
    number: u32,
    // A bit each for whether the paths carry red, green and blue.
    bands: u32,
}

struct Path {
    radiance: vec3f,
    // Glossy light has no gradient, but here a float: 1 over the distance to what its first cone met.
    gradient: u32,
    // Where it goes on.
    point: vec3f,
    // The sum of visibilities in 255ths, and in the high half the steps.
    tally: u32,
    normal: u32,
    lookout: u32,
    tint: u32,
    // For diffuse light, the gradient of the first cone's direction. For glossy, two half floats:
    // the next lobe's width, and 0 if the first lobe was sharp.
    first: u32,
}

struct Queue {
    count: atomic<u32>,
    // The workgroups for that many threads.
    groups: array<atomic<u32>, 3>,
    paths: array<u32>,
}

@bound var<uniform> turn: Turn;
@bound var<storage> tallies: array<vec4u, 2>;
// See `Surfaces::refraction`.
@bound var refraction: texture_2d<u32>;
@bound var list: texture_2d<u32>;
@bound var<storage, read_write> paths: array<Path>;
// A `Queue`, to be read.
@bound var<storage> queue: array<u32>;
@bound var<storage, read_write> next_queue: Queue;

// A start is moved towards the eye by these leaves, this share of its depth and this share of its
// pixel, so that neither rounding nor the rasterizer's snapping of corners puts it beyond a wall.
const PULL = vec3f(0.01, 2e-5, 1.0 / 16.0);
// Runs of this many frames are stratified together.
const FRAME_BITS = 5u;
// Facets turn what passes through a solid by about this share of what they reflect.
const REFRACTED_WIDTH = 0.5;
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

// Large squares come first, so that no square's cones lie in two batches.
fn listed(thread: u32) -> Listed {
    let cones = tallies[LOBE] * SQUARE_CONES;
    let ends = vec3u(cones.w + cones.z + cones.y, cones.w + cones.z, cones.w);
    let number = turn.first_cone + thread;
    let level = dot(vec3u(vec3u(number) < ends), vec3u(1u));
    let within = number - select(select(ends.x, ends.y, level == 1u), select(ends.z, 0u, level == 3u), level > 1u);
    let count = dot(SQUARE_CONES, vec4u(vec4u(level) == vec4u(0u, 1u, 2u, 3u)));
    let entry = textureLoad(list, list_texel(level, within >> firstTrailingBit(count), textureDimensions(list).x), 0).x;
    let index = within & (count - 1u);
    let is_listed = number < ends.x + cones.x;
    let pixel = Listed(square_corner(entry) + corner_offset(index).xy, 0u, 1u, 0u, is_listed && ((entry >> (28u + index)) & 1u) != 0u);
    if level == 0u {
        return pixel;
    }
    return Listed(square_corner(entry), level, count, index, is_listed);
}

fn is_listed(thread: u32) -> bool {
    return listed(thread).is_traced;
}

// Where a path's next cone starts.
struct Start {
    receiver: Receiver,
    u: vec2f,
    bits: u32,
    is_sharp: bool,
}

fn start_on_screen(thread: u32) -> Start {
    let cone = listed(thread);
    // Cones are numbered along a Z curve, so any block of the screen over any run of frames has
    // stratified directions (Ahmed and Wonka 2020).
    let i = cone.index + turn.repeat * cone.count;
    let seed = hash(screen.seed + hash((screen.frame >> FRAME_BITS) * 8u + cone.level * 2u + LOBE));
    let square_bits = hash((cone.shifted.x | (cone.shifted.y << 16u)) + hash(screen.frame + seed));
    let number = shuffle(morton_index(cone.shifted >> vec2u(cone.level)) * cone.count * turn.repeats + i, seed);
    let u = sobol((number << FRAME_BITS) | ((screen.frame ^ number) & ((1u << FRAME_BITS) - 1u)), hash(seed));
    // No two pixels of a run share a row or a column.
    let scattered = vec2u(i, (reverseBits(i) >> 29u) >> (TILE_LEVEL - cone.level)) ^ vec2u(square_bits >> 3u, square_bits);
    let pixel = on_screen(vec2i(cone.shifted + (scattered & vec2u((1u << cone.level) - 1u))) - vec2i(screen.grid_shift));

    let surface = guide_at(pixel);
    let to_eye = towards_eye(screen.rays, pixel);
    let pull = dot(PULL, vec3f(grid.finest_leaf, surface.depth, pixel_width(surface.depth)));
    var lobe = Lobe(surface.normal, to_eye, DIFFUSE);
    if LOBE == 1u {
        lobe = glossy_lobe(surface.normal, to_eye, surface.roughness);
    }
    let point = point_on(screen.rays, pixel, surface.depth) + to_eye * pull;
    var receiver = Receiver(point, surface.geometric_normal, to_eye, lobe);
    if IS_REFRACTED {
        let ray = textureLoad(refraction, pixel, 0);
        let step = vec3f(unpack2x16float(ray.x), unpack2x16float(ray.y).x);
        let is_sheet = (ray.z & 1u) == 0u;
        let direction = select(unpack_direction(ray.z), -to_eye, is_sheet);
        receiver = straight_on(point_on(screen.rays, pixel, surface.depth) + step, direction, lobe.alpha * REFRACTED_WIDTH);
        if is_sheet {
            // A sheet's lobe is its reflection's, mirrored.
            receiver.lobe = glossy_lobe(-surface.normal, reflect(to_eye, surface.normal), bitcast<f32>(ray.z));
        }
        receiver.geometric_normal = from_octahedron(unpack4x8snorm(ray.y).zw);
    }
    return Start(receiver, u, hash(square_bits + i), receiver.lobe.alpha <= SHARP_ALPHA);
}

// A lobe around a direction.
fn straight_on(point: vec3f, direction: vec3f, alpha: f32) -> Receiver {
    return Receiver(point, direction, direction, Lobe(direction, direction, max(alpha, LEAST_ALPHA)));
}

fn start_of(index: u32) -> Start {
    if !IS_ONWARD {
        return start_on_screen(index);
    }
    let point = paths[index].point;
    let normal = unpack_direction(paths[index].normal);
    let lookout = unpack_direction(paths[index].lookout);
    let alphas = unpack2x16float(paths[index].first);
    // A path's place in the list differs from run to run, but its point does not.
    let bits = hash(dot(bitcast<vec3u>(point), vec3u(1u, 0x9e3779b9u, 0x85ebca6bu)) + hash(screen.frame + screen.seed));
    let lobe = Lobe(normal, lookout, select(DIFFUSE, alphas.x, LOBE == 1u));
    return Start(Receiver(point, normal, lookout, lobe), unit_pair(hash(bits)), bits, alphas.y <= SHARP_ALPHA);
}

fn has_path(thread: u32) -> bool {
    if IS_ONWARD {
        return thread < queue[0];
    }
    return is_listed(thread);
}

fn path_of(thread: u32) -> u32 {
    if IS_ONWARD {
        return queue[4u + thread];
    }
    return thread;
}

// By what share light from `direction` grows as the normal tilts. Glossy light has no use for it.
fn gradient_along(normal: vec3f, direction: vec3f) -> u32 {
    let cosine = dot(normal, direction);
    return select(pack_gradient((direction - normal * cosine) / max(cosine, LEAST_GRADIENT_COSINE)), 0u, LOBE == 1u);
}

// `gradient` is that of the cone's own direction. The first kernel of a batch sets `is_first`.
fn add_to_path(index: u32, light: vec3f, gradient: u32, visibility: f32, steps: u32, is_first: bool) {
    let is_fresh = is_first && !IS_ONWARD && turn.repeat == 0u && (turn.bands & 1u) != 0u;
    var added = select(vec3f(0.0), finite(light), (vec3u(turn.bands) & vec3u(1u, 2u, 4u)) != vec3u(0u));
    var along = gradient;
    if IS_ONWARD {
        added *= unpack_rgbe(paths[index].tint);
        along = paths[index].first;
    }
    let sum = select(paths[index].radiance, vec3f(0.0), is_fresh) + added;
    paths[index].radiance = sum;
    if LOBE == 0u {
        let share = select(luminance(added) / max(luminance(sum), TINY), 1.0, is_fresh);
        paths[index].gradient = pack_gradient(mix(unpack_gradient(paths[index].gradient), unpack_gradient(along), share));
    }
    paths[index].tally = select(paths[index].tally, 0u, is_fresh) + u32(visibility * 255.0 + 0.5) + (steps << 16u);
}

// Queues a path for the light that it still lacks, if any. `first` is as in `Path`.
fn pass_on(index: u32, share: vec3f, next: Receiver, first: u32) {
    if max3(share) <= 0.0 {
        return;
    }
    var tint = share;
    if IS_ONWARD {
        tint *= unpack_rgbe(paths[index].tint);
    }
    paths[index].point = next.point;
    paths[index].normal = pack_direction(next.geometric_normal);
    paths[index].lookout = pack_direction(next.lookout);
    paths[index].tint = pack_rgbe(tint);
    paths[index].first = first;
    let place = atomicAdd(&next_queue.count, 1u);
    next_queue.paths[place] = index;
    if place % 64u == 0u {
        atomicAdd(&next_queue.groups[0], 1u);
    }
}
