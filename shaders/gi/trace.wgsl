// Traces the cones of the listed squares, one cone a thread and one walk a kernel. Each cone has a
// path, to which the kernels add in turn. A cone that is passed on, by a mirror or by what is very
// near, puts its path in a queue for the next turn.

#include lib/cache
#include lib/classic
#include lib/importance
#include lib/lamps
#include lib/noisy
#include lib/picture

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
}

struct Path {
    radiance: vec3f,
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
// z is the radiance that shows as white, or 0 if that is not known.
@bound var<uniform> exposure: vec4f;
@bound var<storage> tallies: array<vec4u, 2>;
// See `Surfaces::refraction`.
@bound var refraction: texture_2d<u32>;
@bound var list: texture_2d<u32>;
@bound var<storage, read_write> paths: array<Path>;
// See `gi/importance`.
@bound var<storage, read_write> findings: array<atomic<u32>>;
// A `Queue`, to be read.
@bound var<storage> queue: array<u32>;
@bound var<storage, read_write> next_queue: Queue;
// At each square's first pixel: RGBE radiance, gradient, visibility and steps.
@bound var next_samples: texture_storage_2d<rgba32uint, write>;

// A start is moved towards the eye by these leaves, this share of its depth and this share of its
// pixel, so that neither rounding nor the rasterizer's snapping of corners puts it beyond a wall.
const PULL = vec3f(0.01, 2e-5, 1.0 / 16.0);
// Runs of this many frames are stratified together.
const FRAME_BITS = 5u;
// Facets turn what passes through glass by about this share of what they reflect.
const REFRACTED_WIDTH = 0.5;
// Reflections are read from the picture up to the first width of their lobe, and no more from the second.
const PICTURED_ALPHA = vec2f(0.5, 1.0) * SHARP_ALPHA;
// Light from lower over the horizon than this cosine would make the gradient all noise.
const LEAST_GRADIENT_COSINE = 0.3;

// One cone of a square.
struct Listed {
    shifted: vec2u,
    level: u32,
    count: u32,
    index: u32,
}

fn is_listed(thread: u32) -> bool {
    return turn.first_cone + thread < dot(tallies[LOBE], SQUARE_CONES);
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
    return Listed(vec2u(entry & 0xffffu, entry >> 16u), level, count, within & (count - 1u));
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
        let direction = select(unpack_direction(ray.z), -to_eye, ray.z == 0u);
        receiver = straight_on(point_on(screen.rays, pixel, surface.depth) + step, direction, lobe.alpha * REFRACTED_WIDTH);
        receiver.geometric_normal = from_octahedron(unpack4x8snorm(ray.y).zw);
    }
    return Start(receiver, u, hash(square_bits + i), receiver.lobe.alpha <= SHARP_ALPHA);
}

// A lobe around a direction.
fn straight_on(point: vec3f, direction: vec3f, alpha: f32) -> Receiver {
    return Receiver(point, direction, direction, Lobe(direction, direction, max(alpha, LEAST_ALPHA)));
}

// What the picture shows of a sharp cone's hit, as far as it counts for a lobe of this width.
fn look_at_picture(cone: Cone, hit: Hit, alpha: f32) -> Shown {
    let shown = shown_along(cone, hit);
    // A whole, flat contour is its surface, which the picture lacks only if it is drawn from one side.
    let is_exact = contour_opacity(hit.contour) == 1.0 && unpack_contour(hit.contour, vec3f(0.0), 1.0).half < THIN_SLAB;
    let trust = shown.trust * (1.0 - smoothstep(PICTURED_ALPHA.x, PICTURED_ALPHA.y, alpha));
    return Shown(shown.radiance, trust, select(shown.clear_until, 0.0, is_exact || turn.number == MAX_MIRRORS));
}

// The light of detail is that of the cone's own leaf. It comes in place of what lies beyond, not on top of it.
fn detail_light(cone: Cone) -> Found {
    let own = cached_at(cone.origin, cone.normal);
    let radiance = face_albedo(own.face.x) * face_illuminance(own.direct, own.face.y, grid.last_bounce) / PI;
    return Found(radiance * f32(own.is_found), 0.0, 1.0, vec3f(0.0), Receiver());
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
    let is_fresh = is_first && !IS_ONWARD && turn.repeat == 0u;
    var added = finite(light);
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

@compute @workgroup_size(64)
fn trace_lobes(@builtin(global_invocation_id) id: vec3u) {
    if !has_path(id.x) {
        return;
    }
    let index = path_of(id.x);
    let start = start_of(index);
    let lobe = start.receiver.lobe;
    var cone = lobe_cone(start.receiver, start.u, start.bits, spread_for(lobe));
    let is_steered = LOBE == 0u && !IS_ONWARD;
    var drawn = Drawn(cone.direction, 1.0, 0u);
    var has_detail = false;
    if is_steered {
        drawn = draw_diffuse(importance_cell(cone.origin, cone.normal, (screen.project * vec4f(cone.origin, 1.0)).z), lobe, start.u);
        cone.direction = drawn.direction;
        let to_detail = distance_to_detail(cone, unit_float(hash(start.bits + 2u)));
        has_detail = to_detail < min(cone.limit, FAR);
        cone.limit = select(0.0, min(cone.limit, to_detail), drawn.weight > 0.0);
    }
    let density = lobe_density(lobe, cone.direction);
    let gradient = gradient_along(lobe.normal, cone.direction);
    let hit = walk(cone);
    var shown = Shown();
    if LOBE == 1u && start.is_sharp && screen.picture != PICTURE_NONE && hit.level != MISSED {
        shown = look_at_picture(cone, hit, lobe.alpha);
    }
    var found: Found;
    if shown.clear_until > 0.0 {
        found = Found(vec3f(0.0), 1.0, 1.0, unpack_rgbe(hit.tint), straight_on(cone.origin + cone.direction * shown.clear_until, cone.direction, 0.0));
    } else if has_detail && hit.level == MISSED {
        found = detail_light(cone);
    } else {
        var reading = reading_for(LOBE == 0u, start.is_sharp, turn.number, start.bits);
        reading.white = select(0.0, exposure.z, LOBE == 1u && start.is_sharp);
        found = lobe_light(cone, hit, density, reading);
        // Metal looks different from here than from the eye.
        found.radiance = mix(found.radiance, unpack_rgbe(shown.radiance) * unpack_rgbe(hit.tint) * found.share, select(shown.trust, 0.0, max3(found.tint) > 0.0));
    }
    if is_steered && drawn.bin < IMPORTANCE_CELLS * IMPORTANCE_SIDE * IMPORTANCE_SIDE {
        // Floats that are not negative are ordered as their bits.
        atomicMax(&findings[drawn.bin], bitcast<u32>(luminance(finite(found.radiance)) * density * PI + TINY));
    }
    add_to_path(index, found.radiance * drawn.weight, gradient, select(found.visibility * drawn.weight, 0.0, IS_ONWARD), hit.steps, grid.emitter_count == 0u);
    var tint = found.tint * drawn.weight;
    if max3(tint) > 0.0 {
        if IS_ONWARD {
            tint *= unpack_rgbe(paths[index].tint);
        }
        paths[index].point = found.next.point;
        paths[index].normal = pack_direction(found.next.geometric_normal);
        paths[index].lookout = pack_direction(found.next.lookout);
        paths[index].tint = pack_rgbe(tint);
        paths[index].first = select(gradient, pack2x16float(vec2f(found.next.lobe.alpha, f32(!start.is_sharp))), LOBE == 1u);
        let place = atomicAdd(&next_queue.count, 1u);
        next_queue.paths[place] = index;
        if place % 64u == 0u {
            atomicAdd(&next_queue.groups[0], 1u);
        }
    }
}

// It runs before `trace_lobes`, which moves the paths on.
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
    var tally = vec2u(0u);
    for (var index = id.x; index < id.x + cone.count; index++) {
        radiance += paths[index].radiance;
        gradient += unpack_gradient(paths[index].gradient) * luminance(paths[index].radiance);
        tally += vec2u(paths[index].tally & 0xffffu, paths[index].tally >> 16u);
    }
    let cones = f32(cone.count * turn.repeats);
    let visibility = f32(tally.x) / (255.0 * cones);
    let mean = vec4u(pack_rgbe(radiance / cones), pack_gradient(gradient / max(luminance(radiance), TINY)), bitcast<u32>(visibility), tally.y);
    textureStore(next_samples, on_screen(vec2i(cone.shifted) - vec2i(screen.grid_shift)), mean);
}
